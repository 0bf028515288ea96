package input

import (
	"bytes"
	"context"
	"io"
	"io/fs"
	"strings"
)

// An Opener returns a reader, and what closes it if that is for its user to do.
type Opener func() (io.Reader, io.Closer, error)

// An Interruptible is a reader whose every wait ends with a context, and then returns its
// cause. A call that is blocked lingers on another goroutine, and its result is dropped.
type Interruptible struct {
	ctx    context.Context
	r      io.Reader
	closer io.Closer
	prompt bool   // r never waits for anyone
	buffer []byte // what a read that may be abandoned writes to
	count  int
}

// OpenInterruptible calls open, which may block too, as it does on a named pipe.
func OpenInterruptible(ctx context.Context, open Opener) (*Interruptible, error) {
	in := &Interruptible{ctx: ctx}
	err := await(ctx, func() (err error) {
		if in.r, in.closer, err = open(); err != nil {
			in.closer = nil
			return err
		}
		switch r := in.r.(type) {
		case *strings.Reader, *bytes.Reader, *bytes.Buffer:
			in.prompt = true
		case fs.File:
			info, err := r.Stat()
			in.prompt = err == nil && info.Mode().IsRegular()
		}
		return nil
	}, in.Release)
	if err != nil {
		return nil, err
	}
	return in, nil
}

// Count returns how many bytes have been read.
func (in *Interruptible) Count() int { return in.count }

func (in *Interruptible) Read(p []byte) (got int, _ error) {
	defer func() { in.count += got }()
	if in.ctx.Err() != nil {
		return 0, context.Cause(in.ctx)
	}
	if in.prompt {
		return in.r.Read(p)
	}
	if in.buffer == nil {
		in.buffer = make([]byte, 64<<10)
	}
	var n int
	var readErr error
	buffer := in.buffer[:min(len(p), len(in.buffer))]
	if err := await(in.ctx, func() error { n, readErr = in.r.Read(buffer); return nil }, func() {}); err != nil {
		return 0, err
	}
	return copy(p, buffer[:n]), readErr
}

// Release closes what was opened.
func (in *Interruptible) Release() {
	if in.closer != nil {
		_ = in.closer.Close() // nothing was written
	}
}

// await calls f on another goroutine, and waits for it or for the end of ctx. If ctx
// ends first, abandon is called once f has returned. A panic of f goes on in the caller.
func await(ctx context.Context, f func() error, abandon func()) error {
	var err error
	done := make(chan any) // what f panicked with
	go func() {
		defer func() {
			select {
			case done <- recover():
			case <-ctx.Done():
				abandon()
			}
		}()
		err = f()
	}()
	select {
	case cause := <-done:
		if cause != nil {
			panic(cause)
		}
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
