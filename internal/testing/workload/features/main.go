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
	header, rows := "| feature |", make([]string, len(features))
	for _, scale := range scales {
		w, err := workload.New("birds", scale, seed)
		if err != nil {
			return err
		}
		size, cells, err := timeAll(ctx, command, w, runs)
		if err != nil {
			return err
		}
		header += fmt.Sprintf(" %d beliefs: command | library | route |", size)
		for i := range rows {
			rows[i] += cells[i]
		}
	}
	fmt.Printf("%s\n|---|%s\n", header, strings.Repeat("---:|", 3*len(scales)))
	for i, f := range features {
		fmt.Printf("| %s |%s\n", f.name, rows[i])
	}
	return nil
}

// timeAll returns the number of beliefs, and the cells of each feature's row.
func timeAll(ctx context.Context, command string, w *workload.Workload, runs int) (int, []string, error) {
	dir, err := os.MkdirTemp("", "tms-features")
	if err != nil {
		return 0, nil, err
	}
	defer os.RemoveAll(dir)
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	s, err := newSubject(ctx, command, dir, w)
	if err != nil {
		return 0, nil, err
	}
	var cells []string
	for _, f := range features {
		row := ""
		for _, way := range s.ways(ctx, f) {
			cell, err := median(way, runs)
			if err != nil {
				return 0, nil, fmt.Errorf("%s: %w", f.name, err)
			}
			row += " " + cell + " |"
		}
		cells = append(cells, row)
	}
	summary, err := s.engine.Summary(ctx)
	return summary.Beliefs, cells, err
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
