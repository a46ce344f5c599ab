package main

import (
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// A side is what one command cost in each run, or why it was left out.
type side struct {
	command []string
	seconds []float64
	peaks   []float64 // resident bytes, or 0 where the system does not tell
	err     error
}

// A contest is one job, and the two commands that do it. A peer may have no command.
type contest struct {
	job        string
	ours, peer side
}

// A trial is the contests on one file.
type trial struct {
	file     string
	events   int
	contests []contest
}

// hold runs every command once in each round, so that the times of two files can be compared too.
func hold(trials []trial, rounds int) {
	for range rounds {
		for _, t := range trials {
			for i := range t.contests {
				t.contests[i].ours.runOnce()
				t.contests[i].peer.runOnce()
			}
		}
	}
}

func (s *side) measured() bool { return s.command != nil && s.err == nil }

// runOnce leaves the command's output to the null device.
func (s *side) runOnce() {
	if !s.measured() {
		return
	}
	cmd, start := exec.Command(s.command[0], s.command[1:]...), time.Now()
	if s.err = execute(cmd); s.err == nil {
		s.seconds, s.peaks = append(s.seconds, time.Since(start).Seconds()), append(s.peaks, float64(peakMemory(cmd.ProcessState)))
	}
}

// execute runs a command. Its error holds the last thing that the command said.
func execute(cmd *exec.Cmd) error {
	var stderr strings.Builder
	cmd.Stderr = &stderr
	switch err := cmd.Run(); {
	case errors.Is(err, exec.ErrNotFound):
		return fmt.Errorf("%s is not on PATH", cmd.Args[0])
	case err != nil:
		said := strings.TrimSpace(stderr.String())
		return fmt.Errorf("%s: %w: %s", strings.Join(cmd.Args, " "), err, said[strings.LastIndexByte(said, '\n')+1:])
	}
	return nil
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
