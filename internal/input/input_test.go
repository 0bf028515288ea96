package input

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"

	"github.com/tms/tms/internal/lang/edn"
)

// A result is all that a source gave.
type result struct {
	forms   []edn.Value
	summary Summary
	err     error
}

func read(name string, r io.Reader, opts Options) (res result) {
	source, err := Open(name, r, opts)
	if err != nil {
		return result{err: err}
	}
	var b edn.Batch
	for err = source.Fill(&b); err == nil; err = source.Fill(&b) {
		for i := range b.Forms {
			res.forms = append(res.forms, b.Forms[i].Clone())
		}
		if opts.Recycler != nil {
			opts.Recycler.Turn()
		}
	}
	if res.summary = source.Summary(); !errors.Is(err, io.EOF) {
		res.err = err
	}
	return res
}

func readText(name, text string, opts Options) result {
	return read(name, strings.NewReader(text), opts)
}

var namePattern = regexp.MustCompile(`e-[0-9a-f]{32}`)

func (r result) names() []string { return namePattern.FindAllString(fmt.Sprint(r.forms), -1) }

// text prints the forms, with generated names as E1, E2… in order of appearance.
func (r result) text() string {
	var seen []string
	printed := fmt.Sprint(r.forms)
	return namePattern.ReplaceAllStringFunc(printed[1:len(printed)-1], func(name string) string {
		if !slices.Contains(seen, name) {
			seen = append(seen, name)
		}
		return fmt.Sprint("E", slices.Index(seen, name)+1)
	})
}

// An example is a file, and the forms or the part of an error that it must give.
type example struct {
	name, text string
	opts       Options
	want       string
}

func checkAccepted(t *testing.T, examples []example) {
	t.Helper()
	for _, c := range examples {
		for _, r := range []io.Reader{strings.NewReader(c.text), iotest.OneByteReader(strings.NewReader(c.text))} {
			if got := read(c.name, r, c.opts); got.err != nil || got.text() != c.want {
				t.Errorf("%s %q gives %s, %v\nwant %s", c.name, c.text, got.text(), got.err, c.want)
			}
		}
	}
}

func checkRefused(t *testing.T, examples []example) {
	t.Helper()
	for _, c := range examples {
		if got := readText(c.name, c.text, c.opts); got.err == nil || !regexp.MustCompile(c.want).MatchString(got.err.Error()) {
			t.Errorf("%s %q gives %s, %v\nwant the error %s", c.name, c.text, got.text(), got.err, c.want)
		}
	}
}

func zip(t *testing.T, text string) string {
	t.Helper()
	var packed bytes.Buffer
	z := gzip.NewWriter(&packed)
	if _, err := io.WriteString(z, text); errors.Join(err, z.Close()) != nil {
		t.Fatal("cannot compress")
	}
	return packed.String()
}

func TestNamesAndOptions(t *testing.T) {
	checkAccepted(t, []example{
		{"dir.csv/rules.txt", "(p a)", Options{}, "(p a)"},
		{"-", "(p a)", Options{NoHeader: true}, "(p a)"},
		{"a b/edge.CSV", "x\n1", Options{}, "(edge 1)"},
		{"my data.csv", "x\n1", Options{Predicate: ":my/data"}, "(:my/data 1)"},
		{"-", "x\n1", Options{Predicate: "p", Format: "tsv"}, "(p 1)"},
		{"p.csv.gz", zip(t, "x\n1\n") + zip(t, "2\n"), Options{}, "(p 1) (p 2)"},
		{"-", zip(t, `{"db/id": 1, "a": 2}`), Options{Format: "jsonl.gz"}, "(:a 1 2)"},
	})
	whole := zip(t, "(p a)")
	checkRefused(t, []example{
		{"my data.csv", "x\n1", Options{}, "InputOptions.Predicate"},
		{"2024.csv", "x\n1", Options{}, "InputOptions.Predicate"},
		{"p.csv", "x\n1", Options{Predicate: "?p"}, "InputOptions.Predicate"},
		{"p.edn", "", Options{Predicate: "p"}, "only a table"},
		{"p", "", Options{Format: "xml"}, "not an input format"},
		{"p.csv", "", Options{Header: true, NoHeader: true}, "contradict"},
		{"p.csv", "", Options{Delimiter: '"'}, "InputOptions.Delimiter"},
		{"p.csv", "", Options{Encoding: "klingon"}, "not a known encoding"},
		{"p.edn.gz", "(plain text here)", Options{}, "not gzip"},
		{"p.edn.gz", "", Options{}, "cut short"},
		{"p.edn.gz", whole[:len(whole)-4], Options{}, "cut short"},
	})
}

func TestEncodings(t *testing.T) {
	for name, text := range map[string]string{"p.edn": `(:a 1 "é")`, "p.csv": "a,b\n1,é", "p.json": `{"db/id": 1, "a": "é"}`} {
		want := readText(name, text, Options{}).text()
		latin := strings.Replace(text, "é", "\xe9", 1)
		examples := []example{{name, "\ufeff" + text, Options{}, want}, {name, latin, Options{Encoding: "windows-1252"}, want}}
		for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
			wide, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
			if err != nil {
				t.Fatal(err)
			}
			examples = append(examples, example{name, wide, Options{}, want})
			checkRefused(t, []example{{name, strings.ReplaceAll(wide[2:], "\xe9", "e"), Options{}, "UTF-16"}})
		}
		checkAccepted(t, examples)
		checkRefused(t, []example{{name, latin, Options{}, "not valid UTF-8.*InputOptions.Encoding"}, {name, latin, Options{Encoding: "utf-8"}, "not valid UTF-8"}})
	}
}

