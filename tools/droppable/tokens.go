package main

import (
	"regexp"
	"strconv"
	"strings"
)

// A token is a bracket, a semicolon, a word or a string of preprocessed C or C++.
type token struct {
	kind       byte // the character, or wordToken, or '"'
	start, end int
	value      string // of a string, joined with those that follow it
}

const wordToken = 'w'

func isWordByte(c byte) bool { return c == '_' || c|0x20-'a' < 26 || c-'0' < 10 }

func tokenise(text string) []token {
	tokens := make([]token, 0, len(text)/6)
	for i := 0; i < len(text); i++ {
		start, c := i, text[i]
		switch {
		case c == '(' || c == ')' || c == '{' || c == '}' || c == ';':
			tokens = append(tokens, token{kind: c, start: i, end: i + 1})
		case c == '\'' || c == '"':
			for i++; i < len(text)-1 && text[i] != c; i++ {
				if text[i] == '\\' {
					i++
				}
			}
			if c == '"' {
				tokens = addString(tokens, text, start, min(i+1, len(text)))
			}
		case isWordByte(c):
			// In a number, ' separates thousands.
			for i+1 < len(text) && (isWordByte(text[i+1]) || c <= '9' && text[i+1] == '\'') {
				i++
			}
			tokens = append(tokens, token{kind: wordToken, start: start, end: i + 1})
		}
	}
	return tokens
}

func addString(tokens []token, text string, start, end int) []token {
	value, _ := strconv.Unquote(text[start:end]) // What Go cannot read is no method's name.
	if n := len(tokens) - 1; n >= 0 && tokens[n].kind == '"' && strings.TrimSpace(text[tokens[n].end:start]) == "" {
		tokens[n].value, tokens[n].end = tokens[n].value+value, end
		return tokens
	}
	return append(tokens, token{'"', start, end, value})
}

// A declaration is one at the level of a file or namespace.
type declaration struct {
	function string // if it is of one that only this file can refer to
	tokens   []token
}

var (
	opensScope = regexp.MustCompile(`^\s*(?:(?:inline\s+)?namespace\b|extern\s*"C(?:\+\+)?"\s*$)`)
	anonymous  = regexp.MustCompile(`^\s*namespace\s*$`)
	// A function with a plain name, and nothing before that but words and template parameters.
	functionHeader = regexp.MustCompile(`^\s*(?:template\s*<[^(){}]*>)?([\w\s*&]*[\s*&])(\w+)\s*$`)
	static         = regexp.MustCompile(`\bstatic\b`)
)

func declarations(text string) []declaration {
	tokens := tokenise(text)
	var result []declaration
	hidden := []bool{false} // for each open namespace
	first, from, depth := 0, 0, 0
	function, named := "", false
	for i, t := range tokens {
		ends := false
		switch {
		case t.kind == '{' && depth == 0 && opensScope.MatchString(text[from:t.start]):
			hidden, ends = append(hidden, hidden[len(hidden)-1] || anonymous.MatchString(text[from:t.start])), true
		case t.kind == '}' && depth == 0:
			hidden, ends = hidden[:max(len(hidden)-1, 1)], true
		case t.kind == '(' || t.kind == '{':
			if !named && t.kind == '(' && (hidden[len(hidden)-1] || strings.Contains(text[from:t.start], "static")) {
				m := functionHeader.FindStringSubmatch(text[from:t.start])
				if m != nil && m[2] != "__attribute__" && m[2] != "operator" && (hidden[len(hidden)-1] || static.MatchString(m[1])) {
					function, first = m[2], i
				}
			}
			depth, named = depth+1, true
		case t.kind == ')' || t.kind == '}':
			depth--
			ends = depth == 0 && t.kind == '}'
		case t.kind == ';':
			ends = depth == 0
		}
		if ends {
			result = append(result, declaration{function, tokens[first : i+1]})
			first, from, function, named = i+1, t.end, "", false
		}
	}
	return append(result, declaration{"", tokens[first:]})
}
