// Command tms settles files of facts, rules and defaults, and says what is believed and why.
//
// It reads the flags, opens the knowledge base that they name, and looks after what belongs to the
// process: signals, memory, the last load and the server's token. Each subcommand is a [command],
// listed in [commands] and dispatched by cobra. It gets a [call], and hands over to a package
// under internal/front.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/tms/tms/internal/front/terminal"
)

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
		cancel(terminal.ErrInterrupted)
	}()
	return ctx
}
