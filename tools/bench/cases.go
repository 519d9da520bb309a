package main

import (
	"fmt"
	"strconv"
	"strings"
)

// compareCases runs a program that times itself, and gives a row for each of its lines "NAME: RATE".
func compareCases(engines []engine, runs int) ([]row, error) {
	var rows []row
	for range runs {
		for i, e := range engines {
			r, err := measure(e.command, "")
			if err != nil {
				return nil, fmt.Errorf("%s: %w", e.name, err)
			}
			lines := strings.Split(strings.TrimSpace(r.output), "\n")
			if rows == nil {
				rows = make([]row, len(lines))
			} else if len(lines) != len(rows) {
				return nil, fmt.Errorf("%s printed %d cases, not %d", e.name, len(lines), len(rows))
			}
			for n, line := range lines {
				name, figure, _ := strings.Cut(line, ": ")
				if rows[n].results == nil {
					rows[n] = row{strings.ReplaceAll(name, "|", `\|`), make([]result, len(engines))}
				}
				speed, err := strconv.ParseFloat(figure, 64)
				if err != nil || speed <= 0 {
					return nil, fmt.Errorf("%s printed %q, not \"NAME: RATE\"", e.name, line)
				}
				rows[n].results[i] = result{speed: max(rows[n].results[i].speed, speed), peakMiB: r.peakMiB}
			}
		}
	}
	return rows, nil
}
