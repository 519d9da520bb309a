package main

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
)

type engine struct {
	name    string
	command []string
}

type result struct {
	speed   float64 // the rate that the program printed, or else runs per CPU second
	peakMiB float64
	output  string // without the rate
}

// compare lets the engines take turns, so that a change in the machine's load
// reaches them all. They must print the same.
func compare(engines []engine, runs int, rate string) ([]result, error) {
	best := make([]result, len(engines))
	for round := range runs {
		for i, e := range engines {
			r, err := measure(e.command, rate)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", e.name, err)
			}
			if (round > 0 || i > 0) && r.output != best[0].output {
				return nil, fmt.Errorf("%s printed\n%s\nbut %s printed\n%s", e.name, r.output, engines[0].name, best[0].output)
			}
			best[i] = result{max(best[i].speed, r.speed), max(best[i].peakMiB, r.peakMiB), r.output}
		}
	}
	return best, nil
}

func measure(command []string, rate string) (result, error) {
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Stderr = os.Stderr
	output, err := cmd.Output()
	if err != nil {
		return result{}, err
	}
	state := cmd.ProcessState
	r := result{peakMiB: float64(state.SysUsage().(*syscall.Rusage).Maxrss) / 1024}
	if rate == "" {
		r.speed, r.output = 1/(state.UserTime()+state.SystemTime()).Seconds(), string(output)
		return r, nil
	}
	before, rest, _ := strings.Cut("\n"+string(output), "\n"+rate+":")
	figure, after, _ := strings.Cut(rest, "\n")
	if r.speed, err = strconv.ParseFloat(strings.TrimSpace(figure), 64); err != nil || r.speed <= 0 {
		return result{}, fmt.Errorf("no line \"%s: N\" with a positive N in the output", rate)
	}
	r.output = before + "\n" + after
	return r, nil
}
