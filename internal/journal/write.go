package journal

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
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

// A Writer gathers transactions for one commit, and holds the database's write lock until
// it is closed. Its Head stays that from before its own transactions.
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
	sources, err := w.sources(ctx)
	if err != nil {
		return nil, err
	}
	var ids []any
	going := map[int64]bool{}
	for id, i := range sources.index {
		if sources.all[i].among(replaced) {
			ids, going[id] = append(ids, id), true
		}
	}
	if len(ids) == 0 {
		return nil, nil
	}
	var r rewrite
	goes := func(e entry) bool { return going[e.source] }
	gone, kept := &Change{Sources: sources.all}, &Change{Sources: sources.all}
	err = w.scan(ctx, sources, func(low []byte, entries []entry) error {
		if !slices.ContainsFunc(entries, goes) {
			return nil
		}
		r.begin(low)
		for len(entries) > 0 {
			told := withFirstKey(entries)
			first := slices.IndexFunc(told, goes)
			if first >= 0 {
				sources.addTo(gone, &told[first], true)
			}
			for i := range told {
				if goes(told[i]) {
					w.premises--
				} else if r.add(&told[i]); first >= 0 {
					sources.addTo(kept, &told[i], false)
				}
			}
			entries = entries[len(told):]
		}
		r.end()
		return nil
	})
	if err != nil {
		return nil, err
	}
	if err := w.apply(ctx, &r); err != nil {
		return nil, err
	}
	w.withdrawn = []*Change{gone, kept}
	return w.withdrawn, w.run(ctx, bulk{"DELETE FROM tms_source WHERE id IN (", "?", ")"}, ids)
}

func withFirstKey(entries []entry) []entry {
	if n := slices.IndexFunc(entries, func(e entry) bool { return !bytes.Equal(e.key, entries[0].key) }); n >= 0 {
		return entries[:n]
	}
	return entries
}

// Append adds a transaction, which the writer keeps until it is closed, and returns its mark.
func (w *Writer) Append(c *Change) Mark {
	next, payload := Mark{w.last.Number + 1, rand.Int64()}, encode(append(w.withdrawn, c))
	w.written += int64(len(payload))
	w.history = append(w.history, next.Number, next.Stamp, w.last.Stamp, w.written, orNull(payload))
	w.last, w.changes, w.withdrawn = next, append(w.changes, c), nil
	return next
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
	if err := w.run(ctx, bulk{"INSERT INTO tms_transaction VALUES ", "(?,?,?,?,?)", ""}, w.history); err != nil {
		return err
	}
	if err := w.trim(ctx); err != nil {
		return err
	}
	const advance = "UPDATE tms_head SET number = ?, stamp = ?, premises = ?, logged = ?"
	return w.exec(ctx, advance, w.last.Number, w.last.Stamp, w.premises, w.written)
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
	return w.exec(ctx, "DELETE FROM tms_transaction WHERE number <= ? OR logged < ?", w.last.Number-keptTransactions, w.written-keptBytes)
}
