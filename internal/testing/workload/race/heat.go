package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tms/tms/internal/testing/workload"
)

var knownPeers = []string{"souffle", "clingo", "clips"}

// A heat is one workload's folder, and every program run on it.
type heat struct {
	options
	dir string
}

// A result is what one program measured. A zero field was not measured.
type result struct {
	program string
	seconds float64
	stopped bool // at the limit, which seconds then is
	peakMB  float64
	update  float64 // seconds for one transaction
	output  string
	count   string
}

// find returns what the group in pattern matches in the output, or "".
func (r result) find(pattern string) string {
	if m := regexp.MustCompile("(?m)" + pattern).FindStringSubmatch(r.output); m != nil {
		return m[1]
	}
	return ""
}

func (h heat) has(file string) bool {
	_, err := os.Stat(filepath.Join(h.dir, file))
	return err == nil
}

// run returns the result of tms, and then those of its peers.
func (h heat) run(ctx context.Context) ([]result, error) {
	answer, err := os.ReadFile(filepath.Join(h.dir, "answer.edn"))
	if err != nil {
		return nil, err
	}
	updates, err := h.countUpdates()
	if err != nil {
		return nil, err
	}
	own, err := h.runTMS(ctx, string(answer), updates)
	if err != nil || !h.has("program.dl") {
		return []result{own}, err
	}
	results := []result{own}
	for _, peer := range h.peers {
		var more []result
		switch peer {
		case "souffle":
			more, err = h.runSouffle(ctx, strings.Fields(string(answer[1:]))[0])
		case "clingo":
			more, err = h.runClingo(ctx)
		case "clips":
			more, err = h.runCLIPS(ctx, min(updates, workload.CLIPSUpdates))
		}
		if err != nil {
			return nil, err
		}
		results = append(results, more...)
	}
	for _, r := range results {
		if !r.stopped && r.count != own.count {
			return nil, fmt.Errorf("tms counts %s, but %s counts %q", own.count, r.program, r.count)
		}
	}
	return results, nil
}

func (h heat) countUpdates() (int, error) {
	f, err := os.Open(filepath.Join(h.dir, "updates.edn"))
	if err != nil {
		return 0, err
	}
	defer f.Close()
	n, lines := 0, bufio.NewScanner(f)
	for lines.Scan() {
		if lines.Text() == "(settle)" {
			n++
		}
	}
	return n, lines.Err()
}

func (h heat) runTMS(ctx context.Context, answer string, updates int) (result, error) {
	r, err := h.median(ctx, h.tms, "query", "--count", "facts.edn", answer)
	if err != nil {
		return r, err
	}
	edited, err := h.median(ctx, h.tms, "query", "--count", "facts.edn", "updates.edn", answer)
	switch {
	case err != nil:
		return r, err
	case r.stopped || edited.stopped:
		return r, fmt.Errorf("tms did not finish in %v: raise -limit", h.limit)
	case edited.output != r.output:
		return r, fmt.Errorf("the updates end where they began, but tms went from %q to %q", r.output, edited.output)
	}
	r.program, r.count = "tms", strings.TrimSpace(r.output)
	r.update = max(0, edited.seconds-r.seconds) / float64(updates)
	return r, nil
}

// runSouffle compiles the job with and without provenance, and takes the better of one and two threads.
func (h heat) runSouffle(ctx context.Context, relation string) ([]result, error) {
	var results []result
	for _, build := range [][]string{{"souffle-provenance", "-t", "none"}, {"souffle"}} {
		compile := exec.CommandContext(ctx, "souffle", slices.Concat([]string{"-w", "-j2", "-o"}, build, []string{"program.dl"})...)
		compile.Dir = h.dir
		if out, err := compile.CombinedOutput(); err != nil {
			return nil, fmt.Errorf("%v: %w\n%s", compile, err, out)
		}
		one, errOne := h.median(ctx, filepath.Join(h.dir, build[0]), "-j1")
		two, errTwo := h.median(ctx, filepath.Join(h.dir, build[0]), "-j2")
		if err := errors.Join(errOne, errTwo); err != nil {
			return nil, err
		}
		r := slices.MinFunc([]result{one, two}, bySeconds)
		r.program, r.count = build[0], r.find("^"+relation+`\t(\d+)`)
		results = append(results, r)
	}
	return results, nil
}

// runClingo counts in a second run, because counting is slow in clingo and no part of the job.
func (h heat) runClingo(ctx context.Context) ([]result, error) {
	r, err := h.once(ctx, "clingo", "-V0", "-Wnone", "program.lp")
	if err == nil && !r.stopped {
		var counted result
		h.limit *= 10
		counted, err = h.once(ctx, "clingo", "-V0", "-Wnone", "program.lp", "count.lp")
		r.count = counted.find(`count\((\d+)`)
	}
	r.program = "clingo"
	return []result{r}, err
}

// runCLIPS loads and updates in one process, which times its own updates.
func (h heat) runCLIPS(ctx context.Context, updates int) ([]result, error) {
	r, err := h.once(ctx, "clips", "-f2", "program.clp")
	if err == nil && !r.stopped {
		var updating float64
		updating, err = strconv.ParseFloat(r.find(`update-seconds (\S+)`), 64)
		r.seconds, r.update, r.count = r.seconds-updating, updating/float64(updates), r.find(`^count (\d+)`)
	}
	r.program = "clips"
	return []result{r}, err
}

func bySeconds(a, b result) int { return cmp.Compare(a.seconds, b.seconds) }

// median returns the run of median time, with the highest peak of all the runs.
func (h heat) median(ctx context.Context, program string, args ...string) (result, error) {
	var all []result
	peak := 0.0
	for range h.runs {
		r, err := h.once(ctx, program, args...)
		if err != nil || r.stopped {
			return r, err
		}
		all, peak = append(all, r), max(peak, r.peakMB)
	}
	slices.SortFunc(all, bySeconds)
	r := all[h.runs/2]
	r.peakMB = peak
	return r, nil
}

func (h heat) once(ctx context.Context, program string, args ...string) (result, error) {
	ctx, cancel := context.WithTimeout(ctx, h.limit)
	defer cancel()
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Stderr = h.dir, &stderr
	start := time.Now()
	out, err := cmd.Output()
	seconds := time.Since(start).Seconds()
	const foundEveryModel = 30
	switch {
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return result{seconds: h.limit.Seconds(), stopped: true}, nil
	case err != nil && (program != "clingo" || cmd.ProcessState.ExitCode() != foundEveryModel):
		return result{}, fmt.Errorf("%v: %w\n%s", cmd, err, &stderr)
	}
	return result{seconds: seconds, peakMB: peakMB(cmd.ProcessState), output: string(out)}, nil
}
