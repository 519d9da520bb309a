// Command ruledoc turns the output of starlark_doc_extract, on standard input,
// into the rule reference.
package main

import (
	"fmt"
	"io"
	"log"
	"os"
	"strings"

	pb "github.com/rules-mruby/rules_mruby/proto"
	"google.golang.org/protobuf/proto"
)

const introduction = "# Rule reference\n\n" +
	"<!-- Generated from the rules: bazel run //docs:reference_test.update -->\n\n" +
	"Load the rules from `@rules_mruby//rules:defs.bzl`. [Using the rules](rules.md) has examples.\n"

func main() {
	wire, err := io.ReadAll(os.Stdin)
	if err != nil {
		log.Fatal(err)
	}
	var module pb.ModuleInfo
	if err := proto.Unmarshal(wire, &module); err != nil {
		log.Fatal(err)
	}
	fmt.Print(introduction)
	for _, rule := range module.RuleInfo {
		fmt.Printf("\n## %s\n\n%s\n\n| Attribute | Type | Default | Meaning |\n|---|---|---|---|\n", rule.RuleName, rule.DocString)
		for _, attribute := range rule.Attribute {
			if attribute.Type == pb.AttributeInfo_NAME {
				continue
			}
			if attribute.DocString == "" {
				log.Fatalf("%s has no doc for %s", rule.RuleName, attribute.Name)
			}
			kind := strings.ToLower(strings.ReplaceAll(attribute.Type.String(), "_", " "))
			fmt.Printf("| `%s` | %s | `%s` | %s |\n", attribute.Name, kind, attribute.DefaultValue, attribute.DocString)
		}
	}
}
