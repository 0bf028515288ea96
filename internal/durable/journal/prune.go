package journal

import (
	"bytes"
	"context"
	"math/rand/v2"

	"github.com/tms/tms/internal/premise"
)

// Prune makes the history start at a transaction, from its start to the head, and commits.
// No row is then left with the text of a premise that has not stood since.
func (w *Writer) Prune(ctx context.Context, start int64) error {
	if err := w.renameBlocks(ctx); err != nil {
		return err
	}
	var empty payload
	empty.close(0)
	for _, s := range []struct {
		statement string
		args      []any
	}{
		{w.owned, nil},
		{"DELETE FROM tms_history WHERE number <= ? AND (number < ? OR part > 0)", []any{start, start}},
		{"UPDATE tms_history SET payload = ? WHERE number = ?", []any{empty.parts[0], start}},
		{"DELETE FROM tms_source WHERE state = ? AND latest <= ?", []any{int64(premise.Retired), start}},
		{"UPDATE tms_head SET directory = ?", []any{rand.Int64()}},
	} {
		if err := w.execLong(ctx, s.statement, s.args...); err != nil {
			return err
		}
	}
	return w.commit(ctx)
}

// renameBlocks gives each block its first key as its low one, which may be that of a premise that has gone.
func (w *Writer) renameBlocks(ctx context.Context) error {
	d, err := w.Directory(ctx)
	if err != nil {
		return err
	}
	var r rewrite
	err = w.scan(ctx, d, func(low []byte, tellings []premise.Telling) error {
		if string(low) != firstLow && len(tellings) > 0 && !bytes.Equal(low, tellings[0].Key) {
			r.deleted = append(r.deleted, bytes.Clone(low))
			r.begin(tellings[0].Key)
			for i := range tellings {
				r.add(&tellings[i])
			}
			r.end()
		}
		return nil
	})
	if err != nil {
		return err
	}
	return w.apply(ctx, &r)
}

// Compact has the database rewrite its files without what has been deleted. It waits for
// readers and writers for as long as ctx allows.
func (j *Journal) Compact(ctx context.Context) error {
	s, err := j.connect(ctx, j.Dialect.idle)
	if err != nil {
		return err
	}
	defer s.Close()
	s.open = false
	for err = s.execLong(ctx, s.compact); says(err, s.busy); {
		err = s.execLong(ctx, s.compact)
	}
	for busy, frames := 1, 0; err == nil && s.checkpoint != "" && busy != 0; {
		err = s.row(ctx, s.checkpoint, nil, &busy, &frames, &frames)
	}
	return err
}
