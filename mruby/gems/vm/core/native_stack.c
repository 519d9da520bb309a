#include "native_stack.h"

#include <sys/mman.h>

#ifdef WITH_ASAN
#include <sanitizer/asan_interface.h>

/* The collector and the unwinder need locals to be on the real stack. */
__attribute__((weak)) const char *__asan_default_options(void) { return "detect_stack_use_after_return=0"; }
#endif

/* Idle stacks beyond this many give their pages back. */
#define WARM_STACKS 1024
#define FIRST_COLLECTION 256

/* Stacks have no guard pages, and stay mapped until the state closes, so that the kernel merges them into a
 * few mappings however many there are. */
struct mrb_stacks {
  size_t mapped, idle_count, capacity;
  size_t collect_at; /* a Fiber that nothing refers to holds its stack until it is collected */
  char *idle[];
};

static char *map_stack(mrb_state *mrb) {
  struct mrb_stacks *stacks = mrb->vm->stacks;
  if (!stacks || stacks->mapped == stacks->capacity) {
    size_t capacity = stacks ? 2 * stacks->capacity : 8;
    struct mrb_stacks *grown = mrb_malloc(mrb, sizeof(struct mrb_stacks) + capacity * sizeof(char *));
    *grown = stacks ? *stacks : (struct mrb_stacks){.collect_at = FIRST_COLLECTION};
    if (stacks) memcpy(grown->idle, stacks->idle, stacks->idle_count * sizeof(char *));
    grown->capacity = capacity;
    mrb_free(mrb, stacks);
    stacks = mrb->vm->stacks = grown;
  }
  char *stack =
      mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (stack == MAP_FAILED) return NULL;
  madvise(stack, STACK_BYTES, MADV_NOHUGEPAGE);
  stacks->mapped++;
  return stack;
}

/* Returns NULL if there is no room for one. */
char *mrb_vm_take_stack(mrb_state *mrb) {
  struct mrb_stacks *stacks = mrb->vm->stacks;
  if (!stacks || stacks->idle_count == 0) {
    char *stack = !stacks || stacks->mapped < stacks->collect_at ? map_stack(mrb) : NULL;
    if (stack || !stacks) return stack;
    mrb_full_gc(mrb);
    stacks = mrb->vm->stacks;
    /* A larger heap takes longer to collect, so it may waste more stacks first. */
    stacks->collect_at = 2 * (stacks->mapped - stacks->idle_count) + FIRST_COLLECTION + mrb->gc.live / 512;
    if (stacks->idle_count == 0) return map_stack(mrb);
  }
  return stacks->idle[--stacks->idle_count];
}

void mrb_vm_release_stack(mrb_state *mrb, char *stack, void *sp) {
  struct mrb_stacks *stacks = mrb->vm->stacks;
#ifdef WITH_ASAN
  __asan_unpoison_memory_region(sp, (size_t)(stack + STACK_BYTES - (char *)sp));
#endif
  stacks->idle[stacks->idle_count++] = stack;
  if (stacks->idle_count > WARM_STACKS && !mrb->gc.closing) {
    madvise(stacks->idle[stacks->idle_count - 1 - WARM_STACKS], STACK_BYTES, MADV_DONTNEED);
  }
}

void mrb_vm_unmap_stacks(mrb_state *mrb) {
  struct mrb_stacks *stacks = mrb->vm->stacks;
  for (size_t i = 0; stacks && i < stacks->idle_count; i++) munmap(stacks->idle[i], STACK_BYTES);
  mrb_free(mrb, stacks);
}

void mrb_vm_stack_start(void);

#define UNDEF_WORD "20"
_Static_assert(MRB_Qundef == 20, "UNDEF_WORD");

#define ASM_FUNCTION(name, code)                                                              \
  __asm__(".pushsection .text\n.p2align 4\n.globl " #name "\n.hidden " #name "\n.type " #name \
          ",%function\n" #name ":\n" code ".size " #name ",.-" #name "\n.popsection\n")

#if defined(__x86_64__)

/* The words that mrb_vm_switch_stack pops. */
enum { SAVED_FUNCTION = 3, SAVED_ARGUMENT = 4, SAVED_RETURN = 6, SAVED_WORDS = 7 };

ASM_FUNCTION(mrb_vm_switch_stack,
             "push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
             "mov %rsp, (%rsi); mov %rcx, %rsp\n"
             "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
             "cmp $" UNDEF_WORD
             ", %rdx; je mrb_vm_receive_news\n"
             /* A `ret` here would always be mispredicted. */
             "mov %rdx, %rax; pop %rcx; jmp *%rcx\n");
ASM_FUNCTION(mrb_vm_stack_start,
             ".cfi_startproc\n.cfi_undefined rip\n"
             "mov %rbx, %rdi; call *%r12; ud2\n"
             ".cfi_endproc\n");

#elif defined(__aarch64__)

enum { SAVED_ARGUMENT = 0, SAVED_FUNCTION = 1, SAVED_RETURN = 11, SAVED_WORDS = 20 };

ASM_FUNCTION(
    mrb_vm_switch_stack,
    "sub sp, sp, #160\n"
    "stp x19, x20, [sp]; stp x21, x22, [sp, #16]; stp x23, x24, [sp, #32]\n"
    "stp x25, x26, [sp, #48]; stp x27, x28, [sp, #64]; stp x29, x30, [sp, #80]\n"
    "stp d8, d9, [sp, #96]; stp d10, d11, [sp, #112]; stp d12, d13, [sp, #128]; stp d14, d15, [sp, #144]\n"
    "mov x4, sp; str x4, [x1]; mov sp, x3\n"
    "ldp x19, x20, [sp]; ldp x21, x22, [sp, #16]; ldp x23, x24, [sp, #32]\n"
    "ldp x25, x26, [sp, #48]; ldp x27, x28, [sp, #64]; ldp x29, x30, [sp, #80]\n"
    "ldp d8, d9, [sp, #96]; ldp d10, d11, [sp, #112]; ldp d12, d13, [sp, #128]; ldp d14, d15, [sp, #144]\n"
    "add sp, sp, #160; cmp x2, #" UNDEF_WORD
    "; b.eq 1f\n"
    "mov x0, x2; ret\n"
    "1: b mrb_vm_receive_news\n");
ASM_FUNCTION(mrb_vm_stack_start,
             ".cfi_startproc\n.cfi_undefined x30\n"
             "mov x0, x19; blr x20; brk #0\n"
             ".cfi_endproc\n");

#else
#error "Native stacks are implemented for x86-64 and aarch64 only"
#endif

void *mrb_vm_prepare_stack(char *stack, void (*start)(mrb_state *), mrb_state *mrb) {
  /* Stacks that all started at one place in a page would compete for the same sets of the data cache. */
  size_t stagger = (uintptr_t)stack / STACK_BYTES % 8 * 256;
  uintptr_t *saved = (uintptr_t *)(stack + STACK_BYTES - 16 - stagger) - SAVED_WORDS;
  memset(saved, 0, SAVED_WORDS * sizeof(uintptr_t));
  saved[SAVED_FUNCTION] = (uintptr_t)start;
  saved[SAVED_ARGUMENT] = (uintptr_t)mrb;
  saved[SAVED_RETURN] = (uintptr_t)mrb_vm_stack_start;
  return saved;
}
