package render

import (
	"bufio"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/input"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/seq"
)

// Matches are the answers of a query, to be written in their order.
type Matches struct {
	Answers *tms.Answers
	Firm    bool                // leave out the contested and the doubtful
	Mark    func(string) string // if not nil, dresses the mark of a match in text
}

// A Count is how many matches a query gives, how many of those are not firm, and how many others failed.
type Count struct {
	Count   int `json:"count"`
	InDoubt int `json:"in_doubt"`
	Failed  int `json:"failed"`
}

// CountOf returns the count of all the matches in t, or of the firm ones.
func CountOf(t tms.Tally, firm bool) Count {
	if firm {
		return Count{Count: t.Count - t.InDoubt, Failed: t.Failed}
	}
	return Count{t.Count, t.InDoubt, t.Failed}
}

// Write streams the matches to w, in any format, until ctx ends.
func (m Matches) Write(ctx context.Context, w *bufio.Writer, f Format) error {
	names := m.Answers.Vars()
	appendMatch, separator, closing := m.appendText, "", ""
	n := CountOf(m.Answers.Tally, m.Firm)
	switch f {
	case CSV, TSV:
		appendMatch = m.startTable(w, f)
	case JSON:
		fmt.Fprintf(w, `{"count":%d,"in_doubt":%d,"failed":%d,"matches":[`, n.Count, n.InDoubt, n.Failed)
		appendMatch, separator, closing = appendJSONMatch, ",", "]}\n"
	case EDN:
		fmt.Fprintf(w, "{:count %d :in_doubt %d :failed %d :matches [", n.Count, n.InDoubt, n.Failed)
		appendMatch, separator, closing = appendEDNMatch, " ", "]}\n"
	}
	var line []byte
	for status, answer := range m.Answers.Marked() {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		} else if m.Firm && status != tms.Believed {
			continue
		}
		if line != nil {
			line = append(line[:0], separator...)
		}
		line = appendMatch(line, names, status, answer)
		if _, err := w.Write(line); err != nil {
			return err
		}
	}
	_, err := w.WriteString(closing)
	return err
}

// appendBindings appends each variable that a has a value for, by way of pair.
func appendBindings(dst []byte, names []string, a tms.Answer, separator string, pair func([]byte, string, tms.Value) []byte) []byte {
	start := len(dst)
	for i, name := range names {
		if v := a.At(i); v.Kind() != tms.KindNone {
			if len(dst) > start {
				dst = append(dst, separator...)
			}
			dst = pair(dst, name, v)
		}
	}
	return dst
}

func appendPrintedPair(dst []byte, name string, v tms.Value) []byte {
	return v.Append(append(append(dst, name...), ' '))
}

func (m Matches) appendText(dst []byte, names []string, status tms.Status, a tms.Answer) []byte {
	if dst = appendBindings(dst, names, a, "  ", appendPrintedPair); len(dst) == 0 {
		dst = append(dst, "yes"...)
	}
	if status != tms.Believed {
		mark := "; " + status.String()
		if m.Mark != nil {
			mark = m.Mark(mark)
		}
		dst = append(append(dst, "  "...), mark...)
	}
	return append(dst, '\n')
}

func appendEDNMatch(dst []byte, names []string, status tms.Status, a tms.Answer) []byte {
	dst = appendBindings(append(dst, "{:bindings {"...), names, a, " ", appendPrintedPair)
	return append(append(append(dst, "} :status :"...), status.String()...), '}')
}

func appendJSONMatch(dst []byte, names []string, status tms.Status, a tms.Answer) []byte {
	dst = appendBindings(append(dst, `{"bindings":{`...), names, a, ",", func(dst []byte, name string, v tms.Value) []byte {
		return appendJSONValue(append(edn.AppendString(dst, name), ':'), v)
	})
	return append(edn.AppendString(append(dst, `},"status":`...), status.String()), '}')
}

func appendJSONValue(dst []byte, v tms.Value) []byte {
	if v.Kind() == tms.KindNil {
		return append(dst, "null"...)
	}
	text, isText := plain(v)
	if isText { // EDN's escapes are among JSON's
		return edn.AppendString(dst, text)
	}
	return append(dst, text...)
}

// plain returns v as formats other than EDN have it: a number or a Boolean as they spell
// it, a string, instant or UUID as its text, and anything else as the text of its printed form.
func plain(v tms.Value) (text string, isText bool) {
	switch v.Kind() {
	case tms.KindBool, tms.KindInt:
		return v.String(), false
	case tms.KindBigInt, tms.KindDecimal:
		return strings.TrimRight(v.String(), "NM"), false
	case tms.KindFloat:
		f, _ := v.Float()
		return v.String(), math.IsNaN(f) || math.IsInf(f, 0)
	case tms.KindString, tms.KindUUID:
		text, _ = v.Text()
		return text, true
	case tms.KindTime:
		t, _ := v.Time()
		return t.Format(time.RFC3339Nano), true
	}
	return v.String(), true
}

// startTable writes a header, and returns what appends the row of a match. The last column is its status,
// unless all must be firm.
func (m Matches) startTable(w *bufio.Writer, f Format) func([]byte, []string, tms.Status, tms.Answer) []byte {
	delimiter := byte(',')
	if f == TSV {
		delimiter = '\t'
	}
	row := seq.Map(m.Answers.Vars(), func(name string) string { return input.Mark(name[1:]) })
	marked := !m.Firm || len(row) == 0
	if marked {
		row = append(row, statusColumn(row))
	}
	w.Write(input.AppendRow(nil, row, delimiter))
	return func(dst []byte, names []string, status tms.Status, a tms.Answer) []byte {
		for i := range names {
			row[i] = cell(a.At(i))
		}
		if marked {
			row[len(names)] = status.String()
		}
		return input.AppendRow(dst, row, delimiter)
	}
}

// statusColumn returns a name that no other column has.
func statusColumn(names []string) string {
	name := "status"
	for n := 2; slices.Contains(names, name); n++ {
		name = "status" + strconv.Itoa(n)
	}
	return name
}

func cell(v tms.Value) string {
	if v.Kind() == tms.KindNone || v.Kind() == tms.KindNil {
		return ""
	}
	text, isText := plain(v)
	if !isText {
		return text
	}
	return input.Mark(text)
}
