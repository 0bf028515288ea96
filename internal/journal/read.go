package journal

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
)

// A Snapshot is the knowledge base as of one transaction. It is for one goroutine at a
// time, which must close it.
type Snapshot struct {
	*session
	Head Mark

	premises int64 // entries in all blocks
	logged   int64 // bytes of payload since the first transaction
}

// Read returns the latest snapshot. It holds up no writer.
func (j *Journal) Read(ctx context.Context) (*Snapshot, error) {
	ctx, cancel := j.Dialect.briefly(ctx)
	defer cancel()
	return j.snapshot(ctx, j.Dialect.read)
}

func (j *Journal) snapshot(ctx context.Context, begin string) (*Snapshot, error) {
	session, err := j.connect(ctx, begin)
	if err != nil {
		return nil, err
	}
	s := &Snapshot{session: session}
	if err := s.readHead(ctx); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Snapshot) readHead(ctx context.Context) error {
	var format int64 // alone, since it is the one column that every format has
	switch err := s.row(ctx, "SELECT format FROM tms_head", nil, &format); {
	case errors.Is(err, sql.ErrNoRows):
		return Damagedf("tms_head is empty")
	case err != nil:
		return err
	case format > Format:
		return fmt.Errorf("the knowledge base has format version %d, and is left as it is; this tms reads version %d, so use a newer one", format, Format)
	case format < 1:
		return Damagedf("its format version is %d", format)
	}
	return s.row(ctx, "SELECT number, stamp, premises, logged FROM tms_head", nil, &s.Head.Number, &s.Head.Stamp, &s.premises, &s.logged)
}

// A directory is every source.
type directory struct {
	all   []Source
	index map[int64]int32 // into all, by id
}

func (s *Snapshot) sources(ctx context.Context) (*directory, error) {
	var id int64
	var source Source
	d := &directory{index: map[int64]int32{}}
	return d, s.each(ctx, "SELECT id, name, path, resolved FROM tms_source", nil, []any{&id, &source.Name, &source.Path, &source.Resolved}, func() error {
		d.index[id], d.all = int32(len(d.all)), append(d.all, source)
		return nil
	})
}

// addTo adds the telling or the retraction of an entry to a change whose sources are d's.
func (d *directory) addTo(c *Change, e *entry, retract bool) {
	edit := Edit{Source: d.index[e.source], Line: e.line, Column: e.column, Strength: e.strength, Retract: retract}
	if len(e.form) == 0 {
		c.add(edit, e.key)
		return
	}
	edit.Key = string(e.key)
	c.add(edit, e.form)
}

// scan visits every block in order. What visit gets is valid only during the call, and only
// a result of nil says that it was all there.
func (s *Snapshot) scan(ctx context.Context, sources *directory, visit func(low []byte, entries []entry) error) error {
	var low, block sql.RawBytes
	var entries []entry
	count, wanted := int64(0), s.premises
	err := s.each(ctx, "SELECT low, block FROM tms_premises ORDER BY low", nil, []any{&low, &block}, func() (err error) {
		if entries, err = decodeBlock(entries[:0], low, block); err != nil {
			return err
		}
		for i := range entries {
			if _, known := sources.index[entries[i].source]; !known {
				return Damagedf("the source of %.60q is missing", entries[i].key)
			}
		}
		count += int64(len(entries))
		return visit(low, entries)
	})
	if err == nil && count != wanted {
		return Damagedf("it has %d of %d premises", count, wanted)
	}
	return err
}

// Premises gives visit every premise, a few thousand at a time. It may keep them. Only a
// result of nil says that they were all there.
func (s *Snapshot) Premises(ctx context.Context, visit func(*Change) error) error {
	const edits, bytes = 4096, 1 << 20
	sources, err := s.sources(ctx)
	if err != nil {
		return err
	}
	c := &Change{Sources: sources.all}
	err = s.scan(ctx, sources, func(_ []byte, entries []entry) error {
		for i := range entries {
			sources.addTo(c, &entries[i], false)
		}
		if len(c.Edits) < edits && len(c.Text) < bytes {
			return nil
		}
		full := c
		c = &Change{sources.all, make([]Edit, 0, len(c.Edits)+edits/16), make([]byte, 0, len(c.Text)+splitAbove)}
		return visit(full)
	})
	if err != nil {
		return err
	}
	return visit(c)
}

// Holds reports whether the knowledge base has something from any of some sources.
func (s *Snapshot) Holds(ctx context.Context, replaced []Source) (bool, error) {
	sources, err := s.sources(ctx)
	return slices.ContainsFunc(sources.all, func(stored Source) bool { return stored.among(replaced) }), err
}

func (s Source) among(others []Source) bool {
	return s.Path != "" && slices.ContainsFunc(others, func(o Source) bool { return o.Path == s.Path || o.Resolved == s.Resolved })
}

// Since visits the transactions after a mark, in order. It returns [ErrGone] at the first
// that the history does not have in full.
func (s *Snapshot) Since(ctx context.Context, at Mark, visit func(Mark, *Change) error) error {
	if at == s.Head {
		return nil
	}
	var next Mark
	var parent int64
	var payload sql.RawBytes
	const query = "SELECT number, stamp, parent, payload FROM tms_transaction WHERE number > ? ORDER BY number"
	err := s.each(ctx, query, []any{at.Number}, []any{&next.Number, &next.Stamp, &parent, &payload}, func() error {
		c, ok := decode(payload)
		if !ok || at != (Mark{next.Number - 1, parent}) {
			return ErrGone
		}
		at = next
		return visit(next, c)
	})
	if err == nil && at != s.Head {
		return ErrGone
	}
	return err
}

// Has reports whether a transaction has committed, or returns [ErrGone] if the history
// can no longer tell.
func (s *Snapshot) Has(ctx context.Context, m Mark) (bool, error) {
	if m.Number > s.Head.Number {
		return false, nil
	}
	var stamp int64
	err := s.row(ctx, "SELECT stamp FROM tms_transaction WHERE number = ?", []any{m.Number}, &stamp)
	if errors.Is(err, sql.ErrNoRows) {
		return false, ErrGone
	}
	return err == nil && stamp == m.Stamp, err
}
