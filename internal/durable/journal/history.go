package journal

import (
	"bytes"
	"cmp"
	"context"
	"database/sql"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/tms/tms/internal/premise"
)

// An Entry is a transaction as the history lists it.
type Entry struct {
	Number  int64
	Time    time.Time            // zero in format version 1
	Sources []premise.Difference // only their names and counts
}

// Log returns the transactions in order. The first is where the history starts: the premises
// can be had as they stood after it, and not before.
func (s *Snapshot) Log(ctx context.Context) (log []Entry, _ error) {
	err := s.entries(ctx, "ORDER BY number", nil, func(e Entry) error { log = append(log, e); return nil })
	if err != nil {
		return nil, err
	} else if len(log) == 0 || s.Head.Number-log[0].Number != int64(len(log)-1) {
		return nil, Damagedf("the history is not whole")
	}
	return log, nil
}

func (s *Snapshot) entries(ctx context.Context, clauses string, args []any, visit func(Entry) error) error {
	if s.format == 1 {
		return visit(Entry{Number: s.Head.Number})
	}
	var number, micros int64
	var summary sql.RawBytes
	return s.each(ctx, "SELECT number, time, summary FROM tms_history WHERE part = 0 "+clauses, args, []any{&number, &micros, &summary}, func() error {
		sources, ok := decodeSummary(summary)
		if !ok {
			return Damagedf("the summary of transaction %d fails its checksum", number)
		}
		return visit(Entry{number, time.UnixMicro(micros).UTC(), sources})
	})
}

// Start returns where the history starts.
func (s *Snapshot) Start(ctx context.Context) (start Entry, _ error) {
	start.Number = s.Head.Number
	err := s.entries(ctx, "ORDER BY number LIMIT 1", nil, func(e Entry) error { start = e; return nil })
	return start, err
}

// NumberAt returns the last transaction at or before a time, or -1 if the history has none.
func (s *Snapshot) NumberAt(ctx context.Context, t time.Time) (int64, error) {
	number := int64(-1)
	if s.format == 1 {
		return number, nil
	}
	err := s.entries(ctx, "AND time <= ? ORDER BY number DESC LIMIT 1", []any{t.UnixMicro()}, func(e Entry) error { number = e.Number; return nil })
	return number, err
}

// steps visits the steps of each transaction after a mark, and then calls end. It returns
// [ErrGone] at the first that the history does not have in full.
func (s *Snapshot) steps(ctx context.Context, at Mark, d *premise.Directory, visit func(*premise.Step), end func(Mark) error) error {
	for wanted := int64(0); at != s.Head; {
		page, err := s.partsFrom(ctx, at.Number+1, wanted)
		if err != nil || len(page) == 0 {
			return cmp.Or(err, ErrGone)
		}
		for _, p := range page {
			if at != (Mark{p.Number - 1, p.parent}) || p.part != wanted {
				return ErrGone
			}
			more, ok := readPart(p.payload, d, visit)
			wanted++
			if !ok {
				return ErrGone
			} else if more {
				continue
			}
			at, wanted = p.Mark, 0
			if err := end(at); err != nil {
				return err
			}
		}
	}
	return nil
}

// A storedPart is a row of tms_history.
type storedPart struct {
	Mark
	part, parent int64
	payload      []byte
}

// partsFrom reads a page of the history. With the connection free between pages, a writer
// keeps its lease however long it takes to settle what it has read.
func (s *Snapshot) partsFrom(ctx context.Context, number, part int64) (page []storedPart, _ error) {
	if s.format == 1 {
		return nil, nil
	}
	// The start of the history has lost its steps, so it is of no use to an engine that is before it.
	const query = `SELECT number, part, stamp, parent, payload FROM tms_history
		WHERE (number, part) >= (?, ?) AND ? > (SELECT MIN(number) FROM tms_history) ORDER BY number, part LIMIT 64`
	var p storedPart
	err := s.each(ctx, query, []any{number, part, number}, []any{&p.Number, &p.part, &p.Stamp, &p.parent, &p.payload}, func() error {
		page = append(page, p)
		return nil
	})
	return page, err
}

