// Command tms settles files of facts, rules and defaults, and says what is believed and why.
//
// Each subcommand is a [command] in a file of its own, listed in [commands]. It gets a
// [call], which holds what they all share: the flags, the knowledge base and the terminal.
package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"
)

var errInterrupted = errors.New("interrupted")

func main() {
	tuneCollector()
	signal.Ignore(syscall.SIGPIPE) // so that a closed pipe is an error, and profiles are still written
	os.Exit(run(interruptible(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// interruptible returns a context that the first signal ends. A second ends the process.
func interruptible() context.Context {
	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		<-signals
		signal.Stop(signals)
		cancel(errInterrupted)
	}()
	return ctx
}
