package prompt

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/peterh/liner"

	"github.com/tms/tms/internal/lang/edn"
)

const (
	continuation = "...> "
	maxEntry     = 64 << 20 // bytes
)

var errTooLong = fmt.Errorf("an entry is longer than %d MiB; check its brackets, or put it in a file and load that", maxEntry>>20)

// A Reader reads entries. It is for one goroutine.
type Reader struct {
	Context string // that the prompt names, if any

	readLine func(prompt string) (string, error)
	prompts  io.Writer    // for prompts that readLine does not show
	editor   *liner.State // nil unless lines are edited
	history  *History

	scanner scanner
	lines   int
	pending chan lineRead // of a call of readLine that has not returned, which nothing can interrupt
}

type lineRead struct {
	text string
	err  error
}

// NewReader returns a reader of plain lines of UTF-8, which writes its prompts to prompts.
func NewReader(in io.Reader, prompts io.Writer) *Reader {
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, maxEntry)
	return &Reader{prompts: prompts, readLine: func(string) (string, error) {
		if lines.Scan() {
			return lines.Text(), nil
		} else if errors.Is(lines.Err(), bufio.ErrTooLong) {
			return "", errTooLong
		}
		return "", cmp.Or(lines.Err(), io.EOF)
	}}
}

// NewEditor returns a reader with line editing, of the terminal that is both standard input
// and standard output. It keeps the terminal until [Reader.Close]. The history may be nil.
func NewEditor(words Vocabulary, history *History) *Reader {
	r := &Reader{prompts: io.Discard, editor: liner.NewLiner(), history: history}
	r.readLine = r.editor.Prompt
	r.editor.SetCtrlCAborts(true)
	r.editor.SetMultiLineMode(true)
	r.editor.SetTabCompletionStyle(liner.TabPrints)
	r.editor.SetWordCompleter(func(line string, cursor int) (string, []string, string) {
		runes := []rune(line)
		head, choices := words.complete(string(r.scanner.text), string(runes[:cursor]))
		return head, choices, string(runes[cursor:])
	})
	if history != nil {
		for _, line := range history.earlier {
			r.editor.AppendHistory(line)
		}
	}
	return r
}

// Close gives the terminal back as it was.
func (r *Reader) Close() {
	if r.editor != nil {
		_ = r.editor.Close() // it has no error to return
	}
}

// Next returns the next entry, or io.EOF. One that the end of the input cuts short is
// returned as it is. Ctrl-C in the editor, or the end of ctx, drops what has been typed.
func (r *Reader) Next(ctx context.Context) (Entry, error) {
	for {
		switch text, err := r.line(ctx); {
		case errors.Is(err, liner.ErrPromptAborted), errors.Is(err, liner.ErrInternal): // the second is Ctrl-D in a search
			r.scanner = scanner{}
		case errors.Is(err, io.EOF) && r.scanner.open():
			return r.take(), nil
		case err != nil:
			if r.editor == nil { // the editor's line is still being read, and only the end of a session gives up on it
				r.scanner = scanner{}
			}
			return Entry{}, err
		case len(r.scanner.text)+len(text) > maxEntry:
			return Entry{}, errTooLong
		default:
			r.lines++
			r.scanner.feed(text)
			if len(r.scanner.args) == 0 {
				r.scanner = scanner{}
			} else if !r.scanner.open() {
				return r.take(), nil
			}
		}
	}
}

func (r *Reader) line(ctx context.Context) (string, error) {
	shown := strings.TrimSpace("tms "+edn.Printable(r.Context)) + "> "
	if r.scanner.open() {
		shown = continuation
	}
	fmt.Fprint(r.prompts, shown)
	if r.pending == nil {
		read := make(chan lineRead, 1)
		r.pending = read
		go func() {
			text, err := r.readLine(shown)
			read <- lineRead{text, err}
		}()
	}
	select {
	case line := <-r.pending:
		r.pending = nil
		return line.text, line.err
	case <-ctx.Done():
		return "", context.Cause(ctx)
	}
}

func (r *Reader) take() Entry {
	e := r.scanner.entry(r.lines)
	if line := strings.TrimSpace(string(r.scanner.oneLine)); r.editor != nil {
		r.editor.AppendHistory(line)
		r.history.add(line)
	}
	r.scanner = scanner{}
	return e
}
