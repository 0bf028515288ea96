package prompt

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/peterh/liner"

	"github.com/tms/tms/internal/lang/edn"
)

// maxRemembered is the most bytes of an entry that outlasts its session.
const maxRemembered = 16 << 10

// A History is a file of entries, one on each line, that only its owner can read. Each is
// appended as it is made, so sessions can run side by side and a crash loses none.
type History struct {
	path    string
	earlier []string
	last    string
}

// OpenHistory reads the history at path, creates it if need be, and trims it if it has grown long.
func OpenHistory(path string) (*History, error) {
	h := &History{path: path}
	if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), h.write(os.O_APPEND, ""), os.Chmod(path, 0o600)); err != nil {
		return nil, err
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	// The editor would write control characters to the terminal as they are.
	lines := slices.DeleteFunc(strings.Split(string(content), "\n"), func(line string) bool { return line == "" || edn.Printable(line) != line })
	h.earlier = lines[max(0, len(lines)-liner.HistoryLimit):]
	if len(lines) > 2*liner.HistoryLimit {
		err = h.write(os.O_TRUNC, strings.Join(h.earlier, "\n")+"\n")
	}
	return h, err
}

func (h *History) add(line string) {
	if h != nil && line != h.last && len(line) <= maxRemembered {
		h.last, _ = line, h.write(os.O_APPEND, line+"\n") // a full disk should not end a session
	}
}

func (h *History) write(mode int, text string) error {
	f, err := os.OpenFile(h.path, os.O_WRONLY|os.O_CREATE|mode, 0o600)
	if err != nil {
		return err
	}
	_, err = f.WriteString(text)
	return cmp.Or(err, f.Close())
}
