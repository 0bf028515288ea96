package journal

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/tms/tms/internal/premise"
)

// A Snapshot is the knowledge base as of one transaction. It is for one goroutine at a
// time, which must close it.
type Snapshot struct {
	*session
	Head Mark

	// The directory comes from Cache if it can, in which case [premise.Origin.Latest] may be out of date.
	Cache *Cache

	format         int64
	premises       int64 // tellings in all blocks
	time           int64 // of the head
	directoryStamp int64
	origin         premise.OriginID // whose latest transaction is the head
	past           []premise.Step   // in order of key; see [Snapshot.Rewind]
}

// Read returns the latest snapshot. It holds up no writer.
func (j *Journal) Read(ctx context.Context) (*Snapshot, error) {
	ctx, cancel := j.Dialect.briefly(ctx)
	defer cancel()
	return j.snapshot(ctx, j.Dialect.read, (*Snapshot).readHead)
}

func (j *Journal) snapshot(ctx context.Context, begin string, readHead func(*Snapshot, context.Context) error) (*Snapshot, error) {
	session, err := j.connect(ctx, begin)
	if err != nil {
		return nil, err
	}
	s := &Snapshot{session: session}
	if err := readHead(s, ctx); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// readFormat reads the one column that every format has.
func (s *session) readFormat(ctx context.Context) (format int64, _ error) {
	switch err := s.row(ctx, "SELECT format FROM tms_head", nil, &format); {
	case errors.Is(err, sql.ErrNoRows):
		return 0, Damagedf("tms_head is empty")
	case err != nil:
		return 0, err
	case format > Format:
		return 0, fmt.Errorf("the knowledge base has format version %d, and is left as it is; this tms reads version %d, so use a newer one", format, Format)
	case format < 1:
		return 0, Damagedf("its format version is %d", format)
	}
	return format, nil
}

func (s *Snapshot) readHead(ctx context.Context) (err error) {
	if s.format, err = s.readFormat(ctx); err != nil {
		return err
	}
	if s.format == 1 {
		return s.row(ctx, "SELECT number, stamp, premises FROM tms_head", nil, &s.Head.Number, &s.Head.Stamp, &s.premises)
	}
	return s.readCurrentHead(ctx)
}

var errOtherFormat = errors.New("the format of the knowledge base has changed")

// readCurrentHead spares a statement, where the format is most likely this one.
func (s *Snapshot) readCurrentHead(ctx context.Context) error {
	err := s.row(ctx, "SELECT format, number, stamp, premises, time, directory, origin FROM tms_head", nil,
		&s.format, &s.Head.Number, &s.Head.Stamp, &s.premises, &s.time, &s.directoryStamp, &s.origin)
	if err == nil && s.format != Format || errors.Is(err, sql.ErrNoRows) || says(err, "column") {
		return errors.Join(errOtherFormat, err)
	}
	return err
}

// scan visits every block in order. What visit gets is valid only during the call, and only
// a result of nil says that it was all there.
func (s *Snapshot) scan(ctx context.Context, d *premise.Directory, visit func(low []byte, tellings []premise.Telling) error) error {
	var low, block sql.RawBytes
	var tellings []premise.Telling
	count, wanted := int64(0), s.premises
	err := s.each(ctx, "SELECT low, block FROM tms_premises ORDER BY low", nil, []any{&low, &block}, func() (err error) {
		if tellings, err = decodeBlock(tellings, low, block, d); err != nil {
			return err
		}
		count += int64(len(tellings))
		return visit(low, tellings)
	})
	if err == nil && count != wanted {
		return Damagedf("it has %d of %d premises", count, wanted)
	}
	return err
}

// Tellings visits every telling in order of key, those of one premise in one call. They are
// valid only during the call, and only a result of nil says that they were all there.
func (s *Snapshot) Tellings(ctx context.Context, visit func([]premise.Telling) error) error {
	d, err := s.Directory(ctx)
	if err != nil {
		return err
	}
	var stood []premise.Telling
	past := s.past
	err = s.scan(ctx, d, func(_ []byte, tellings []premise.Telling) error {
		if len(past) == 0 {
			return visit(tellings)
		}
		stood, past = rewound(stood[:0], tellings, past)
		return visit(stood)
	})
	for ; err == nil && len(past) > 0; past = past[1:] {
		err = visit(past[0].Before)
	}
	return err
}

// Premises gives visit the edits that tell every premise, a few thousand at a time. It may
// keep them. Only a result of nil says that they were all there.
func (s *Snapshot) Premises(ctx context.Context, visit func(*premise.Change) error) error {
	const edits, bytes = 4096, 1 << 20
	d, err := s.Directory(ctx)
	if err != nil {
		return err
	}
	c := d.NewChange()
	err = s.Tellings(ctx, func(tellings []premise.Telling) error {
		for i := range tellings {
			c.AddTelling(d, premise.Tell, &tellings[i])
		}
		if len(c.Edits) < edits && len(c.Text) < bytes {
			return nil
		}
		full := c
		c = d.NewChange()
		c.Edits, c.Text = make([]premise.Edit, 0, len(full.Edits)+edits/16), make([]byte, 0, len(full.Text)+splitAbove)
		return visit(full)
	})
	if err != nil {
		return err
	}
	return visit(c)
}
