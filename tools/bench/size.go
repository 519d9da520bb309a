package main

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
)

const hostFrames = 40_000

var usualSize = regexp.MustCompile(`ARGV\[0\] \|\| (\d[\d_]*)`)

// scaled puts before the arguments a multiple of the size that the program has without any.
func scaled(program string, scale int, args []string) ([]string, error) {
	if scale == 1 {
		return args, nil
	}
	source, err := os.ReadFile(program)
	if err != nil {
		return nil, err
	}
	found := usualSize.FindSubmatch(source)
	if found == nil {
		return nil, fmt.Errorf("cannot scale %s: it has no `ARGV[0] || N`", program)
	}
	size, err := strconv.ParseInt(string(found[1]), 0, 64)
	return append([]string{strconv.FormatInt(size*int64(scale), 10)}, args...), err
}
