package server

import (
	"context"
	"slices"
	"sort"
	"sync"
	"time"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/front/render"
)

// One subscription for each context fills a bounded backlog of events, each encoded once. A client
// is only a position in that backlog, so a slow one costs no memory and holds up nobody: when the
// backlog has moved past it, it is told to start again.

const (
	pendingChanges = 100_000  // the most that one event can have
	rootBacklog    = 16 << 20 // bytes of events
	contextBacklog = 1 << 20

	// feedLinger is how long a context's feed outlasts its last client, which may be reconnecting.
	// Until then, every write has to settle the context too.
	feedLinger = time.Minute
)

// A feed records the changes of one context.
type feed struct {
	backlog
	name string
	view tms.View
	ctx  context.Context // it ends with the server, with the context, or for want of clients
	stop context.CancelFunc

	clients, joined int // now, and ever; guarded by feeds.mu
}

// feeds are those that run, by context. The server itself is a client of the root's.
type feeds struct {
	mu sync.Mutex
	of map[string]*feed
}

// join returns the feed of a context, and starts it if need be. Call leave when done with it.
func (s *server) join(name string) (*feed, error) {
	if f := s.feeds.join(name, nil); f != nil {
		return f, nil
	}
	f := &feed{backlog: backlog{most: rootBacklog}, name: name, view: s.engine.View}
	if name != tms.Root {
		f.most, f.view = contextBacklog, f.view.In(name)
	}
	f.ctx, f.stop = context.WithCancel(s.running)
	subscription, err := f.subscribe()
	if err != nil {
		f.stop()
		return nil, err
	}
	running := s.feeds.join(name, f)
	if running == f {
		go s.record(f, subscription)
	} else {
		f.stop()
	}
	return running, nil
}

// join adds a client to the feed of a context. If there is none, fresh becomes it.
func (fs *feeds) join(name string, fresh *feed) *feed {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	f := fs.of[name]
	if f == nil || f.ctx.Err() != nil {
		if f = fresh; f == nil {
			return nil
		}
		fs.of[name] = f
	}
	f.clients, f.joined = f.clients+1, f.joined+1
	return f
}

func (fs *feeds) leave(f *feed, linger time.Duration) {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	if f.clients--; f.clients > 0 {
		return
	}
	joined := f.joined
	time.AfterFunc(linger, func() {
		fs.mu.Lock()
		defer fs.mu.Unlock()
		if f.joined != joined {
			return
		}
		if f.stop(); fs.of[f.name] == f {
			delete(fs.of, f.name)
		}
	})
}

func (f *feed) subscribe() (*tms.Subscription, error) {
	subscription, err := f.view.Subscribe(f.ctx, pendingChanges)
	if err == nil {
		f.begin(subscription.Since)
	}
	return subscription, err
}

// record keeps the backlog until the feed ends.
func (s *server) record(f *feed, subscription *tms.Subscription) {
	defer f.stop()
	for f.ctx.Err() == nil {
		if u, err := subscription.Next(f.ctx); err == nil {
			f.add(s.newEvent("change", update{Transaction: u.Version, Changes: render.Changes(u.Changes)}))
		} else if again, err := f.subscribe(); err == nil {
			subscription = again
		} else if f.name != tms.Root {
			return // it is gone, or cannot be settled, and a client that reconnects is told which
		} else if f.ctx.Err() == nil {
			time.Sleep(100 * time.Millisecond) // the engine waits to be rebuilt
		}
	}
}

// A backlog has an event for every transaction after floor that changed something.
type backlog struct {
	most int // bytes

	mu     sync.Mutex
	epoch  int // how often it has begun
	floor  uint64
	events []event
	bytes  int
	grown  chan struct{} // closed at the next change; nil if nobody waits
}

// A cursor is a place in a backlog.
type cursor struct {
	epoch int
	after uint64
}

func (b *backlog) begin(floor uint64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.epoch, b.floor, b.events, b.bytes = b.epoch+1, floor, nil, 0
	b.announce()
}

func (b *backlog) add(e event) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for b.bytes += len(e.text); b.bytes > b.most && len(b.events) > 0; b.events = b.events[1:] {
		b.floor, b.bytes, b.events[0] = b.events[0].transaction, b.bytes-len(b.events[0].text), event{}
	}
	b.events = append(b.events, e)
	b.announce()
}

func (b *backlog) announce() {
	if b.grown != nil {
		close(b.grown)
		b.grown = nil
	}
}

func (b *backlog) currentEpoch() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.epoch
}

// next returns the first few events after c and what to wait on if there are none, unless c is out of reach.
func (b *backlog) next(c cursor) (events []event, grown <-chan struct{}, ok bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if c.epoch != b.epoch || c.after < b.floor {
		return nil, nil, false
	}
	if b.grown == nil {
		b.grown = make(chan struct{})
	}
	events = b.events[sort.Search(len(b.events), func(i int) bool { return b.events[i].transaction > c.after }):]
	return slices.Clone(events[:min(len(events), 64)]), b.grown, true
}
