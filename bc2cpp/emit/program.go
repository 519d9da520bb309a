package emit

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
)

// Program says how the shards are started.
type Program struct {
	Files    []*ir.Body
	Main     int // an index into Files, or -1 to run them all in order
	LoadPath []string
	Init     string // the C function to define; "" for main
}

// Data returns the file that starts the program and holds all line numbers.
func Data(p Program, shards []*Shard) []byte {
	var out bytes.Buffer
	out.WriteString(strings.Replace(preamble, "runtime.h", "program.h", 1))
	var binds strings.Builder
	for _, s := range shards {
		fmt.Fprintf(&binds, "  %s_bind();\n", s.Name)
		fmt.Fprintf(&out, "void %s_bind();\nextern const mrb_site %[1]s_sites[];\nconst mrb_site %[1]s_sites[] = {\n", s.Name)
		for _, site := range s.sites.items {
			file, outer, kind := "nullptr", "nullptr", "MRB_SITE_PLAIN"
			if site.file != "" {
				file = quote(site.file)
			}
			if site.inlinedIn != 0 {
				outer = fmt.Sprintf("%s_sites + %d", s.Name, site.inlinedIn-1)
			}
			if site.scoped {
				kind = "MRB_SITE_SCOPED"
			}
			fmt.Fprintf(&out, "  {%s, %s, %s, %d, %s, %t},\n", file, quote(site.label), outer, site.line, kind, site.implicit)
		}
		out.WriteString("};\n")
	}
	for _, file := range p.Files {
		fmt.Fprintf(&out, "extern const mrb_body %s_body;\n", file.Name)
	}
	fmt.Fprintf(&out, "\nstatic void bind_shards() {\n%s}\n\n", &binds)
	entry := "extern \"C\" void " + p.Init + "(mrb_state* mrb) {\n"
	if p.Main < 0 {
		entry += "  rb::start(mrb, rb::bind_shards);\n"
		for _, file := range p.Files {
			entry += fmt.Sprintf("  mrb_vm_run_top(mrb, &rb::%s_body);\n", file.Name)
		}
	} else {
		writeProgram(&out, p)
		if entry += "  mrb_program_load(mrb, &rb::program);\n"; p.Init == "" {
			entry = "int main(int argc, char** argv) {\n  return mrb_program_main(&rb::program, argc, argv);\n"
		}
	}
	fmt.Fprintf(&out, "}  // namespace rb\n\n%s}\n", entry)
	return out.Bytes()
}

func writeProgram(out *bytes.Buffer, p Program) {
	out.WriteString("static const mrb_program_file files[] = {\n")
	for i, file := range p.Files {
		start := ""
		if i == p.Main {
			start = "start(mrb, bind_shards); "
		}
		fmt.Fprintf(out, "  {%s, [](mrb_state* mrb) { %sreturn mrb_vm_run_top(mrb, &%s_body); }},\n", quote(file.File), start, file.Name)
	}
	fmt.Fprintf(out, "};\nstatic const char* const load_path[] = {%s};\n", strings.Join(append(ir.Map(p.LoadPath, quote), "nullptr"), ", "))
	fmt.Fprintf(out, "static const mrb_program program = {files, %d, load_path, %d, %d};\n\n", len(p.Files), len(p.LoadPath), p.Main)
}
