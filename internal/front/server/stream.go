package server

// One subscription fills a bounded backlog of events, each encoded once. A client is only
// a position in that backlog, so a slow one costs no memory and holds up nobody: when the
// backlog has moved past it, it is told to start again.

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"sort"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/front/render"
)

const (
	pendingChanges = 100_000  // the most that one event can have
	backlogBytes   = 16 << 20 // of events
	heartbeat      = 15 * time.Second
	shutdownGrace  = 250 * time.Millisecond // for a client to take what is on its way, once the server stops
)

type event struct {
	transaction uint64
	text        []byte
}

// eventID names a transaction so that no other process or database takes it for one of its own.
func (s *server) eventID(transaction uint64) string {
	stamp, known := s.engine.Stamp(transaction)
	if !known {
		stamp = s.stamp
	}
	return fmt.Sprintf("%d-%016x", transaction, stamp)
}

func (s *server) newEvent(name string, u update) event {
	var text bytes.Buffer
	fmt.Fprintf(&text, "id: %s\nevent: %s\ndata: ", s.eventID(u.Transaction), name)
	_ = render.Data(&text, render.JSON, u) // an update always encodes, and ends its line
	return event{u.Transaction, append(text.Bytes(), '\n')}
}

// A backlog has an event for every transaction after floor that changed something.
type backlog struct {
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
	for b.bytes += len(e.text); b.bytes > backlogBytes && len(b.events) > 0; b.events = b.events[1:] {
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

func (s *server) subscribe(ctx context.Context) (*tms.Subscription, error) {
	subscription, err := s.engine.Subscribe(ctx, pendingChanges)
	if err == nil {
		s.backlog.begin(subscription.Since)
	}
	return subscription, err
}

// record keeps the backlog until ctx ends.
func (s *server) record(ctx context.Context, subscription *tms.Subscription) {
	for ctx.Err() == nil {
		if u, err := subscription.Next(ctx); err == nil {
			s.backlog.add(s.newEvent("change", update{Transaction: u.Version, Changes: render.Changes(u.Changes)}))
		} else if again, err := s.subscribe(ctx); err == nil {
			subscription = again
		} else if ctx.Err() == nil {
			time.Sleep(100 * time.Millisecond) // the engine waits to be rebuilt
		}
	}
}

// greet returns the first event of a stream, and where the stream goes on from. A client may give the
// id of the last event that it saw. A browser that reconnects keeps its URL, so the header comes first.
func (s *server) greet(x *exchange) (event, cursor, error) {
	id := cmp.Or(x.request.Header.Get("Last-Event-Id"), x.query.Get("after"))
	number, _, _ := strings.Cut(id, "-")
	after, err := strconv.ParseUint(number, 10, 64)
	if err != nil && (id != "" || x.query.Has("after")) {
		return event{}, cursor{}, badRequestf("after and Last-Event-ID take the id of an event, not %.40q", id)
	}
	c := cursor{s.backlog.currentEpoch(), after}
	version, err := s.reach(x, after)
	if id == "" {
		c.after = version
	}
	if _, _, ok := s.backlog.next(c); err == nil && (!ok || c.after > version || id != "" && !s.owns(id, after)) {
		return s.startAgain(x)
	}
	return s.newEvent("ready", update{Transaction: c.after}), c, err
}

// owns reports whether an id names a transaction of this server. A database's numbers
// last, so there the number alone will do; in memory they start again with each process.
func (s *server) owns(id string, transaction uint64) bool {
	_, durable := s.engine.Stamp(transaction)
	return id == s.eventID(transaction) || durable && !strings.Contains(id, "-")
}

func (s *server) startAgain(x *exchange) (event, cursor, error) {
	epoch := s.backlog.currentEpoch()
	version, err := s.engine.Version(x.ctx)
	return s.newEvent("reset", update{Transaction: version}), cursor{epoch, version}, err
}

func (s *server) stream(x *exchange) error {
	first, c, err := s.greet(x)
	if err != nil {
		return err
	}
	x.Header().Set("X-Accel-Buffering", "no") // or nginx keeps events until it has a buffer's worth
	x.setType("text/event-stream")
	if x.request.Method == http.MethodHead {
		return nil
	}
	s.meters.streams.Inc()
	defer s.meters.streams.Dec()
	control := http.NewResponseController(x.ResponseWriter)
	hurry := func() { _ = control.SetWriteDeadline(time.Now().Add(shutdownGrace)) } // it fails only if the client has gone
	defer hurry()
	defer context.AfterFunc(s.running, hurry)()
	beat := time.NewTicker(heartbeat)
	defer beat.Stop()
	for events := []event{first}; s.send(x, control, events); {
		var grown <-chan struct{}
		var ok bool
		switch events, grown, ok = s.backlog.next(c); {
		case !ok:
			if first, c, err = s.startAgain(x); err != nil {
				return err
			}
			events = []event{first}
		case len(events) > 0:
			c.after = events[len(events)-1].transaction
		default:
			select {
			case <-grown:
			case <-beat.C:
				events = []event{{text: []byte(":\n\n")}}
			case <-x.ctx.Done():
			case <-s.running.Done():
			}
		}
	}
	return nil
}

// send reports whether the stream is to go on. It looks at the server after it has set the
// deadline, so that it never writes under one that has replaced the deadline of a shutdown.
func (s *server) send(x *exchange, control *http.ResponseController, events []event) bool {
	if control.SetWriteDeadline(time.Now().Add(s.Timeout)) != nil || s.running.Err() != nil {
		return false
	}
	for _, e := range events {
		if _, err := x.Write(e.text); err != nil {
			return false
		}
	}
	return control.Flush() == nil && x.ctx.Err() == nil
}
