/* Writes utf8proc_category over ranges. Every program needs it, for `inspect`, and utf8proc's own reads 290
 * KB of tables that hold all properties. */
#include <stdio.h>
#include <utf8proc.h>

enum { CODES = 0x110000, BLOCK = 256, INDEXED_BLOCKS = 512 };

utf8proc_category_t utf8proc_category_from_tables(utf8proc_int32_t);

int main(void) {
  int first_in_block[INDEXED_BLOCKS + 1], count = 0;
  puts("#include <utf8proc.h>\n\n/* A range's first code point, then its category in the low byte. */");
  puts("static const uint32_t ranges[] = {");
  for (int code = 0, last = -1; code < CODES; code++) {
    int category = utf8proc_category_from_tables(code);
    if (category != last) printf("0x%x,\n", code << 8 | category), count++;
    if (code % BLOCK == 0 && code / BLOCK <= INDEXED_BLOCKS) first_in_block[code / BLOCK] = count - 1;
    last = category;
  }
  puts("};\nstatic const uint16_t first_in_block[] = {");
  for (int block = 0; block <= INDEXED_BLOCKS; block++) printf("%d,\n", first_in_block[block]);
  printf(
      "%1$d};\n\n"
      "utf8proc_category_t utf8proc_category(utf8proc_int32_t code) {\n"
      "  if (code < 0 || code >= %2$d) return UTF8PROC_CATEGORY_CN;\n"
      "  int block = code / %3$d < %4$d ? code / %3$d : %4$d;\n"
      "  int low = first_in_block[block], high = first_in_block[block + 1];\n"
      "  while (low < high) {\n"
      "    int middle = (low + high + 1) / 2;\n"
      "    if ((int)(ranges[middle] >> 8) <= code) low = middle; else high = middle - 1;\n"
      "  }\n"
      "  return ranges[low] & 0xff;\n"
      "}\n",
      count - 1, CODES, BLOCK, INDEXED_BLOCKS);
  return fflush(stdout) != 0;
}
