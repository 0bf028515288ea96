package input

import (
	"bufio"
	"compress/flate"
	"compress/gzip"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tms/tms/internal/lang/edn"
)

const (
	defaultExpansion = 200      // data compresses 3 to 50 times, and one thing repeated 300 to 1,000
	freeExpansion    = 32 << 20 // so much is harmless, at any ratio
	readSize         = 64 << 10
)

var fileStart = edn.Pos{Line: 1, Column: 1}

// Text returns the UTF-8 text that [Open] would parse, to which positions refer. Bytes that
// are not UTF-8 pass through, for the format to refuse with their position.
func Text(name string, r io.Reader, opts Options) (io.Reader, error) {
	var fallback transform.Transformer = transform.Nop
	if opts.Encoding != "" {
		encoding, err := htmlindex.Get(opts.Encoding)
		if err != nil {
			return nil, fmt.Errorf("%s is not a known encoding; use a name such as windows-1252, shift_jis or utf-16le", edn.Excerpt(opts.Encoding))
		}
		if encoding != unicode.UTF8 {
			fallback = encoding.NewDecoder()
		}
	}
	_, byName := cutGzip(name)
	if _, byFormat := cutGzip(opts.Format); byName || byFormat {
		r = &unzipper{packed: counter{r: r}, ratio: int64(opts.expansion())}
	}
	raw := bufio.NewReaderSize(r, readSize)
	return eager{raw, transform.NewReader(raw, unicode.BOMOverride(fallback))}, nil
}

// eager gives all the text that has arrived. A transform.Reader gives 4 KiB at a
// time, which would end each batch early.
type eager struct {
	raw  *bufio.Reader
	text io.Reader
}

func (e eager) Read(p []byte) (n int, err error) {
	for {
		got, err := e.text.Read(p[n:])
		if n += got; err != nil || n == len(p) || e.raw.Buffered() == 0 {
			return n, err
		}
	}
}

type counter struct {
	r io.Reader
	n int64
}

func (c *counter) Read(p []byte) (int, error) {
	n, err := c.r.Read(p)
	c.n += int64(n)
	return n, err
}

// An unzipper expands gzip data, up to ratio times what it has consumed.
type unzipper struct {
	packed   counter
	expanded counter
	ratio    int64
}

func (u *unzipper) Read(p []byte) (int, error) {
	if u.expanded.r == nil {
		z, err := gzip.NewReader(&u.packed)
		if errors.Is(err, io.EOF) {
			err = io.ErrUnexpectedEOF
		}
		if err != nil {
			return 0, explainGzip(err)
		}
		u.expanded.r = z
	}
	if u.expanded.n > freeExpansion && u.expanded.n/u.packed.n >= u.ratio {
		return 0, edn.ExpansionBound.Errorf(fileStart, "the gzip data expands to more than %d times its size; if that is right, unpack it first, or raise Limits.Expansion", u.ratio)
	}
	n, err := u.expanded.Read(p)
	return n, explainGzip(err)
}

func explainGzip(err error) error {
	var corrupt flate.CorruptInputError
	switch {
	case errors.Is(err, gzip.ErrHeader):
		return edn.Errorf(fileStart, "this is not gzip data, or has other data after it; if it is plain text, take .gz off its name")
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, gzip.ErrChecksum), errors.As(err, &corrupt):
		return edn.Errorf(fileStart, "the gzip data is cut short or damaged; copy or compress the file again")
	}
	return err
}
