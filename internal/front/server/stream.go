package server

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/front/render"
)

const (
	heartbeat     = 15 * time.Second
	shutdownGrace = 250 * time.Millisecond // for a client to take what is on its way, once the server stops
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

// greet returns the first event of a stream, and where the stream goes on from. A client may give the
// id of the last event that it saw. A browser that reconnects keeps its URL, so the header comes first.
func (s *server) greet(x *exchange, f *feed) (event, cursor, error) {
	id := cmp.Or(x.request.Header.Get("Last-Event-Id"), x.query.Get("after"))
	number, _, _ := strings.Cut(id, "-")
	after, err := strconv.ParseUint(number, 10, 64)
	if err != nil && (id != "" || x.query.Has("after")) {
		return event{}, cursor{}, badRequestf("after and Last-Event-ID take the id of an event, not %.40q", id)
	}
	c := cursor{f.currentEpoch(), after}
	version, err := s.reach(x, after)
	if id == "" {
		c.after = version
	}
	if _, _, ok := f.next(c); err == nil && (!ok || c.after > version || id != "" && !s.owns(id, after)) {
		return s.startAgain(x, f)
	}
	return s.newEvent("ready", update{Transaction: c.after}), c, err
}

// owns reports whether an id names a transaction of this server. A database's numbers
// last, so there the number alone will do; in memory they start again with each process.
func (s *server) owns(id string, transaction uint64) bool {
	_, durable := s.engine.Stamp(transaction)
	return id == s.eventID(transaction) || durable && !strings.Contains(id, "-")
}

func (s *server) startAgain(x *exchange, f *feed) (event, cursor, error) {
	epoch := f.currentEpoch()
	version, err := s.engine.Version(x.ctx)
	return s.newEvent("reset", update{Transaction: version}), cursor{epoch, version}, err
}

// settledContext returns the context of a stream, once it has been settled within the time that a request may take.
func (s *server) settledContext(x *exchange) (string, error) {
	name, err := x.query.context()
	if err != nil || name == "" {
		return tms.Root, err
	}
	ctx, cancel := context.WithTimeout(x.ctx, s.Timeout)
	defer cancel()
	_, err = s.engine.In(name).Version(ctx)
	return name, err
}

func (s *server) stream(x *exchange) error {
	name, err := s.settledContext(x)
	if err != nil {
		return err
	}
	f, err := s.join(name)
	if err != nil {
		return err
	}
	defer s.feeds.leave(f, feedLinger)
	first, c, err := s.greet(x, f)
	if err != nil {
		return err
	}
	x.Header().Set("X-Accel-Buffering", "no") // or nginx keeps events until it has a buffer's worth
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
		switch events, grown, ok = f.next(c); {
		case !ok:
			if first, c, err = s.startAgain(x, f); err != nil {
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
			case <-f.ctx.Done():
				if late, _, _ := f.next(c); len(late) == 0 {
					return nil
				}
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
