package journal

import (
	"context"
	"errors"
	"io/fs"
	"os"
)

// ErrReplaced says that what is written would go to a file that is no longer the database.
var ErrReplaced = errors.New("the database's files were deleted or replaced while it was open, so nothing more is stored; open it again")

// GuardFile has transactions fail once the database's file, if it has one, is no longer the
// one that it is now. SQLite would go on committing to it. A guard that is set already stays.
func (j *Journal) GuardFile(ctx context.Context) error {
	if j.Dialect.file == "" || j.Dialect.guard != nil {
		return nil
	}
	s, err := j.connect(ctx, j.Dialect.read)
	if err != nil {
		return err
	}
	defer s.Close()
	var path string
	if err := s.row(ctx, s.file, nil, &path); err != nil || path == "" {
		return err
	}
	opened, err := os.Stat(path)
	if err != nil {
		return nil // the driver has a file system of its own
	}
	j.Dialect = j.Dialect.Guarded(func() error {
		now, err := os.Stat(path)
		if errors.Is(err, fs.ErrNotExist) || err == nil && !os.SameFile(now, opened) {
			return ErrReplaced
		}
		return err
	})
	return nil
}
