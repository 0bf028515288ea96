package render

import (
	"bytes"
	"encoding/json"
	"io"
	"math"

	"github.com/tms/tms/internal/lang/edn"
)

// A Format is a way to write a result.
type Format string

// The formats.
const (
	Text Format = "text"
	JSON Format = "json"
	EDN  Format = "edn"
	CSV  Format = "csv"
	TSV  Format = "tsv"
	DOT  Format = "dot"
)

// Structured reports whether [Data] writes the format.
func (f Format) Structured() bool { return f == JSON || f == EDN }

// Data writes v, as encoding/json lays it out, on one line of JSON or EDN that holds
// nothing a terminal acts on. In EDN, keys and verdicts are keywords and sentences are forms.
func Data(w io.Writer, f Format, v any) error {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		return err
	}
	// What encoding/json leaves raw can only be inside a string, where Printable's \u escapes are JSON's.
	text := []byte(edn.Printable(string(bytes.TrimSpace(encoded.Bytes()))))
	if f == EDN {
		text = jsonToEDN(text)
	}
	_, err := w.Write(append(text, '\n'))
	return err
}

// jsonToEDN translates compact, valid JSON.
func jsonToEDN(text []byte) []byte {
	out := make([]byte, 0, len(text))
	var key string // the latest, which in a list of strings is the list's
	for len(text) > 0 {
		size := 1
		switch text[0] {
		case ',', ':':
			out = append(out, ' ')
		case 'n':
			out, size = append(out, "nil"...), len("null")
		case '"':
			var s string
			if s, size = cutJSONString(text); size < len(text) && text[size] == ':' {
				key = s
				out = appendKeyword(out, s)
			} else {
				out = appendField(out, key, s)
			}
		default:
			out = append(out, text[0])
		}
		text = text[size:]
	}
	return out
}

func cutJSONString(text []byte) (s string, size int) {
	escaped := false
	for size = 1; text[size] != '"'; size++ {
		if text[size] == '\\' {
			escaped, size = true, size+1
		}
	}
	if !escaped {
		return string(text[1:size]), size + 1
	}
	_ = json.Unmarshal(text[:size+1], &s) // encoding/json wrote it
	return s, size + 1
}

func appendKeyword(dst []byte, name string) []byte {
	if keyword, err := edn.NewKeyword(name); err == nil {
		return edn.Append(dst, &keyword)
	}
	return edn.AppendString(dst, name)
}

// appendField appends the string under a key as the EDN value that it spells.
func appendField(dst []byte, key, s string) []byte {
	switch key {
	case "verdict", "was", "is", "status", "class", "was_class", "strength", "kind", "cut", "change":
		return appendKeyword(dst, s)
	case "sentence", "sentences", "members", "form", "given", "others", "diagnoses", "sets", "tell", "retract":
		if forms := printedForms(s); len(forms) == 1 && s[0] == '(' {
			return edn.Append(dst, &forms[0])
		}
	}
	return edn.AppendString(dst, s)
}

// printedForms returns the forms of text that the engine printed, or nil if it was cut short.
func printedForms(text string) []edn.Value {
	forms, err := edn.Parse(text, edn.Limits{Depth: math.MaxInt32, ValueBytes: math.MaxInt32})
	if err != nil {
		return nil
	}
	return forms
}
