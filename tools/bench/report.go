package main

import (
	"fmt"
	"io"
	"math"
	"strings"
)

type row struct {
	program string
	results []result // the compiled program's first; the last engines may be missing
}

// report writes a Markdown table, with the compiled program's speed-up beside each peer.
func report(out io.Writer, engines []string, rows []row, rate string) {
	line := func(cells ...string) { fmt.Fprintf(out, "| %s |\n", strings.Join(cells, " | ")) }
	line(append(append([]string{"Program"}, engines...), "Peak MiB, in that order")...)
	fmt.Fprintln(out, strings.Repeat("|---", len(engines)+2)+"|")
	logRatios, counts := make([]float64, len(engines)), make([]float64, len(engines))
	for _, r := range rows {
		cells := []string{r.program}
		var peaks []string
		for i, result := range r.results {
			cell := fmt.Sprintf("%.3f s", 1/result.speed)
			if rate != "" {
				cell = fmt.Sprintf("%.1f %s", result.speed, rate)
			}
			if i > 0 {
				ratio := r.results[0].speed / result.speed
				logRatios[i] += math.Log(ratio)
				counts[i]++
				cell += fmt.Sprintf(" (%.1fx)", ratio)
			}
			cells = append(cells, cell)
			peaks = append(peaks, fmt.Sprintf("%.0f", result.peakMiB))
		}
		cells = append(cells, make([]string, len(engines)-len(r.results))...)
		line(append(cells, strings.Join(peaks, " / "))...)
	}
	if len(rows) > 1 {
		cells := []string{"geometric mean", ""}
		for i, sum := range logRatios[1:] {
			cells = append(cells, fmt.Sprintf("%.1fx", math.Exp(sum/counts[i+1])))
		}
		line(append(cells, "")...)
	}
}
