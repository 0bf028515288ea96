// Race times the tms command beside the peers found on PATH, as whole processes,
// and prints Markdown tables. It stops if two programs give different answers.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tms/tms/internal/testing/workload"
)

type options struct {
	tms, write       string
	workloads, peers []string
	scale            float64
	seed             uint64
	runs             int
	limit            time.Duration
}

func main() {
	log.SetFlags(0)
	var o options
	flag.StringVar(&o.tms, "tms", "./tms", "the `command` to time")
	flag.StringVar(&o.write, "write", "", "only write the workloads, each to a folder in `dir`")
	workloads := flag.String("workloads", strings.Join(workload.Headline(), ","), "all, or some of "+strings.Join(workload.All(), ","))
	peers := flag.String("peers", strings.Join(knownPeers, ","), "the peers to look for, or none")
	flag.Float64Var(&o.scale, "scale", 1, "the size of each workload")
	flag.Uint64Var(&o.seed, "seed", 1, "the seed of each workload")
	flag.IntVar(&o.runs, "runs", 3, "runs to take the median of; clingo and CLIPS run once")
	flag.DurationVar(&o.limit, "limit", 2*time.Minute, "the time after which a run is stopped")
	flag.Parse()
	if o.workloads = strings.Split(*workloads, ","); *workloads == "all" {
		o.workloads = workload.All()
	}
	if *peers != "none" {
		o.peers = strings.Split(*peers, ",")
	}
	run := o.raceAll
	if o.write != "" {
		run = o.writeAll
	}
	if err := run(); err != nil {
		log.Fatal("race: ", err)
	}
}

func (o *options) writeAll() error {
	for _, name := range o.workloads {
		w, err := workload.New(name, o.scale, o.seed)
		if errors.Is(err, fs.ErrNotExist) {
			log.Print("skipped: ", err)
			continue
		}
		if err != nil {
			return err
		}
		if err := w.Write(filepath.Join(o.write, name)); err != nil {
			return err
		}
	}
	return nil
}

func (o *options) findPrograms() (err error) {
	var found []string
	for _, peer := range o.peers {
		if !slices.Contains(knownPeers, peer) {
			return fmt.Errorf("no peer %q: choose from %s", peer, strings.Join(knownPeers, ", "))
		}
		if _, err := exec.LookPath(peer); err != nil {
			log.Printf("skipped: %s is not on PATH", peer)
			continue
		}
		found = append(found, peer)
	}
	o.peers = found
	if o.tms, err = exec.LookPath(o.tms); err == nil {
		o.tms, err = filepath.Abs(o.tms)
	}
	return err
}

func (o *options) raceAll() error {
	if o.runs < 1 {
		return errors.New("-runs must be at least 1")
	}
	if err := o.findPrograms(); err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	self, err := os.Executable()
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "tms-race")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)

	// Linux counts a parent's peak memory in its child's, so this process builds no workload itself.
	write := exec.CommandContext(ctx, self, "-write", dir, "-workloads", strings.Join(o.workloads, ","),
		"-scale", fmt.Sprint(o.scale), "-seed", fmt.Sprint(o.seed))
	write.Stderr = os.Stderr
	if err := write.Run(); err != nil {
		return fmt.Errorf("writing the workloads: %w", err)
	}
	t := newTable()
	for _, name := range o.workloads {
		h := heat{options: *o, dir: filepath.Join(dir, name)}
		if !h.has("facts.edn") {
			continue
		}
		results, err := h.run(ctx)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		t.add(name, results)
	}
	t.finish()
	return nil
}
