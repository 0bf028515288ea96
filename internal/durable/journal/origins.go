package journal

import (
	"context"
	"strings"

	"github.com/tms/tms/internal/premise"
)

// A Cache spares a series of snapshots from each reading the same directory. It is for one goroutine at a time.
type Cache struct {
	stamp     int64
	directory *premise.Directory
}

// Directory returns every origin.
func (s *Snapshot) Directory(ctx context.Context) (*premise.Directory, error) {
	if s.Cache == nil || s.format < Format {
		s.Cache = new(Cache)
	}
	if s.Cache.directory == nil || s.Cache.stamp != s.directoryStamp {
		origins, err := s.origins(ctx)
		if err != nil {
			return nil, err
		}
		*s.Cache = Cache{s.directoryStamp, premise.NewDirectory(origins...)}
	}
	return s.Cache.directory, nil
}

func (s *Snapshot) origins(ctx context.Context) (all []premise.Origin, _ error) {
	if s.format == 1 {
		return s.originsOfFormat1(ctx)
	}
	var o premise.Origin
	into := []any{&o.ID, &o.Label, &o.Path, &o.Resolved, &o.Source, &o.Predicate, &o.Header, &o.State, &o.Latest}
	err := s.each(ctx, "SELECT id, name, path, resolved, source, predicate, header, state, latest FROM tms_source ORDER BY id", nil, into, func() error {
		if o.ID == s.origin {
			o.Latest = s.Head.Number
		}
		o.Header, o.Evidence, _ = strings.Cut(o.Header, "\n")
		o.Predicate, o.Context, _ = strings.Cut(o.Predicate, "\n")
		all = append(all, o)
		return nil
	})
	return all, err
}

func (s *session) storeOrigins(ctx context.Context, origins []premise.Origin) error {
	var tuples []any
	for _, o := range origins {
		if o.Evidence != "" { // it is the column's second line
			o.Header += "\n" + o.Evidence
		}
		if o.Context != "" { // likewise
			o.Predicate += "\n" + o.Context
		}
		tuples = append(tuples, int64(o.ID), []byte(o.Label), []byte(o.Path), []byte(o.Resolved),
			[]byte(o.Source), []byte(o.Predicate), []byte(o.Header), int64(o.State), o.Latest)
	}
	return s.run(ctx, bulk{"INSERT INTO tms_source VALUES ", "(?,?,?,?,?,?,?,?,?)", ` ON CONFLICT (id) DO UPDATE SET
		name = excluded.name, path = excluded.path, resolved = excluded.resolved, source = excluded.source,
		predicate = excluded.predicate, header = excluded.header, state = excluded.state, latest = excluded.latest`}, tuples)
}

// Marks returns the marks of some origins.
func (s *Snapshot) Marks(ctx context.Context, origins []premise.OriginID) (all []premise.Mark, _ error) {
	if s.format == 1 {
		return s.findMarks(ctx)
	}
	for _, id := range origins {
		var digest []byte
		var strength uint8
		err := s.each(ctx, "SELECT digest, strength FROM tms_mark WHERE origin = ?", []any{int64(id)}, []any{&digest, &strength}, func() error {
			if len(digest) != len(premise.Digest{}) {
				return Damagedf("a digest has %d bytes", len(digest))
			}
			all = append(all, premise.Mark{Origin: id, Digest: premise.Digest(digest), Strength: strength})
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}

func (s *session) storeMarks(ctx context.Context, marks []premise.Mark) error {
	premise.SortMarks(marks) // as the index has them
	tuples := make([]any, 0, 3*len(marks))
	for i := range marks {
		tuples = append(tuples, int64(marks[i].Origin), marks[i].Digest[:], int64(marks[i].Strength))
	}
	return s.run(ctx, bulk{"INSERT INTO tms_mark VALUES ", "(?,?,?)", " ON CONFLICT DO NOTHING"}, tuples)
}
