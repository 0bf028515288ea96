package input

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/tms/tms/internal/lang/edn"
)

// pieces yields a text a few bytes at a time.
type pieces struct {
	text string
	size int
}

func (p *pieces) Read(dst []byte) (int, error) {
	n, err := strings.NewReader(p.text).Read(dst[:min(len(dst), p.size)])
	p.text = p.text[n:]
	return n, err
}

func (r result) String() string {
	var places []edn.Pos
	for _, form := range r.forms {
		places = append(places, form.Pos)
	}
	return fmt.Sprint(r.forms, places, r.summary, r.summary.Notes, r.err)
}

// checkAnyInput checks what holds of every file: how it is split into reads changes
// nothing, its forms read back, and no output holds a control character.
func checkAnyInput(t *testing.T, name, text string, split uint8, opts Options) result {
	t.Helper()
	whole := readText(name, text, opts)
	if cut := read(name, &pieces{text, int(split) + 1}, opts); whole.String() != cut.String() {
		t.Fatalf("whole: %s\nin pieces: %s", whole, cut)
	}
	if strings.ContainsFunc(whole.String(), unicode.IsControl) {
		t.Fatalf("%q holds a control character", whole)
	}
	for i, form := range whole.forms {
		again, err := edn.Parse(form.String(), edn.Limits{})
		if err != nil || len(again) != 1 || !edn.Equal(&again[0], &whole.forms[i]) {
			t.Fatalf("%s reads back as %v, %v", form, again, err)
		}
	}
	return whole
}

func FuzzTable(f *testing.F) {
	for i, c := range slices.Concat(tables, badTables) {
		f.Add(c.text, uint8(i), uint8(0))
	}
	f.Fuzz(func(t *testing.T, text string, split, flags uint8) {
		name := []string{"p.csv", "p.csv", "p.tsv", "p.facts"}[flags&3]
		opts := Options{NoHeader: flags&4 != 0, Ragged: flags&8 != 0, Total: flags&16 != 0, Skip: int(flags >> 6)}
		if flags&32 != 0 {
			opts = under(t, "(p [b :any] [at :row] [a :number :optional])", opts)
		}
		for _, form := range checkAnyInput(t, name, text, split, opts).forms {
			for _, cell := range form.Items[1:] {
				if !slices.Contains([]edn.Kind{edn.Nil, edn.Int, edn.BigInt, edn.Float, edn.String}, cell.Kind) {
					t.Fatalf("the cell %s is not data", cell)
				}
			}
		}
	})
}

// FuzzCells checks that text written by encoding/csv comes back.
func FuzzCells(f *testing.F) {
	f.Add("a,\"b\"\n", "é;")
	f.Fuzz(func(t *testing.T, a, b string) {
		cells := []string{"<" + a + ">", "<" + b + ">"}
		if both := a + " " + b; !utf8.ValidString(both) || strings.Contains(both, "\r") {
			t.Skip()
		}
		var text bytes.Buffer
		if err := csv.NewWriter(&text).WriteAll([][]string{{"a", "b"}, cells}); err != nil {
			t.Fatal(err)
		}
		got := read("p.csv", &text, Options{Delimiter: ','})
		if got.err != nil || len(got.forms) != 1 || got.forms[0].Items[1].Text != cells[0] || got.forms[0].Items[2].Text != cells[1] {
			t.Fatalf("%q gives %s", cells, got)
		}
	})
}

// FuzzJSON also checks that what is accepted is JSON to encoding/json.
func FuzzJSON(f *testing.F) {
	addEntities(f, "json")
	f.Fuzz(func(t *testing.T, text string, split uint8) {
		if got := checkAnyInput(t, "p.json", text, split, Options{}); got.err != nil || !utf8.ValidString(text) {
			return
		}
		for d := json.NewDecoder(strings.NewReader(strings.TrimPrefix(text, "\ufeff"))); d.More(); {
			if err := d.Decode(new(json.RawMessage)); err != nil {
				t.Fatalf("accepted, but encoding/json says %v", err)
			}
		}
	})
}

func FuzzEntities(f *testing.F) {
	addEntities(f, "edn")
	f.Fuzz(func(t *testing.T, text string, split uint8) { checkAnyInput(t, "p.edn", text, split, Options{}) })
}

func addEntities(f *testing.F, format string) {
	for i, c := range slices.Concat(entities, badEntities) {
		if strings.Contains(c.name, format) {
			f.Add(c.text, uint8(i))
		}
	}
}
