package server

import (
	"context"
	"net/http"
	"strconv"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/front/request"
)

var (
	inParameter     = parameter{"in", "the context that is meant, by default the root", text}
	afterParameter  = parameter{"after", "a transaction that the answer must reflect, at the least", integer}
	atParameter     = parameter{"at", "the transaction, or the time, whose premises are meant", numberOrText}
	whereParameters = []parameter{inParameter, afterParameter, atParameter}
)

// A where says which state a question is about.
type where struct {
	request.Where
	after uint64 // a transaction that it must have
	still bool   // the answer takes several reads, which must all see one state
}

// context refuses an empty name, which is more likely a client's unset variable than a wish for the root.
func (s settings) context() (string, error) {
	if s.Has("in") && s.Get("in") == "" {
		return "", badRequestf("in takes the name of a context; for the root, leave it out or give %s", tms.Root)
	}
	return s.Get("in"), nil
}

func (s settings) where() (w where, err error) {
	switch {
	case s.Has("at") && s.Has("after"):
		return w, badRequestf("at and after both say which transaction is meant; keep one")
	case s.Has("at"):
		moment, err := tms.ParseMoment(s.Get("at"))
		if err != nil {
			return w, badRequestf("at takes %v, not %.40q", err, s.Get("at"))
		}
		w.At = &moment
	case s.Has("after"):
		if w.after, err = strconv.ParseUint(s.Get("after"), 10, 63); err != nil {
			return w, badRequestf("after takes a whole number, not %.40q", s.Get("after"))
		}
	}
	w.Context, err = s.context()
	return w, err
}

// reading has a request answered where its URL says.
func (s *server) reading(answer func(*exchange) error) func(*exchange) error {
	return func(x *exchange) error {
		w, err := x.query.where()
		if err != nil {
			return err
		}
		return s.within(x, w, answer)
	}
}

// within calls f with x.scene open at w.
func (s *server) within(x *exchange, w where, f func(*exchange) error) error {
	if w.At != nil {
		return s.inHistory(x, func(tms.Database) error { return s.enter(x, w, f) })
	}
	if err := s.catchUp(x, w.after); err != nil {
		return err
	}
	return s.enter(x, w, f)
}

// catchUp sees to it that the engine has a transaction.
func (s *server) catchUp(x *exchange, wanted uint64) error {
	version, err := s.reach(x, wanted)
	if err != nil {
		return err
	} else if version < wanted {
		return problemf(http.StatusConflict, noSuchTransaction, "there is no transaction %d; the latest is %d", wanted, version)
	}
	x.setTransaction(version)
	return nil
}

func (s *server) enter(x *exchange, w where, f func(*exchange) error) (err error) {
	if w.Context != "" { // which may have to be settled
		x.startClock(s.Timeout)
	}
	if x.scene, err = w.Open(x.ctx, s.engine); err != nil {
		return inParameters(nil, err)
	}
	defer x.scene.Close()
	if w.still && w.At == nil && len(w.Edits) == 0 {
		snapshot, err := x.scene.Snapshot(x.ctx)
		if err != nil {
			return err
		}
		defer snapshot.Close()
		x.scene.View = snapshot.View
	}
	if w.At != nil {
		version, err := x.scene.Version(x.ctx)
		if err != nil {
			return err
		}
		x.setTransaction(version)
	}
	return f(x)
}

// reach returns the engine's version, once it has tried for the one wanted. The database
// has every transaction that any server has acknowledged, so there is nothing to wait for.
func (s *server) reach(x *exchange, wanted uint64) (uint64, error) {
	version, err := s.engine.Version(x.ctx)
	if err != nil || version >= wanted {
		return version, err
	}
	ctx, cancel := context.WithTimeout(x.ctx, s.Timeout)
	defer cancel()
	if err := s.engine.Sync(ctx); err != nil {
		return 0, s.blameOutage(err)
	}
	return s.engine.Version(x.ctx)
}

// inHistory calls ask with the database, if there is one, and bounds its time.
func (s *server) inHistory(x *exchange, ask func(tms.Database) error) error {
	db, durable := s.engine.Database()
	if !durable {
		return badRequestf("this server has no --db, and so no history")
	}
	x.startClock(s.Timeout)
	return s.blameOutage(ask(db))
}
