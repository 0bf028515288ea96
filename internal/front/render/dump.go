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
	named := class == "default" || class == "monotonic"
	if d.format == EDN {
		if !first {
			dst = append(dst, ' ')
		}
		dst = append(append(dst, "{:kind :"...), kind...)
		if named {
			dst = append(append(dst, " :class :"...), class...)
		} else if class != "" {
			dst = append(append(dst, " :class "...), class...)
		}
		return append(append(append(dst, " :sentences ["...), sentences...), "]}"...)
	}
	if !first {
		dst = append(dst, ',')
	}
	dst = appendJSONString(append(dst, `{"kind":`...), kind)
	if named {
		dst = appendJSONString(append(dst, `,"class":`...), class)
	} else if class != "" {
		dst = append(append(dst, `,"class":`...), class...)
	}
	dst = append(dst, `,"sentences":[`...)
	if class != "" { // one sentence, as on most lines, needs no parsing
		return append(appendJSONString(dst, sentences), "]}"...)
	}
	for i, form := range printedForms(sentences) {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = appendJSONString(dst, string(edn.Append(nil, &form)))
	}
	return append(dst, "]}"...)
}
