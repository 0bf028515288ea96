package journal

// A writer gathers transactions in memory, and stores them in one commit. Their edits are
// taken a slice at a time and sorted by key, which leaves at most one deletion for each
// key and one row for each key and source, and meets the pages of the index in order.

import (
	"bytes"
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
)

// The history keeps the latest transactions, up to whichever bound comes first. It is
// trimmed each time it has grown by a sixteenth of either.
const (
	keptTransactions = 16384
	keptBytes        = 64 << 20
)

// ErrInDoubt says that a commit was sent and not confirmed. [Snapshot.Has], asked of the
// next [Writer], tells whether it took effect.
var ErrInDoubt = errors.New("the commit was not confirmed")

// A Writer holds the database's write lock until it is closed. Its snapshot is that from
// before its own transactions.
type Writer struct {
	*Snapshot
	last    Mark
	written int64 // logged, with the new transactions
	history []any // tuples for tms_transaction
	changes []*Change
	ids     map[Source]int64

	withdrawn []*Change // of the next transaction
}

// Write waits for the write lock.
func (j *Journal) Write(ctx context.Context) (*Writer, error) {
	s, err := j.snapshot(ctx, j.Dialect.write)
	if err != nil {
		return nil, err
	}
	return &Writer{Snapshot: s, last: s.Head, written: s.logged, ids: map[Source]int64{}}, nil
}

