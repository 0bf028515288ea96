package render

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"strings"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/lang/edn"
)

// Dump writes the lines of [tms.View.Dump], as they are or as one line of JSON or EDN.
// Unless settle is 0, it heads them.
func Dump(ctx context.Context, w *bufio.Writer, f Format, v tms.View, settle int) error {
	heading, opening := "settle %d\n", ""
	switch f {
	case JSON:
		heading, opening = `"settle":%d,`, `"lines":[`
	case EDN:
		heading, opening = ":settle %d ", ":lines ["
	}
	if opening != "" {
		w.WriteByte('{')
	}
	if settle > 0 {
		fmt.Fprintf(w, heading, settle)
	}
	if opening == "" {
		return v.Dump(ctx, w)
	}
	w.WriteString(opening)
	if err := v.Dump(ctx, &dumpRecords{w: w, format: f}); err != nil {
		return err
	}
	_, err := w.WriteString("]}\n")
	return err
}

// dumpRecords turns each line that is written to it into an element of a list.
type dumpRecords struct {
	w       *bufio.Writer
	format  Format
	partial []byte // of the line that has yet to end
	record  []byte // the latest
}

func (d *dumpRecords) Write(p []byte) (int, error) {
	for piece := range bytes.Lines(p) {
		d.partial = append(d.partial, piece...)
		if line, whole := bytes.CutSuffix(d.partial, []byte{'\n'}); whole {
			d.record, d.partial = d.appendRecord(d.record[:0], string(line), d.record == nil), d.partial[:0]
			if _, err := d.w.Write(d.record); err != nil {
				return 0, err
			}
		}
	}
	return len(p), nil
}

func (d *dumpRecords) appendRecord(dst []byte, line string, first bool) []byte {
	kind, sentences, _ := strings.Cut(line, " ")
	class := ""
	if kind == "in" {
		class, sentences, _ = strings.Cut(sentences, " ")
	}
	opening, separator, classKey, appendWord := `{"kind":`, ",", `,"class":`, edn.AppendString
	if d.format == EDN {
		opening, separator, classKey = "{:kind ", " ", " :class "
		appendWord = func(dst []byte, word string) []byte { return append(append(dst, ':'), word...) }
	}
	if !first {
		dst = append(dst, separator...)
	}
	dst = appendWord(append(dst, opening...), kind)
	if class == "default" || class == "monotonic" {
		dst = appendWord(append(dst, classKey...), class)
	} else if class != "" {
		dst = append(append(dst, classKey...), class...)
	}
	if d.format == EDN {
		return append(append(append(dst, " :sentences ["...), sentences...), "]}"...)
	}
	dst = append(dst, `,"sentences":[`...)
	if class != "" { // one sentence, as on most lines, needs no parsing
		return append(edn.AppendString(dst, sentences), "]}"...)
	}
	for i, form := range printedForms(sentences) {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = edn.AppendString(dst, string(edn.Append(nil, &form)))
	}
	return append(dst, "]}"...)
}
