package journal

// An update is merged into the blocks that its edits fall in, each of which is read once, and
// written if it changes. That costs a lookup in the database's index for each block. An update
// that sweeps reads them all, and holds those that it changes in memory until it has.

import (
	"context"
	"math/bits"
	"strings"

	"github.com/tms/tms/internal/premise"
	"github.com/tms/tms/internal/seq"
)

type merger struct {
	*Writer
	rewrite
	stored     []premise.Telling
	read, kept int64 // tellings
}

func (w *Writer) storePremises(ctx context.Context) error {
	m := merger{Writer: w}
	if w.update.Sweeps() {
		if err := m.mergeAll(ctx); err != nil {
			return err
		}
	}
	for w.update.Pending() > 0 {
		if len(m.put) >= 2*w.rows {
			if err := w.apply(ctx, &m.rewrite); err != nil {
				return err
			}
		}
		if err := m.mergeSome(ctx); err != nil {
			return err
		}
	}
	w.premises += m.kept - m.read
	return w.apply(ctx, &m.rewrite)
}

func (w *Writer) apply(ctx context.Context, r *rewrite) error {
	if err := w.run(ctx, bulk{"DELETE FROM tms_premises WHERE low IN (", "?", ")"}, r.deleted); err != nil {
		return err
	}
	err := w.run(ctx, bulk{"INSERT INTO tms_premises VALUES ", "(?,?)", " ON CONFLICT (low) DO UPDATE SET block = excluded.block"}, r.put)
	r.put, r.deleted = nil, nil
	return err
}

// mergeAll merges each block once the next has shown where it ends.
func (m *merger) mergeAll(ctx context.Context) error {
	var low, block, next, nextBlock []byte
	err := m.each(ctx, "SELECT low, block FROM tms_premises ORDER BY low", nil, []any{&next, &nextBlock}, func() (err error) {
		if block != nil {
			err = m.mergeBlock(low, block, next)
		}
		low, block = next, nextBlock
		return err
	})
	if err == nil {
		err = m.mergeBlock(low, block, nil)
	}
	if err == nil && m.read != m.premises {
		return Damagedf("it has %d of %d premises", m.read, m.premises)
	}
	return err
}

// mergeSome reads the blocks of the next few edits, and merges all the edits that fall in them.
func (m *merger) mergeSome(ctx context.Context) error {
	pending := m.update.Pending()
	n := min(pending, m.rows)
	if m.prepares {
		n = 1 << bits.Len(uint(n-1))
	}
	keys := seq.Times(n, func(i int) any { return m.update.PendingKey(min(i, pending-1)) })
	key := "(CAST(? AS " + m.bytes + "))"
	query := `SELECT f.low, (SELECT block FROM tms_premises WHERE low = f.low), (SELECT low FROM tms_premises WHERE low > f.low ORDER BY low LIMIT 1)
		FROM (SELECT DISTINCT (SELECT low FROM tms_premises WHERE low <= k.column1 ORDER BY low DESC LIMIT 1) AS low
			FROM (VALUES ` + strings.Repeat(key+",", len(keys)-1) + key + `) AS k) AS f ORDER BY f.low`
	if pending == 1 { // planning that costs as much as all the rest of a small write
		query = "SELECT low, block, NULL FROM tms_premises WHERE low <= ? ORDER BY low DESC LIMIT 1"
	}
	type found struct{ low, block, high []byte }
	var blocks []found
	var b found
	reading, cancel := m.briefly(ctx)
	defer cancel()
	err := m.each(reading, query, keys, []any{&b.low, &b.block, &b.high}, func() error { blocks = append(blocks, b); return nil })
	for i := 0; i < len(blocks) && err == nil; i++ {
		err = m.mergeBlock(blocks[i].low, blocks[i].block, blocks[i].high)
	}
	if err == nil && m.update.Pending() == pending {
		return Damagedf("no block holds %.60q", keys[0])
	}
	return err
}

// mergeBlock merges the edits below high, or all if it is empty, into a block.
func (m *merger) mergeBlock(low, block, high []byte) (err error) {
	if m.stored, err = decodeBlock(m.stored, low, block, m.update.Directory()); err != nil {
		return err
	}
	m.begin(low)
	put := len(m.put)
	m.read += int64(len(m.stored))
	if m.update.Merge(m.stored, high, func(t *premise.Telling) { m.add(t); m.kept++ }) {
		m.end()
	} else {
		m.put = m.put[:put]
	}
	return nil
}
