package gazelle

import (
	"reflect"
	"testing"
)

func TestScan(t *testing.T) {
	for text, want := range map[string]source{
		"require 'set'; require(\n\"a/b.rb\")":            {imports: []string{"set", "a/b"}},
		`require_relative "../util"`:                      {imports: []string{"//util"}},
		`require_relative "drivers/#{name}_audio"`:        {imports: []string{"//app/drivers/"}},
		`require "plugins/x_#{name}"`:                     {imports: []string{"plugins/"}},
		"  # require 'a'\n=begin\nrequire 'b'\n=end\n":    {},
		"require 'a'\r\n__END__\r\nrequire 'b'\r\n":       {imports: []string{"a"}},
		"\uFEFF#!/usr/bin/env ruby\n":                     {script: true},
		"run if $PROGRAM_NAME == __FILE__":                {guarded: true},
		"prerequire 'a'\n# run if __FILE__ == $0\nputs 1": {},
	} {
		if got := scan("app/main.rb", text); !reflect.DeepEqual(got, want) {
			t.Errorf("scan(%q) = %+v, want %+v", text, got, want)
		}
	}
}
