package main

import (
	"strings"
	"testing"
)

func TestWhoMayCallAName(t *testing.T) {
	const helper = `static int helper(S *s) { return send(s, <@! "callee" !@>); } static int f(S *s) { return helper(s); } `
	for source, want := range map[string]string{
		`void init() { mrb_define_method_id(s, c, <@! "name" !@>, f, ARGS(1)); }`:                       "name",
		`void init() { define(<@! "na" "me" !@>) (c) (f); }`:                                            "always",
		`void init() { methods.define<f>(<@! "name" !@>); }`:                                            "name",
		`void init() { define_methods(s, {{<@! "name" !@>, f, 0}}); }`:                                  "name",
		`void init() { define_methods(s, {{"name", [](S *s) { return f(s); }, 0}}); }`:                  "always",
		`void init() { define_method(s, variable, f); }`:                                                "always",
		`void init() { define_const(s, "name", f(s)); }`:                                                "always",
		`void init() { define_method(s, "name", f); } void other() { protect(f); }`:                     "always",
		`void init() { define_method(s, "name", f); } func pointer = f;`:                                "always",
		`void init() { mrb_define_alias(s, c, "name", "callee"); }`:                                     "always",
		`namespace { int g() { return f(0); } } void init() { define<g>("name"); }`:                     "name",
		`namespace n { int g() { return f(0); } } void init() { n::define<n::g>("name"); }`:             "always",
		`int g() { return x == <@! "callee" !@> || is_one_of(x, {<@! "name" !@>, <@! "callee" !@>}); }`: "never",
		`int g() { return x == send(s, <@! "callee" !@>); }`:                                            "always",
		`int g() { return is_one_of(x, {send(s, <@! "callee" !@>)}); }`:                                 "always",
		`namespace { struct T { T() { f(0); } }; }`:                                                     "always",
		`static int g() { char c = '}', d = '\''; long n = 1'000; puts("}"); return f(0); } int x = 1;`: "never",
	} {
		graph, got := scan(helper+source, func(name string) bool { return name == "name" || name == "callee" }), "never"
		if strings.Contains(strings.Join(graph.names(node{}), " "), "callee") {
			got = "always"
		} else if len(graph.names(node{name: "name"})) > 0 {
			got = "name"
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", source, got, want)
		}
	}
}
