package journal

// The edits of a commit are sorted by key, and merged into the blocks that they fall in,
// each of which is read and written once. That costs O(e log e) for e edits, and a lookup
// in the database's index for each block.

import (
	"bytes"
	"cmp"
	"context"
	"database/sql"
	"errors"
	"math/bits"
	"slices"
	"strings"
)

// A pending is an edit on its way to a block.
type pending struct {
	key           []byte
	change, index int32 // in the writer's changes, and in that one
}

func (w *Writer) storePremises(ctx context.Context) error {
	var edits []pending
	sources := make([][]int64, len(w.changes)) // the id of each source that tells something
	for i, c := range w.changes {
		edits, sources[i] = slices.Grow(edits, len(c.Edits)), make([]int64, len(c.Sources))
		for j, e := range c.Edits {
			if id := &sources[i][e.Source]; *id == 0 && !e.Retract {
				var err error
				if *id, err = w.sourceID(ctx, c.Sources[e.Source]); err != nil {
					return err
				}
			}
			edits = append(edits, pending{c.Key(j), int32(i), int32(j)})
		}
	}
	slices.SortFunc(edits, func(a, b pending) int {
		if ctx.Err() != nil {
			return 0 // which ends the sort, and the next statement fails
		}
		if order := bytes.Compare(a.key, b.key); order != 0 {
			return order
		}
		return cmp.Or(cmp.Compare(a.change, b.change), cmp.Compare(a.index, b.index))
	})
	m := merger{Writer: w, edits: edits, sources: sources}
	for len(m.edits) > 0 {
		if err := m.mergeSome(ctx); err != nil {
			return err
		}
		if len(m.edits) == 0 || len(m.put) >= 2*w.rows {
			if err := w.apply(ctx, &m.rewrite); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *Writer) sourceID(ctx context.Context, s Source) (int64, error) {
	id, known := w.ids[s]
	if known {
		return id, nil
	}
	args := []any{[]byte(s.Name), []byte(s.Path), []byte(s.Resolved)}
	err := w.row(ctx, "SELECT id FROM tms_source WHERE name = ? AND path = ? AND resolved = ?", args, &id)
	if errors.Is(err, sql.ErrNoRows) {
		err = w.row(ctx, "INSERT INTO tms_source VALUES ((SELECT COALESCE(MAX(id), 0) + 1 FROM tms_source), ?, ?, ?) RETURNING id", args, &id)
	}
	w.ids[s] = id
	return id, err
}

func (w *Writer) apply(ctx context.Context, r *rewrite) error {
	if err := w.run(ctx, bulk{"DELETE FROM tms_premises WHERE low IN (", "?", ")"}, r.deleted); err != nil {
		return err
	}
	err := w.run(ctx, bulk{"INSERT INTO tms_premises VALUES ", "(?,?)", " ON CONFLICT (low) DO UPDATE SET block = excluded.block"}, r.put)
	r.put, r.deleted = nil, nil
	return err
}

type merger struct {
	*Writer
	rewrite
	edits   []pending // those still to merge
	sources [][]int64

	stored, told []entry
}

// mergeSome reads the blocks of the next few edits, and merges all the edits that fall in them.
func (m *merger) mergeSome(ctx context.Context) error {
	keys := make([]any, min(1<<bits.Len(uint(len(m.edits)-1)), m.rows))
	for i := range keys {
		keys[i] = m.edits[min(i, len(m.edits)-1)].key
	}
	key := "(CAST(? AS " + m.bytes + "))"
	query := `SELECT f.low, (SELECT block FROM tms_premises WHERE low = f.low), (SELECT low FROM tms_premises WHERE low > f.low ORDER BY low LIMIT 1)
		FROM (SELECT DISTINCT (SELECT low FROM tms_premises WHERE low <= k.column1 ORDER BY low DESC LIMIT 1) AS low
			FROM (VALUES ` + strings.Repeat(key+",", len(keys)-1) + key + `) AS k) AS f ORDER BY f.low`
	type found struct{ low, block, high []byte }
	var blocks []found
	var b found
	reading, cancel := m.briefly(ctx)
	defer cancel()
	err := m.each(reading, query, keys, []any{&b.low, &b.block, &b.high}, func() error { blocks = append(blocks, b); return nil })
	if err != nil {
		return err
	}
	before := len(m.edits)
	for _, b := range blocks {
		if m.stored, err = decodeBlock(m.stored[:0], b.low, b.block); err != nil {
			return err
		}
		m.mergeBlock(b.low, b.high)
	}
	if len(m.edits) == before {
		return Damagedf("no block holds %.60q", m.edits[0].key)
	}
	return nil
}

// mergeBlock merges the edits below high, or all if it is empty, into m.stored.
func (m *merger) mergeBlock(low, high []byte) {
	m.begin(low)
	stored := m.stored
	for len(m.edits) > 0 && (len(high) == 0 || bytes.Compare(m.edits[0].key, high) < 0) {
		key := m.edits[0].key
		for ; len(stored) > 0 && bytes.Compare(stored[0].key, key) < 0; stored = stored[1:] {
			m.add(&stored[0])
		}
		for m.told = m.told[:0]; len(stored) > 0 && bytes.Equal(stored[0].key, key); stored = stored[1:] {
			m.told = append(m.told, stored[0])
		}
		m.premises -= int64(len(m.told))
		for ; len(m.edits) > 0 && bytes.Equal(m.edits[0].key, key); m.edits = m.edits[1:] {
			m.edit(m.edits[0])
		}
		m.premises += int64(len(m.told))
		for i := range m.told {
			m.add(&m.told[i])
		}
	}
	for i := range stored {
		m.add(&stored[i])
	}
	m.end()
}

// edit applies an edit to m.told, the entries of its key. As in the engine, the first of
// the strongest tellings is the one that counts, so a stronger one goes to the back.
func (m *merger) edit(p pending) {
	c := m.changes[p.change]
	e := &c.Edits[p.index]
	if e.Retract {
		m.told = m.told[:0]
		return
	}
	told := entry{key: p.key, source: m.sources[p.change][e.Source], line: e.Line, column: e.Column, strength: e.Strength}
	if e.Key != "" {
		told.form = c.Form(int(p.index))
	}
	if i := slices.IndexFunc(m.told, func(old entry) bool { return old.source == told.source }); i >= 0 {
		if m.told[i].strength >= told.strength {
			return
		}
		m.told = slices.Delete(m.told, i, i+1)
	}
	m.told = append(m.told, told)
}
