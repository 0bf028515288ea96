package files

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// Occupied reports whether writing to path would replace something.
func Occupied(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Size() > 0
}

// Holds reports whether the file at path can be read, and is of the sort that is looks for.
func Holds(path string, is func(io.Reader) bool) bool {
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	return is(f)
}

// WritePrivate is [Write] for text that only the user may read, in a directory that it makes if need be.
func WritePrivate(path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return Write(path, 0o600, func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	})
}

// Write puts what write gives at path, and leaves a regular file either whole or as it was.
// A new file gets mode, and an old one keeps what mode allows of its own.
func Write(path string, mode os.FileMode, write func(io.Writer) error) error {
	old, err := os.Stat(path)
	if err == nil && !old.Mode().IsRegular() {
		f, err := os.Create(path)
		if err != nil {
			return err
		}
		return cmp.Or(write(f), f.Close())
	}
	if err == nil {
		mode &= old.Mode().Perm()
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return err
		}
	}
	f, err := os.OpenFile(filepath.Join(filepath.Dir(path), ".tms-"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err)) // without the temporary name
	}
	defer os.Remove(f.Name())
	if err := cmp.Or(write(f), f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), path)
}