// endless repeats a text for ever.
type endless struct{ text, rest string }

func (e *endless) Read(p []byte) (int, error) {
	if e.rest == "" {
		e.rest = e.text
	}
	n := copy(p, e.rest)
	e.rest = e.rest[n:]
	return n, nil
}

func TestEndlessInputMeetsALimit(t *testing.T) {
	small := Options{Limits: edn.Limits{ValueBytes: 1 << 17}}
	for _, c := range [][3]string{
		{"p.csv", "", "a"}, {"p.csv", "a\n", ","}, {"p.csv", "a\n\"", "b\n"}, {"p.facts", "a\n", "b"},
		{"p.json", `{"a":`, "["}, {"p.json", `{"a":"`, "b"}, {"p.json", `{"a":[`, "1,"}, {"p.json", "{", " "},
		{"p.edn", "{:db/id #db/id[-1]}", " "},
	} {
		got := read(c[0], io.MultiReader(strings.NewReader(c[1]), &endless{text: strings.Repeat(c[2], 4096)}), small)
		if e := (*edn.Error)(nil); !errors.As(got.err, &e) || e.Passed == 0 {
			t.Errorf("%q gives %v; want a limit", c, got.err)
		}
	}
}

func TestEndlessGzipMeetsALimit(t *testing.T) {
	got := read("p.edn.gz", &endless{text: zip(t, strings.Repeat(" ", 1<<20))}, Options{})
	if e := (*edn.Error)(nil); !errors.As(got.err, &e) || e.Passed == 0 || !strings.Contains(e.Msg, "Limits.Expansion") {
		t.Errorf("gives %v", got.err)
	}
}

type forbidden struct{ t *testing.T }

func (f forbidden) Read([]byte) (int, error) {
	f.t.Error("waited for input with a form in hand")
	return 0, io.EOF
}

func TestCompleteRecordsDoNotWait(t *testing.T) {
	for name, text := range map[string]string{"-": "(a) (b", "p.jsonl": "{\"a\": 1}\n{\"a\""} {
		source, err := Open(name, io.MultiReader(strings.NewReader(text), forbidden{t}), Options{})
		if err != nil {
			t.Fatal(err)
		}
		var b edn.Batch
		if err := source.Fill(&b); err != nil || len(b.Forms) != 1 {
			t.Errorf("%s gives %v, %v", name, b.Forms, err)
		}
	}
}

// corpus returns n records in a format, each from the template's numbers.
func corpus(head, template string, n int) string {
	text := bytes.NewBufferString(head)
	for i := range n {
		fmt.Fprintf(text, template, 100000+i, i%97)
	}
	return text.String()
}

func TestLongFilesCrossWindowsAndBatches(t *testing.T) {
	const n = 12000
	want := readText("p.edn", corpus("", "(:a %d \"é\\n%d\")\n", n), Options{})
	for name, text := range map[string]string{
		":a.csv":  corpus("id,a\r\n", "%d,\"é\r\n%d\"\r\n", n),
		"p.jsonl": corpus("\n", "{\"db/id\": %d,\r\n\"a\": \"\\u00e9\\n%d\"}\r\n", n),
		"p.edn":   corpus("[\n", "{:db/id %d\n:a \"é\\n%d\"}\n", n) + "]",
	} {
		got := read(name, &pieces{text, 1021}, Options{})
		if got.err != nil || got.text() != want.text() || got.summary.Rows != n {
			t.Fatalf("%s gives %d forms, %v", name, len(got.forms), got.err)
		}
		for i, form := range got.forms {
			if want := (edn.Pos{Line: int32(2 + 2*i), Column: 1}); form.Pos != want {
				t.Fatalf("%s puts record %d at %v", name, i, form.Pos)
			}
		}
	}
}

func BenchmarkFill(b *testing.B) {
	const n = 100000
	for _, c := range [][3]string{
		{"p.edn", "", "(p \"b%d\" %d)\n"},
		{"p.csv", "name,age\n", "b%d,%d\n"},
		{"entities.edn", "", "{:db/id \"b%d\" :age %d}\n"},
		{"ids.jsonl", "", "{\"db/id\":\"b%d\",\"age\":%d}\n"},
		{"content.jsonl", "", "{\"name\":\"b%d\",\"age\":%d}\n"},
	} {
		text := corpus(c[1], c[2], n)
		b.Run(c[0], func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			var batch edn.Batch
			facts := 0
			for b.Loop() {
				source, err := Open(c[0], strings.NewReader(text), Options{})
				if err != nil {
					b.Fatal(err)
				}
				for source.Fill(&batch) == nil {
					facts += len(batch.Forms)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(facts), "ns/fact")
		})
	}
}

func TestNothingKeepsTheTextOfAnEarlierBatch(t *testing.T) {
	lines := func(format string) string {
		var text strings.Builder
		for i := range 20_000 {
			fmt.Fprintf(&text, format, i)
		}
		return text.String()
	}
	for name, text := range map[string]string{
		"t.edn":   lines("(p a%[1]d \"%[1]d\") {:k %[1]d}\n") + lines("[#db/id[:u -%d] :k 1]\n"),
		"t.csv":   "name,size\n" + lines("thing%[1]d,%[1]d\n") + "total,many\n" + strings.Repeat("\n", 1<<19),
		"t.jsonl": lines(`{":k%05d":1}`+"\n") + lines(`{":k%05d":2}`+"\n"),
	} {
		want, got := readText(name, text, Options{}), readText(name, text, Options{Recycler: &edn.Recycler{Lag: 1}})
		if want.err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s reads in another way: %v, %v, %v", name, want.err, got.err, got.summary.Notes)
		}
	}
}
