// Features times each feature of tms through the command, the library and the server, on
// a small and a large knowledge base, and prints a Markdown table.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/internal/testing/workload"
)

func main() {
	log.SetFlags(0)
	command := flag.String("tms", "./tms", "the `command` to time")
	scale := flag.Float64("scale", 0.25, "the size of the large knowledge base; the small one is 250 times smaller")
	seed := flag.Uint64("seed", 7, "the seed of both")
	runs := flag.Int("runs", 3, "runs to take the median of")
	flag.Parse()
	if err := run(context.Background(), *command, []float64{*scale / 250, *scale}, *seed, max(1, *runs)); err != nil {
		log.Fatal("features: ", err)
	}
}

func run(ctx context.Context, command string, scales []float64, seed uint64, runs int) error {
	command, err := filepath.Abs(command)
	if err != nil {
		return err
	}
	rows := seq.Map(features, func(f feature) string { return "| " + f.name + " |" })
	header := "| feature |"
	for _, scale := range scales {
		size, err := timeAll(ctx, command, scale, seed, runs, rows)
		if err != nil {
			return err
		}
		header += fmt.Sprintf(" %d beliefs: command | library | route |", size)
	}
	fmt.Printf("%s\n|---|%s\n%s\n", header, strings.Repeat("---:|", 3*len(scales)), strings.Join(rows, "\n"))
	return nil
}

// timeAll adds its cells to the row of each feature, and returns the number of beliefs.
func timeAll(ctx context.Context, command string, scale float64, seed uint64, runs int, rows []string) (int, error) {
	w, err := workload.New("birds", scale, seed)
	if err != nil {
		return 0, err
	}
	dir, err := os.MkdirTemp("", "tms-features")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(dir)
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	s, err := newSubject(ctx, command, dir, w)
	if err != nil {
		return 0, err
	}
	for i, f := range features {
		for _, way := range s.ways(ctx, f) {
			cell, err := median(way, runs)
			if err != nil {
				return 0, fmt.Errorf("%s: %w", f.name, err)
			}
			rows[i] += " " + cell + " |"
		}
	}
	summary, err := s.engine.Summary(ctx)
	return summary.Beliefs, err
}

// median times work, if there is any. Work that is quick is repeated within each run.
func median(work func() error, runs int) (string, error) {
	if work == nil {
		return "", nil
	}
	times := make([]time.Duration, runs)
	for i := range times {
		start, count := time.Now(), 0
		for ; count == 0 || time.Since(start) < 20*time.Millisecond; count++ {
			if err := work(); err != nil {
				return "", err
			}
		}
		times[i] = time.Since(start) / time.Duration(count)
	}
	slices.Sort(times)
	t, unit := times[runs/2], time.Duration(1)
	for 100*unit < t {
		unit *= 10
	}
	return t.Round(unit).String(), nil
}