// Withdraw takes back all that some sources have told, as the start of the writer's first
// transaction. It returns what that comes to: the retraction of each of their premises,
// and then the telling of those that other sources told too. If there is anything to
// take back, it reads through all premises.
func (w *Writer) Withdraw(ctx context.Context, replaced []Source) ([]*Change, error) {
	sources, index, err := w.sources(ctx)
	if err != nil {
		return nil, err
	}
	var ids []string
	going := make([]bool, len(sources))
	for id, i := range index {
		if going[i] = sources[i].among(replaced); going[i] {
			ids = append(ids, strconv.FormatInt(id, 10))
		}
	}
	if len(ids) == 0 {
		return nil, nil
	}
	in := " IN (" + strings.Join(ids, ",") + ")"
	gone, kept := &Change{Sources: sources}, &Change{Sources: sources}
	err = w.scan(ctx, "WHERE key IN (SELECT key FROM tms_premise WHERE source"+in+")", index, func(e Edit, form []byte) error {
		switch last := len(gone.Edits) - 1; {
		case !going[e.Source]:
			kept.add(e, form)
		case last < 0 || string(gone.Key(last)) != cmp.Or(e.Key, string(form)):
			e.Retract = true
			gone.add(e, form)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	deleted, err := w.changed(w.conn.ExecContext(ctx, "DELETE FROM tms_premise WHERE source"+in)) // not brief
	if err != nil {
		return nil, err
	}
	w.premises, w.withdrawn = w.premises-deleted, []*Change{gone, kept}
	_, err = w.exec(ctx, "DELETE FROM tms_source WHERE id"+in)
	return w.withdrawn, err
}

// Append adds a transaction, which the writer keeps until it is closed.
func (w *Writer) Append(c *Change) {
	next, payload := Mark{w.last.Number + 1, rand.Int64()}, encode(append(w.withdrawn, c))
	w.written += int64(len(payload))
	w.history = append(w.history, next.Number, next.Stamp, w.last.Stamp, w.written, orNull(payload))
	w.last, w.changes, w.withdrawn = next, append(w.changes, c), nil
}

// Last returns the mark of the latest transaction that was appended.
func (w *Writer) Last() Mark { return w.last }

func orNull(data []byte) any {
	if data == nil {
		return nil
	}
	return data
}

// Store sends the transactions to the database, where nobody sees them before [Writer.Commit].
func (w *Writer) Store(ctx context.Context) error {
	if err := w.storePremises(ctx); err != nil {
		return err
	}
	if _, err := w.run(ctx, bulk{"INSERT INTO tms_transaction VALUES ", "(?,?,?,?,?)", ""}, w.history); err != nil {
		return err
	}
	if err := w.trim(ctx); err != nil {
		return err
	}
	const advance = "UPDATE tms_head SET number = ?, stamp = ?, premises = ?, logged = ?"
	_, err := w.exec(ctx, advance, w.last.Number, w.last.Stamp, w.premises, w.written)
	return err
}

// Commit makes what is stored durable. Its only error is [ErrInDoubt].
func (w *Writer) Commit() error {
	if err := w.commit(context.Background()); err != nil {
		return fmt.Errorf("%w: %w", ErrInDoubt, err)
	}
	return nil
}

func (w *Writer) trim(ctx context.Context) error {
	const transactions, size = keptTransactions / 16, keptBytes / 16
	if w.last.Number/transactions == w.Head.Number/transactions && w.written/size == w.logged/size {
		return nil
	}
	_, err := w.exec(ctx, "DELETE FROM tms_transaction WHERE number <= ? OR logged < ?", w.last.Number-keptTransactions, w.written-keptBytes)
	return err
}

// A pending is an edit on its way to tms_premise.
type pending struct {
	key    []byte
	change *Change
	index  int32 // in the change
	order  int32 // in the slice
	source int64
}

func (p *pending) edit() *Edit { return &p.change.Edits[p.index] }

func (w *Writer) storePremises(ctx context.Context) error {
	const most = 1 << 16
	var slice []pending
	for _, c := range w.changes {
		for i, source := range c.All() {
			p := pending{key: c.Key(i), change: c, index: int32(i), order: int32(len(slice))}
			var err error
			if !c.Edits[i].Retract {
				p.source, err = w.sourceID(ctx, source)
			}
			if slice = append(slice, p); err == nil && len(slice) == most {
				slice, err = slice[:0], w.storeSlice(ctx, slice)
			}
			if err != nil {
				return err
			}
		}
	}
	return w.storeSlice(ctx, slice)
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

const (
	insert  = "INSERT INTO tms_premise VALUES "
	premise = "(?,?,?,?,?,?,?)"
)

var (
	deletePremises = bulk{"DELETE FROM tms_premise WHERE key IN (", "?", ")"}
	addPremises    = bulk{insert, premise, " ON CONFLICT DO NOTHING"}
	raisePremises  = bulk{insert, premise, ` ON CONFLICT (key, source) DO UPDATE
		SET strength = excluded.strength, line = excluded.line, col = excluded.col, checksum = excluded.checksum, form = excluded.form
		WHERE excluded.strength > tms_premise.strength`}
)

func (w *Writer) storeSlice(ctx context.Context, slice []pending) error {
	retracted, told := net(slice)
	deleted, err := w.run(ctx, deletePremises, retracted)
	if err != nil {
		return err
	}
	w.premises -= deleted
	var r row
	var args []any
	for some := range slices.Chunk(told, w.rows) {
		args = args[:0]
		for _, p := range some {
			e := p.edit()
			r.key, r.form, r.source, r.strength, r.line, r.column = p.key, nil, p.source, int64(e.Strength), int64(e.Line), int64(e.Column)
			if e.Key != "" {
				r.form = p.change.Form(int(p.index))
			}
			args = append(args, p.key, r.source, r.strength, r.line, r.column, r.checksum(), orNull(r.form))
		}
		added, err := w.run(ctx, addPremises, args)
		if w.premises += added; err == nil && added < int64(len(some)) {
			_, err = w.run(ctx, raisePremises, args)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// net returns the keys that a slice retracts, and what it tells after their last
// retraction: of each key and source, the first of the strongest. It reuses the slice.
func net(slice []pending) (retracted []any, told []pending) {
	slices.SortFunc(slice, func(a, b pending) int {
		if order := bytes.Compare(a.key, b.key); order != 0 {
			return order
		}
		return cmp.Compare(a.order, b.order)
	})
	told = slice[:0]
	var key []byte
	start, gone := 0, false // of the key at hand: where it is in told, and whether it is in retracted
	for _, p := range slice {
		if !bytes.Equal(p.key, key) {
			key, start, gone = p.key, len(told), false
		}
		switch i := slices.IndexFunc(told[start:], func(q pending) bool { return q.source == p.source }); {
		case p.edit().Retract:
			if told = told[:start]; !gone {
				retracted, gone = append(retracted, key), true
			}
		case i < 0:
			told = append(told, p)
		case p.edit().Strength > told[start+i].edit().Strength:
			told[start+i] = p
		}
	}
	return retracted, told
}
