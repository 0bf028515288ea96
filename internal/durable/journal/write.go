package journal

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/tms/tms/internal/premise"
)

// ErrInDoubt says that a commit was sent and not confirmed. [Snapshot.Has], asked of the
// next [Writer], tells whether it took effect.
var ErrInDoubt = errors.New("the commit was not confirmed")

// A Writer gathers transactions for one commit, and holds the database's write lock until
// it is closed. Its Head stays that from before its own transactions.
type Writer struct {
	*Snapshot
	marks  []Mark // the head, and then each of its transactions
	update *premise.Update
}

// Write waits for the write lock.
func (j *Journal) Write(ctx context.Context) (*Writer, error) {
	s, err := j.snapshot(ctx, j.Dialect.write, (*Snapshot).readCurrentHead)
	if errors.Is(err, errOtherFormat) { // an old backup has been restored since Create, or a newer release has been here
		if err = j.Create(ctx); err == nil {
			s, err = j.snapshot(ctx, j.Dialect.write, (*Snapshot).readHead)
		}
	}
	if err != nil {
		return nil, err
	}
	return &Writer{Snapshot: s, marks: []Mark{s.Head}}, nil
}

// Begin reads what [Writer.Append] needs.
func (w *Writer) Begin(ctx context.Context) error {
	d, err := w.Directory(ctx)
	w.update = premise.NewUpdate(d, nil)
	return err
}

// Append adds a transaction, which the writer keeps until it is closed, and returns its mark.
// One that is not plain must be the only one, and may be refused with a [*fault.RefusalError].
func (w *Writer) Append(c *premise.Change) (Mark, error) {
	w.marks = append(w.marks, Mark{w.Last().Number + 1, rand.Int64()})
	return w.Last(), w.update.Add(c, w.Last().Number)
}

// Last returns the mark of the latest transaction that was appended.
func (w *Writer) Last() Mark { return w.marks[len(w.marks)-1] }

// Store sends the transactions to the database, where nobody sees them before [Writer.Commit].
// It may refuse one as Append does.
func (w *Writer) Store(ctx context.Context) (r premise.Result, _ error) {
	marks, err := w.Marks(ctx, w.update.Replaced())
	if err != nil {
		return r, err
	}
	payloads := make([]payload, len(w.marks)-1)
	w.update.Begin(ctx, marks, func(transaction int, s *premise.Step) { payloads[transaction].add(s) })
	if err := w.storePremises(ctx); err != nil {
		return r, err
	}
	if r, err = w.update.Finish(); err != nil {
		return r, err
	}
	if err := w.storeSources(ctx, &r); err != nil {
		return r, err
	}
	if err := w.update.CheckRenames(ctx, w.Snapshot); err != nil {
		return r, err
	}
	var history []any
	now := max(w.time, time.Now().UnixMicro())
	for i := range payloads {
		history = historyRows(history, w.marks[i+1], w.marks[i].Stamp, now, r.Differences[i], &payloads[i])
	}
	if err := w.run(ctx, insertHistory, history); err != nil {
		return r, err
	}
	const advance = "UPDATE tms_head SET number = ?, stamp = ?, premises = ?, time = ?, directory = ?, origin = ?"
	return r, w.exec(ctx, advance, w.Last().Number, w.Last().Stamp, w.premises, now, w.directoryStamp, int64(w.origin))
}

func (w *Writer) storeSources(ctx context.Context, r *premise.Result) error {
	if len(r.Edited) > 0 {
		w.directoryStamp = rand.Int64()
		*w.Cache = Cache{w.directoryStamp, w.update.Directory()} // no head has this stamp unless the commit succeeds
	}
	if err := w.storeOrigins(ctx, r.Edited); err != nil {
		return err
	}
	former := w.origin
	edited := slices.ContainsFunc(r.Edited, func(o premise.Origin) bool { return o.ID == former })
	if _, touched := r.Touched[former]; former != 0 && !touched && !edited {
		r.Touched[former] = w.Head.Number
	}
	w.origin = 0
	for id, latest := range r.Touched {
		if latest == w.Last().Number && w.origin == 0 {
			w.origin = id
			continue
		}
		if err := w.exec(ctx, "UPDATE tms_source SET latest = ? WHERE id = ?", latest, int64(id)); err != nil {
			return err
		}
	}
	for _, id := range r.Unmarked {
		if err := w.exec(ctx, "DELETE FROM tms_mark WHERE origin = ?", int64(id)); err != nil {
			return err
		}
	}
	return w.storeMarks(ctx, r.Marked)
}

// Commit makes what is stored durable. Its only error is [ErrInDoubt].
func (w *Writer) Commit() error {
	if err := w.commit(context.Background()); err != nil {
		return fmt.Errorf("%w: %w", ErrInDoubt, err)
	}
	return nil
}