// Since visits the transactions after a mark, in order, each as the edits that take an engine
// through it. It returns [ErrGone] at the first that the history does not have in full.
func (s *Snapshot) Since(ctx context.Context, at Mark, visit func(Mark, *premise.Change) error) error {
	if at == s.Head {
		return nil
	}
	d, err := s.Directory(ctx)
	if err != nil {
		return err
	}
	c := d.NewChange()
	return s.steps(ctx, at, d, func(step *premise.Step) { c.AddStep(d, step) }, func(m Mark) error {
		whole := c
		c = d.NewChange()
		return visit(m, whole)
	})
}

// Has reports whether a transaction has committed, or returns [ErrGone] if the history
// can no longer tell.
func (s *Snapshot) Has(ctx context.Context, m Mark) (bool, error) {
	if m.Number > s.Head.Number {
		return false, nil
	}
	stored, err := s.markOf(ctx, m.Number)
	return err == nil && stored == m, err
}

func (s *Snapshot) markOf(ctx context.Context, number int64) (Mark, error) {
	if number == s.Head.Number {
		return s.Head, nil
	}
	m := Mark{Number: number}
	err := s.row(ctx, "SELECT stamp FROM tms_history WHERE number = ? AND part = 0", []any{number}, &m.Stamp)
	if errors.Is(err, sql.ErrNoRows) {
		err = ErrGone
	}
	return m, err
}

// Rewind makes [Snapshot.Tellings] give the premises as they stood after a transaction, from
// the start of the history to the head. It holds what has changed since in memory.
func (s *Snapshot) Rewind(ctx context.Context, number int64) (m Mark, err error) {
	m, s.past, err = s.net(ctx, number, s.Head.Number, false)
	return m, err
}

// Between returns the edits that take an engine from one transaction to another, which may be earlier.
// It reads only the history between them, and returns [ErrGone] if that does not have the first.
func (s *Snapshot) Between(ctx context.Context, from Mark, to int64) (*premise.Change, error) {
	if has, err := s.Has(ctx, from); !has {
		return nil, cmp.Or(err, ErrGone)
	}
	d, err := s.Directory(ctx)
	if err != nil {
		return nil, err
	}
	_, steps, err := s.net(ctx, min(from.Number, to), max(from.Number, to), true)
	c := d.NewChange()
	for _, step := range steps {
		if to < from.Number {
			step.Before, step.After = step.After, step.Before
		}
		if len(step.Before)+len(step.After) > 0 {
			c.AddStep(d, &step)
		}
	}
	return c, err
}

var errReached = errors.New("the last transaction that is wanted has been read")

// net returns the mark of a transaction and, in order of key, one step for each premise that has changed from
// then to a later one. Unless whole, the steps lack their After.
func (s *Snapshot) net(ctx context.Context, from, to int64, whole bool) (m Mark, _ []premise.Step, _ error) {
	d, err := s.Directory(ctx)
	if err == nil {
		m, err = s.markOf(ctx, from)
	}
	steps := map[string]premise.Step{}
	if err == nil && from < to {
		err = s.steps(ctx, m, d, func(step *premise.Step) {
			net, changed := steps[string(step.Key)]
			if !changed {
				net = premise.Step{Key: bytes.Clone(step.Key), Before: premise.Clone(step.Before)}
			}
			if whole {
				net.After = premise.Clone(step.After)
			}
			steps[string(step.Key)] = net
		}, func(at Mark) error {
			if at.Number == to && at != s.Head {
				return errReached
			}
			return nil
		})
	}
	switch {
	case errors.Is(err, ErrGone):
		return m, nil, Damagedf("the history after transaction %d is not whole", from)
	case err != nil && !errors.Is(err, errReached):
		return m, nil, err
	}
	return m, slices.SortedFunc(maps.Values(steps), func(a, b premise.Step) int { return bytes.Compare(a.Key, b.Key) }), nil
}

// rewound appends what stood in the place of some tellings, and before them, and returns the rest of past.
func rewound(dst, tellings []premise.Telling, past []premise.Step) ([]premise.Telling, []premise.Step) {
	for len(tellings) > 0 {
		told, stood := premise.First(tellings), true
		for ; len(past) > 0 && bytes.Compare(past[0].Key, told[0].Key) <= 0; past = past[1:] {
			dst, stood = append(dst, past[0].Before...), !bytes.Equal(past[0].Key, told[0].Key)
		}
		if tellings = tellings[len(told):]; stood {
			dst = append(dst, told...)
		}
	}
	return dst, past
}
