package gazelle

import (
	"path"
	"regexp"
	"strings"
)

var (
	ignored     = regexp.MustCompile(`(?ms)^=begin\b.*?^=end\b|^__END__\r?$.*|^[ \t]*#[^\n]*`)
	requireCall = regexp.MustCompile(`\brequire(_relative)?[ \t]*(?:\(\s*)?(?:'([^'\n]*)'|"([^"\n]*?)("|#\{))`)
	mainGuard   = regexp.MustCompile(`__FILE__\s*==\s*\$(0|PROGRAM_NAME)|\$(0|PROGRAM_NAME)\s*==\s*__FILE__`)
)

// A source is what Gazelle needs to know of a Ruby file.
type source struct {
	// An import is a feature ("json/parser"), a file from the workspace's root
	// ("//app/util"), or a folder of either kind that a computed name reaches ("//app/drivers/").
	imports []string
	script  bool // it starts with #!
	guarded bool // it can be both required and run
}

// scan reads the text of the file that has the given path in the workspace.
func scan(file, text string) source {
	text = strings.TrimPrefix(text, "\uFEFF")
	code := ignored.ReplaceAllString(text, "")
	s := source{script: strings.HasPrefix(text, "#!"), guarded: mainGuard.MatchString(code)}
	for _, call := range requireCall.FindAllStringSubmatch(code, -1) {
		name, suffix := strings.TrimSuffix(call[2]+call[3], ".rb"), ""
		if call[4] == "#{" {
			name, _ = path.Split(name)
			suffix = "/"
		}
		if call[1] != "" {
			s.imports = append(s.imports, "//"+path.Join(path.Dir(file), name)+suffix)
		} else {
			s.imports = append(s.imports, path.Clean(name)+suffix)
		}
	}
	return s
}
