package main

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// checkOutputs refuses, before any work, files that cannot be written or that are also inputs.
func (c *call) checkOutputs(paths ...string) error {
	for _, path := range paths {
		if path != "" && !exists(filepath.Dir(path)) {
			return usagef("cannot write %s, as its directory does not exist", path)
		}
		output, err := os.Stat(path)
		if err != nil || !output.Mode().IsRegular() {
			continue
		}
		for _, f := range append([]file{{path: c.db}}, c.files...) {
			if in, err := os.Stat(f.path); err == nil && os.SameFile(in, output) {
				return usagef("%s is an input, and would be overwritten; name another file to write", path)
			}
		}
	}
	return nil
}

// writeFile creates the file at path, with what write gives.
func writeFile(path string, write func(io.Writer) error) error {
	f, err := os.Create(path)
	if err != nil {
		return err
	}
	return cmp.Or(write(f), f.Close())
}

// The most that a file which tms writes allows, before the umask.
const (
	sharedMode  os.FileMode = 0o666
	privateMode os.FileMode = 0o600
)

// outputMode keeps what is written from a database to its owner, as the database itself is.
func (c *call) outputMode() os.FileMode {
	if c.hasDatabase() {
		return privateMode
	}
	return sharedMode
}

// writeWhole is writeFile that leaves a regular file either whole or as it was. A new file
// gets mode, and an old one keeps what mode allows of its own.
func writeWhole(path string, mode os.FileMode, write func(io.Writer) error) error {
	old, err := os.Stat(path)
	if err == nil && !old.Mode().IsRegular() {
		return writeFile(path, write)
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
