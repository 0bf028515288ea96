package journal

// Format version 1 has the same blocks of premises. It lacks tms_mark and tms_history, the
// key of tms_head, and the columns of tms_source after resolved. A reader takes it as it is,
// and the first writer migrates it, in one transaction of the database.
//
// Its table tms_transaction has the edits of the latest transactions, unless they are large:
//
//	payload = edit… crc32
//	edit    = flags strength line column [name] key form
//
// The name of the source is there when it differs from that of the edit before.

import (
	"bytes"
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"

	"github.com/tms/tms/internal/premise"
)

func (s *session) migrate(ctx context.Context) error {
	if err := s.execLong(ctx, s.exclude); err != nil {
		return err
	}
	old := &Snapshot{session: s}
	if err := old.readHead(ctx); err != nil {
		return err
	}
	if err := s.execLong(ctx, s.claim); err != nil || old.format == Format {
		return err
	}
	d, err := old.Directory(ctx)
	if err != nil {
		return err
	}
	origins, err := old.findTables(ctx, d)
	if err != nil {
		return err
	}
	marks, err := old.findMarks(ctx)
	if err != nil {
		return err
	}
	statements := s.rekey + fmt.Sprintf(historyTables, s.bytes) + s.grant + "DROP TABLE tms_transaction;"
	text, number := s.bytes+" NOT NULL DEFAULT ''", " NOT NULL DEFAULT 0"
	for _, column := range []string{"source " + text, "predicate " + text, "header " + text, "state INTEGER" + number, "latest BIGINT" + number} {
		statements += "ALTER TABLE tms_source ADD COLUMN " + column + ";"
	}
	if err := s.execLong(ctx, statements); err != nil {
		return fmt.Errorf("cannot migrate the knowledge base from format version 1, and it is left as it is: %w", err)
	}
	if err := s.storeOrigins(ctx, origins); err != nil {
		return err
	}
	if err := s.storeMarks(ctx, marks); err != nil {
		return err
	}
	return s.startHistory(ctx, old.Head)
}

// originsOfFormat1 tells files of one name apart by their paths.
func (s *Snapshot) originsOfFormat1(ctx context.Context) (all []premise.Origin, _ error) {
	var row premise.Origin
	named := map[string]int{}
	err := s.each(ctx, "SELECT id, name, path, resolved FROM tms_source ORDER BY id", nil, []any{&row.ID, &row.Label, &row.Path, &row.Resolved}, func() error {
		all = append(all, row)
		named[row.Label]++
		return nil
	})
	for i := range all {
		o := &all[i]
		if o.Source, o.Latest = o.Label, s.Head.Number; o.Path == "" {
			continue
		}
		if o.State = premise.Loaded; named[o.Label] > 1 {
			o.Source, o.Label = o.Path, o.Path
		}
	}
	return all, err
}

// findTables returns the origins, with a predicate for each that has only facts of that one, as a table has.
func (s *Snapshot) findTables(ctx context.Context, d *premise.Directory) ([]premise.Origin, error) {
	predicates := map[premise.OriginID][]byte{}
	err := s.scan(ctx, d, func(_ []byte, tellings []premise.Telling) error {
		for i := range tellings {
			t := &tellings[i]
			predicate, _, _ := bytes.Cut(bytes.TrimPrefix(t.Text(), []byte("(")), []byte(" "))
			if other, seen := predicates[t.Origin]; !seen {
				predicates[t.Origin] = bytes.Clone(predicate)
			} else if !bytes.Equal(other, predicate) {
				predicates[t.Origin] = nil
			}
		}
		return nil
	})
	origins := slices.Clone(d.All())
	for i := range origins {
		if o := &origins[i]; o.State == premise.Loaded && !strings.HasSuffix(o.Path, ".edn") {
			o.Predicate = string(predicates[o.ID])
		}
	}
	return origins, err
}

// The flags of an edit of format 1.
const (
	retracts = 1 << iota
	named
)

// findMarks returns the tellings of files that tms_transaction shows another source to have
// retracted. It has a reload as the retraction, under the file's own name, of all that the
// file told, so a file's own retractions cannot be told from that, and get no marks.
// It does not tell files of one name apart either, so they all get the marks of any.
func (s *Snapshot) findMarks(ctx context.Context) (all []premise.Mark, _ error) {
	loaded := map[string]premise.OriginID{} // the first file of each name, which stands for them all
	namesakes := map[premise.OriginID][]premise.OriginID{}
	var file premise.Origin
	err := s.each(ctx, "SELECT id, name FROM tms_source WHERE length(path) > 0 ORDER BY id", nil, []any{&file.ID, &file.Label}, func() error {
		first := cmp.Or(loaded[file.Label], file.ID)
		loaded[file.Label], namesakes[first] = first, append(namesakes[first], file.ID)
		return nil
	})
	if err != nil {
		return nil, err
	}
	told := map[premise.Digest][]premise.Mark{} // each telling, as the mark that it would leave
	marks := map[premise.Mark]bool{}
	var payload sql.RawBytes
	err = s.each(ctx, "SELECT payload FROM tms_transaction ORDER BY number", nil, []any{&payload}, func() error {
		var origin premise.OriginID
		for edits, _ := unseal(nil, payload); len(edits.rest) > 0; {
			flags, strength, _, _ := edits.byte(), edits.byte(), edits.number(), edits.number()
			if flags&named != 0 {
				origin = loaded[string(edits.text())]
			}
			key, form := edits.text(), edits.text()
			if len(key) == 0 {
				key = form
			}
			m := premise.Mark{Origin: origin, Digest: premise.DigestOf(key), Strength: strength}
			if flags&retracts != 0 {
				for _, t := range told[m.Digest] {
					if t.Origin != origin {
						marks[t] = true
					}
				}
				delete(told, m.Digest)
			} else if origin != 0 {
				told[m.Digest] = append(told[m.Digest], m)
				delete(marks, m)
			}
		}
		return nil
	})
	for m := range marks {
		for _, m.Origin = range namesakes[m.Origin] {
			all = append(all, m)
		}
	}
	return all, err
}
