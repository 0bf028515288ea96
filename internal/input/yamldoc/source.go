package yamldoc

import (
	"bufio"
	"errors"
	"io"

	"github.com/tms/tms/internal/lang/edn"
)

// A source is the text that the library reads. It keeps what the library's errors leave out: the
// reader's own error, and the line of a byte that is not allowed, which is always in the latest read.
type source struct {
	text *bufio.Reader
	err  error

	size   int64      // of all that has been read
	latest []byte     // the end of that
	start  edn.Cursor // of latest
}

// The library refuses the directive of the version whose syntax it reads, and takes the other.
const directive, takenDirective = "%YAML 1.2", "%YAML 1.1"

func (s *source) Read(p []byte) (n int, err error) {
	if s.size == 0 {
		start, err := s.text.Peek(len(directive))
		if err != nil && !errors.Is(err, io.EOF) {
			s.err = err
			return 0, err
		}
		if string(start) == directive {
			copy(start, takenDirective)
		}
	}
	if n, err = s.text.Read(p); err != nil && !errors.Is(err, io.EOF) {
		s.err = err
	}
	if n > 0 {
		s.start.Skip(s.latest)
		s.size, s.latest = s.size+int64(n), append(s.latest[:0], p[:n]...)
	}
	return n, err
}

// position returns that of the byte at an offset.
func (s *source) position(offset int) edn.Pos {
	within := int64(offset) - (s.size - int64(len(s.latest)))
	at := s.start
	at.Skip(s.latest[:min(max(within, 0), int64(len(s.latest)))])
	return position(at.Lines+1, at.Columns+1)
}
