package prove

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
	"github.com/rules-mruby/rules_mruby/bc2cpp/world"
)

func TestEveryCMethodHasASummary(t *testing.T) {
	var core []*ir.Body
	for _, path := range strings.Fields(os.Getenv("CORE_RUBY")) {
		source, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		core = append(core, lifted(t, "", string(source))...)
	}
	if core == nil {
		t.Skip("CORE_RUBY is not set")
	}
	a := &Analysis{World: world.Build(core, nil, nil)}
	names := map[string]bool{}
	a.EachDeclaration(func(name, _ string, _ *ir.Body) { names[name] = true })
	methods := 0
	for _, class := range a.AllClasses() {
		var missing []string
		for name := range names {
			if method := class.Lookup(name); method != nil && method.Owner == class && method.Kind == world.Native {
				if methods++; a.summaryOf(class, method, name) == nil {
					missing = append(missing, name)
				}
			}
		}
		if slices.Sort(missing); missing != nil {
			t.Errorf("%s has no summary for %s", class, missing)
		}
	}
	if methods < 1500 {
		t.Errorf("only %d methods", methods)
	}
}

func TestSummaries(t *testing.T) {
	for source, want := range map[string]string{
		`"a".getbyte(3)`:                                           "Integer or nothing",
		`"a".match(/a/)[1]`:                                        "String or nothing",
		`"a".unpack("E*").sum(0.0)`:                                "Float",
		`StringScanner.new("").skip(1)`:                            "Integer or nothing",
		`Time.now - Time.now`:                                      "Float",
		`"s".instance_eval { size }`:                               "Integer",
		`2.instance_exec(0.5) { |x| self * x }`:                    "Float",
		`(Time.now - 1).year`:                                      "Integer",
		`Random.new.rand(1..3)`:                                    "Integer",
		`:a.upcase.empty?`:                                         "TrueClass FalseClass",
		`(Set.new << 1.5).first`:                                   "Float or nothing",
		`File.open("f") { |f| f.each_line.next }`:                  "String",
		`StringIO.new.map { |line| line }.first`:                   "String or nothing",
		`(1..).lazy.map { |n| n * 0.5 }.select { |x| x }.next`:     "Float",
		`Enumerator.new { |y| y << "s" }.next`:                     "String",
		`(P = Struct.new(:x, :y); P.new(1, "s")[:y])`:              "String",
		`(D = Data.define(:x); D.new(x: 1).with(x: 0.5).to_h[:x])`: "Integer Float or nothing",
	} {
		files := lifted(t, "main.rb", "$result = "+source)
		a, err := Analyse(t.Context(), world.Build(nil, files, files[0]), files, Options{})
		if err != nil {
			t.Fatal(err)
		}
		result := a.known(global("$result"))
		got := strings.Join(ir.Map(a.Classes(result), (*world.Class).String), " ")
		if result.unsure {
			got += " or nothing"
		}
		if got != want || result.Bits&Unknown != 0 {
			t.Errorf("%s: got %s (%b), want %s", source, got, result.Bits, want)
		}
	}
}
