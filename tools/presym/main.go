// Command presym writes mruby's presym headers from C that was preprocessed
// with -DMRB_PRESYM_SCANNING.
//
//	presym ID_HEADER TABLE_HEADER SCANNED...
package main

import (
	"cmp"
	"fmt"
	"log"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	tagged     = regexp.MustCompile(`<@! (.*?) !@>`)
	literal    = regexp.MustCompile(`"(?:[^\\"]|\\.)*"`)
	identifier = regexp.MustCompile(`^(@{0,2})([A-Za-z_]\w*)([!?=]?)$`)

	// Keyed by a name's sigil followed by its suffix.
	macros = map[string]string{"": "SYM", "@": "IVSYM", "@@": "CVSYM", "!": "SYM_B", "?": "SYM_Q", "=": "SYM_E"}

	operators = map[string]string{
		"!": "not", "%": "mod", "&": "and", "*": "mul", "+": "add", "-": "sub", "/": "div",
		"<": "lt", ">": "gt", "^": "xor", "`": "tick", "|": "or", "~": "neg", "!=": "neq",
		"!~": "nmatch", "&&": "andand", "**": "pow", "+@": "plus", "-@": "minus", "<<": "lshift",
		"<=": "le", "==": "eq", "=~": "match", ">=": "ge", ">>": "rshift", "[]": "aref",
		"||": "oror", "<=>": "cmp", "===": "eqq", "[]=": "aset",
	}
)

func main() {
	if len(os.Args) < 4 {
		log.Fatal("usage: presym ID_HEADER TABLE_HEADER SCANNED...")
	}
	if err := run(os.Args[1], os.Args[2], os.Args[3:]); err != nil {
		log.Fatal(err)
	}
}

// scan adds the names that one preprocessed file mentions to set.
func scan(path string, set map[string]bool) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	for _, tag := range tagged.FindAll(text, -1) {
		name := ""
		for _, quoted := range literal.FindAll(tag, -1) {
			part, err := strconv.Unquote(string(quoted))
			if err != nil {
				return fmt.Errorf("%s: %s: %w", path, quoted, err)
			}
			name += part
		}
		if name != "" {
			set[name] = true
		}
	}
	return nil
}

func run(idHeader, tableHeader string, scanned []string) error {
	set := map[string]bool{}
	for _, path := range scanned {
		if err := scan(path, set); err != nil {
			return err
		}
	}
	// mruby searches the table by length, then by bytes.
	names := slices.SortedFunc(maps.Keys(set), func(a, b string) int {
		return cmp.Or(len(a)-len(b), strings.Compare(a, b))
	})

	var ids, lengths, texts strings.Builder
	for i, name := range names {
		if m := identifier.FindStringSubmatch(name); m != nil && macros[m[1]+m[3]] != "" {
			fmt.Fprintf(&ids, "  MRB_%s__%s = %d,\n", macros[m[1]+m[3]], m[2], i+1)
		} else if op, ok := operators[name]; ok {
			fmt.Fprintf(&ids, "  MRB_OPSYM__%s = %d,\n", op, i+1)
		}
		fmt.Fprintf(&lengths, "  %d,\n", len(name))
		fmt.Fprintf(&texts, "  %q,\n", name)
	}
	id := fmt.Appendf(nil, "enum mruby_presym {\n%s};\n\n#define MRB_PRESYM_MAX %d\n", &ids, len(names))
	if err := os.WriteFile(idHeader, id, 0o644); err != nil {
		return err
	}
	table := fmt.Appendf(nil, "static const uint16_t presym_length_table[] = {\n%s};\n\n"+
		"static const char * const presym_name_table[] = {\n%s};\n", &lengths, &texts)
	return os.WriteFile(tableHeader, table, 0o644)
}
