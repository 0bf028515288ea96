// Package server answers HTTP requests about one engine, and keeps it up to date with
// its database. No route reads a file, and a request's body is in memory before the
// engine hears of it. Requests are answered concurrently: writes take turns, and reads wait for none of them.
package server

import (
	"cmp"
	"context"
	"errors"
	"log"
	"math/rand/v2"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tms/tms"
)

// Options configure [Serve]. The zero value works on a loopback address.
type Options struct {
	Token string   // that every request must bear, unless it is empty
	Hosts []string // names that clients may call the server by, beside its addresses

	MaxBody int64         // bytes; zero means 16 MiB
	Timeout time.Duration // for reading a request, and again for working on it; zero means 30 seconds

	// Poll, unless zero, is how often to look for the writes of other processes.
	// A value on Wake is a reason to look sooner.
	Poll time.Duration
	Wake <-chan struct{}

	Past tms.Options // of the engines that replay the history of the database

	Title string      // of the page at /
	Log   *log.Logger // nil means the standard one
}

type server struct {
	Options
	engine         *tms.Engine
	gate           gate
	routes         []route
	description    func() *description
	feeds          feeds
	replaying      chan struct{} // full while a request for the log is at work, since each may need memory for a whole engine
	stamp          uint64        // random, for the transactions that no database has stamped
	meters         meters
	behind, silent atomic.Bool     // the latest attempt to follow the database failed; it did not answer the latest probe
	running        context.Context // its end ends the streams
}

// ErrNoToken refuses to serve other machines without a token.
var ErrNoToken = errors.New("an address other than loopback needs a token")

// Serve answers requests until ctx ends, and then finishes those in progress. It closes the listener.
// The engine should have [tms.Options.Shared].
func Serve(ctx context.Context, listener net.Listener, engine *tms.Engine, o Options) error {
	defer listener.Close()
	address, _ := listener.Addr().(*net.TCPAddr)
	local := address != nil && address.IP.IsLoopback()
	if !local && o.Token == "" {
		return ErrNoToken
	}
	o.MaxBody, o.Timeout, o.Log = cmp.Or(o.MaxBody, 16<<20), cmp.Or(o.Timeout, 30*time.Second), cmp.Or(o.Log, log.Default())

	var workers sync.WaitGroup
	defer workers.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	s := &server{Options: o, engine: engine, gate: newGate(o, local), stamp: rand.Uint64(), running: ctx, replaying: make(chan struct{}, 1)}
	s.routes = s.newRoutes()
	s.meters, s.description = newMeters(s.routes), sync.OnceValue(func() *description { return describe(s.routes) })
	engine.RecentProfile() // so that there is one to show during the first write
	s.feeds.of = map[string]*feed{}
	if _, err := s.join(tms.Root); err != nil {
		return err
	}
	if o.Poll > 0 {
		workers.Go(func() { s.follow(ctx) })
		workers.Go(func() { s.probe(ctx) })
	}

	// An answer may come after the body, the work, and a commit whose outcome had to be found out.
	longest := 3*o.Timeout + time.Minute
	web := &http.Server{
		Handler: s, ErrorLog: o.Log, IdleTimeout: 2 * time.Minute,
		ReadHeaderTimeout: min(o.Timeout, 10*time.Second), ReadTimeout: o.Timeout, WriteTimeout: longest,
	}
	defer web.Close()
	failed := make(chan error, 1)
	workers.Go(func() { failed <- web.Serve(listener) })
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), longest)
	defer cancel()
	return web.Shutdown(grace)
}
