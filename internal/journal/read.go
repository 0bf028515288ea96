package journal

import (
	"context"
	"database/sql"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
)

// A Snapshot is the knowledge base as of one transaction. It is for one goroutine at a
// time, which must close it.
type Snapshot struct {
	*session
	Head Mark

	premises int64 // rows of tms_premise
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

// sources returns every source, with the index of each by its id.
func (s *Snapshot) sources(ctx context.Context) (all []Source, index map[int64]int32, err error) {
	var id int64
	var source Source
	index = map[int64]int32{}
	err = s.each(ctx, "SELECT id, name, path, resolved FROM tms_source", nil, []any{&id, &source.Name, &source.Path, &source.Resolved}, func() error {
		index[id], all = int32(len(all)), append(all, source)
		return nil
	})
	return all, index, err
}

// A row is a row of tms_premise. Its form is nil when the key is the form.
type row struct {
	key, form                           sql.RawBytes
	source, strength, line, column, sum int64

	scratch []byte
}

// checksum covers every other column.
func (r *row) checksum() int64 {
	data := append(append(r.scratch[:0], r.key...), r.form...)
	for _, n := range [...]int64{r.source, r.strength, r.line, r.column} {
		data = binary.BigEndian.AppendUint32(data, uint32(n))
	}
	r.scratch = data
	return int64(int32(crc32.ChecksumIEEE(data)))
}

// scan visits the premises that a condition selects, as edits of the sources that index
// numbers. Those with one key come together, that of the earliest source first.
func (s *Snapshot) scan(ctx context.Context, where string, index map[int64]int32, visit func(e Edit, form []byte) error) error {
	// Drivers charge by the column, so the numbers come in pairs.
	const columns = "key, form, source * CAST(256 AS BIGINT) + strength, line * 4294967296 + col, checksum"
	var r row
	var who, place int64
	into := []any{&r.key, &r.form, &who, &place, &r.sum}
	return s.each(ctx, "SELECT "+columns+" FROM tms_premise "+where+" ORDER BY key, source", nil, into, func() error {
		r.source, r.strength, r.line, r.column = who>>8, who&0xff, place>>32, place&0xffffffff
		source, known := index[r.source]
		if !known || r.sum != r.checksum() {
			return Damagedf("the premise %.60q fails its checksum, or has no source", r.key)
		}
		e := Edit{Source: source, Line: int32(r.line), Column: int32(r.column), Strength: uint8(r.strength)}
		if len(r.form) == 0 {
			return visit(e, r.key)
		}
		e.Key = string(r.key)
		return visit(e, r.form)
	})
}

// Premises gives visit every premise, a few thousand at a time. It may keep them. Only a
// result of nil says that they were all there.
func (s *Snapshot) Premises(ctx context.Context, visit func(*Change) error) error {
	const edits, bytes = 4096, 1 << 20
	sources, index, err := s.sources(ctx)
	if err != nil {
		return err
	}
	c, count := &Change{Sources: sources}, int64(0)
	err = s.scan(ctx, "", index, func(e Edit, form []byte) error {
		count++
		if c.add(e, form); len(c.Edits) < edits && len(c.Text) < bytes {
			return nil
		}
		full := c
		c = &Change{sources, make([]Edit, 0, len(c.Edits)), make([]byte, 0, cap(c.Text))}
		return visit(full)
	})
	if err != nil {
		return err
	}
	if count != s.premises {
		return Damagedf("it has %d of %d premises", count, s.premises)
	}
	return visit(c)
}

// Holds reports whether the knowledge base has something from any of some sources.
func (s *Snapshot) Holds(ctx context.Context, replaced []Source) (bool, error) {
	sources, _, err := s.sources(ctx)
	return slices.ContainsFunc(sources, func(stored Source) bool { return stored.among(replaced) }), err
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
