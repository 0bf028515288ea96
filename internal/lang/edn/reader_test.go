package edn

import (
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

func show(forms []Value) string { return string(printer{}.items(nil, forms)) }

// drain returns copies of the forms that Fill gives before an error or the end.
func drain(r *Reader) ([]Value, error) {
	var forms []Value
	var b Batch
	for {
		if err := r.Fill(&b); err != nil {
			return forms, unlessEOF(err)
		}
		for i := range b.Forms {
			forms = append(forms, b.Forms[i].Clone())
		}
	}
}

var accepted = []struct{ text, want string }{
	{"", ""},
	{"(sparrow b1) ; note\n(p)", "(sparrow b1) (p)"},
	{"\ufeff(a)\r\n\ufeff(b) ; old Mac\r(c)", "(a) (b) (c)"},
	{"nil true false nil? / a/b a// - +a .x a' a#b a:b é 日本 :a :a/b :1 :nil", "nil true false nil? / a/b a// - +a .x a' a#b a:b é 日本 :a :a/b :1 :nil"},
	{"0 -0 +7 1N -9223372036854775808 9223372036854775808 0xFF", "0 0 7 1 -9223372036854775808 9223372036854775808N 255"},
	{"-0.0 2. 1e3 1E16 1e15 0.0001 0.00001 1.5e300 5e-324 0.1", "0.0 2.0 1000.0 1e+16 1000000000000000.0 0.0001 1e-05 1.5e+300 5e-324 0.1"},
	{"##Inf ##-Inf ##NaN", "##Inf ##-Inf ##NaN"},
	{"4/2 -2/4 0/5 +1/3", "2 -1/2 0 1/3"},
	{"1.50M 1M -0.0M 12e2M 12e-4M 1e50M -1.5e-50M", "1.5M 1M 0M 1200M 0.0012M 1e50M -15e-51M"},
	{`\a \newline \u0041 \( \\ \, \é \o101 \u0007 \u202e \u00a0 \u`, `\a \newline \A \( \\ \, \é \A \u0007 \u202e \u00a0 \u`},
	{`"a\"\\\n\t\u00e9\ud83d\ude00" ""`, `"a\"\\\n\té😀" ""`},
	{"\"\x1b[2J\u009b\u202e\x7f\"", `"\u001b[2J\u009b\u202e\u007f"`},
	{"\"a\r\nb\nc\rd\\r\"", `"a\nb\nc\nd\r"`},
	{"{:b 1, :a #{3 1 2}} {} #{} () [a 1] (1 a)", "{:a #{1 2 3} :b 1} {} #{} [] (a 1) [1 a]"},
	{`#:p{:a 1 :q/b 2 :_/c 3 d 4 "e" 5} #:p {}`, `{"e" 5 :c 3 :p/a 1 :q/b 2 p/d 4} {}`},
	{`#inst "2024-03-31" #inst "2024-03-31T01:30:00.500+02:00" #inst"2024"`, `#inst "2024-03-31T00:00:00Z" #inst "2024-03-30T23:30:00.5Z" #inst "2024-01-01T00:00:00Z"`},
	{`#uuid "F81D4FAE-7DEC-11D0-A765-00A0C91E6BF6"`, `#uuid "f81d4fae-7dec-11d0-a765-00a0c91e6bf6"`},
	{"#db/id[:db.part/user -1] #a #b 1", "#db/id [:db.part/user -1] #a #b 1"},
	{`#_a (p #_ #_ 1 2 3 #_(q [#inst "x"])) #t #_1 2 {:a #_0 1}`, "(p 3) #t 2 {:a 1}"},
	{"#{1 1.0 1M a :a \"a\" \\a}", `#{"a" 1 1.0 1M :a \a a}`},
}

func TestReadsAndPrints(t *testing.T) {
	for _, c := range accepted {
		forms, err := Parse(c.text, Limits{})
		if got := show(forms); err != nil || got != c.want {
			t.Errorf("%q gives %s, %v; want %s", c.text, got, err, c.want)
		}
	}
}

var refused = []struct {
	text, want string
	incomplete bool
}{
	{"(a)\n(b (c)\n(d)", "2:1: the list opened here is never closed", true},
	{"(a \"b)\n", "1:4: the string opened here is never closed", true},
	{`"a\`, "1:1: the string opened here is never closed", true},
	{"#t", "1:1: the tag #t has no value", true},
	{"#:p ", "1:1: #:p has no map", true},
	{"(a #_)", "1:4: #_ has no form", false},
	{"(a))", "1:4: this ) closes nothing", false},
	{"(é [b)", "1:6: this ) does not close the vector opened at line 1, column 4", false},
	{"{:a 1\r\n :a 2}", "2:2: the map has the key :a twice", false},
	{"#:p{:a 1 :p/a 2}", "1:10: the map has the key :p/a twice", false},
	{"#{[1 2] (1 2)}", "1:9: the set has the duplicate member (1 2)", false},
	{"#{a b c d e f g h i j k l m n o p q 1 1N}", "duplicate member 1", false},
	{"#:" + strings.Repeat("n", 257) + "{}", "longer than 256 bytes", false},
	{"{:a}", "odd number", false},
	{"(\"é\n日\" 007)", "2:4: 007 has a leading zero", false},
	{"1/0", "denominator", false},
	{"2024-03-31", "starts like a number", false},
	{"1e999", "too large", false},
	{"1e99999M", "exponent", false},
	{"-.5", "no digit before", false},
	{"−5", "typographic dash", false},
	{"caf\xe9", "not valid UTF-8", false},
	{"\"caf\xe9\"", "1:5: the text here is not valid UTF-8", false},
	{"(a “b”)", "1:4: “ is a smart quote", false},
	{"(a 1\u00a0b)", "no-break space", false},
	{"a\u202eb", "U+202E", false},
	{"a\x1bb", "U+001B", false},
	{"(\x00a\x00", "UTF-16", false},
	{"'(a)", "quote mark", false},
	{"^:m a", "Clojure syntax", false},
	{`#"a"`, "regular expression", false},
	{"::a", "shorthand", false},
	{`{"a": 1}`, "stands alone", false},
	{"# note", "a comment starts with ;", false},
	{"// note", "comment", false},
	{`"C:\data"`, `1:4: \d is not an escape`, false},
	{`"\ud83d"`, "surrogate", false},
	{`\abc`, "not a character", false},
	{`#inst "2024-02-30"`, "not an instant", false},
	{`#uuid "1"`, "not a UUID", false},
}

func TestRefusals(t *testing.T) {
	for _, c := range refused {
		_, err := Parse(c.text, Limits{})
		var e *Error
		if !errors.As(err, &e) || !strings.Contains(e.Error(), c.want) || e.Incomplete != c.incomplete || (e.Passed != 0) {
			t.Errorf("%q gives %#v; want %q, incomplete %v", c.text, err, c.want, c.incomplete)
		}
	}
}

// endless repeats a text for ever.
type endless struct {
	text string
	at   int
}

func (e *endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = e.text[e.at]
		if e.at++; e.at == len(e.text) {
			e.at = 0
		}
	}
	return len(p), nil
}

func TestEndlessFormsMeetALimit(t *testing.T) {
	for _, c := range [][2]string{{"", "("}, {"", "#_"}, {"", "#t "}, {"(", "a "}, {"(", " "}, {`"`, "a"}, {"", "a"}, {`#_"`, "a"}} {
		_, err := NewReader(io.MultiReader(strings.NewReader(c[0]), &endless{text: c[1]}), Limits{ValueBytes: 1 << 16}).next(new(Batch))
		if e := (*Error)(nil); !errors.As(err, &e) || e.Passed == 0 {
			t.Errorf("%q gives %v; want a limit", c, err)
		}
	}
}

func TestLimitsAreExact(t *testing.T) {
	for text, fits := range map[string]bool{"((a))": true, "(((a)))": false, ";\n(abcdef);": true, "(abcdefg)": false, "abcdefgh": true, "abcdefghi": false} {
		if _, err := Parse(text, Limits{Depth: 2, ValueBytes: 8}); (err == nil) != fits {
			t.Errorf("%q gives %v", text, err)
		}
	}
}

func TestIgnoredInputTakesNoMemory(t *testing.T) {
	for _, c := range [][3]string{{"", " \n", ""}, {";", "x", "\n"}, {"#_[", "(a {b c}) ", "]"}, {"", "#_(a) ", ""}} {
		filler := io.LimitReader(&endless{text: c[1]}, int64(len(c[1]))<<16)
		r := NewReader(io.MultiReader(strings.NewReader(c[0]), filler, strings.NewReader(c[2]+"(end)")), Limits{ValueBytes: 1 << 10})
		var b Batch
		v, err := r.next(&b)
		if err != nil || v.String() != "(end)" {
			t.Fatalf("%q gives %v, %v", c, v, err)
		}
		if values := cap(b.stack) + cap(b.arena); values > 64 || cap(r.in.chunk) > usualChunk {
			t.Errorf("%q holds %d values and %d bytes", c, values, cap(r.in.chunk))
		}
	}
}

func TestStreamVectors(t *testing.T) {
	for text, want := range map[string]string{
		"[(a) {:b 1} [1 :c 2]] (d)":    "[] (a) {:b 1} [1 :c 2] [] (d)",
		"[#_x #:p{:a 1}] [[1 :a 2]]":   "[] {:p/a 1} [] [] [1 :a 2] []",
		"[1 :a [2]] [] [[:id 7] :a 2]": "[1 :a [2]] [] [[:id 7] :a 2]",
		"[[(a)] [(b)]]":                "[] [(a)] [(b)] []",
	} {
		r := NewReader(strings.NewReader(text), Limits{ValueBytes: 16})
		r.StreamVectors = true
		if forms, err := drain(r); err != nil || show(forms) != want {
			t.Errorf("%s gives %s, %v; want %s", text, show(forms), err, want)
		}
	}
	r := NewReader(strings.NewReader("\n[(a) (b)"), Limits{})
	r.StreamVectors = true
	if _, err := drain(r); err == nil || !strings.HasPrefix(err.Error(), "2:1: the vector opened here") {
		t.Errorf("an unclosed vector gives %v", err)
	}
}

func TestLookaheadLeavesTheReaderWhereItIs(t *testing.T) {
	text := "(a) [" + strings.Repeat("{:é \"b\"}\r\n", 20000) + "] (z)"
	newReader := func() *Reader {
		r := NewReader(iotest.HalfReader(strings.NewReader(text)), Limits{})
		r.StreamVectors = true
		if _, err := r.next(new(Batch)); err != nil {
			t.Fatal(err)
		}
		return r
	}
	want, _ := drain(newReader())
	for _, shown := range []int{1, 15000, len(want)} {
		r := newReader()
		var ahead []Value
		err := r.Lookahead(len(text), func(v *Value) bool {
			ahead = append(ahead, v.Clone())
			return len(ahead) < shown
		})
		if got, _ := drain(r); err != nil || show(ahead) != show(want[:shown]) || show(got) != show(want) || !slices.Equal(places(got), places(want)) {
			t.Errorf("after showing %d of %d forms, with the error %v, it gives %d", len(ahead), len(want), err, len(got))
		}
	}
	if err := newReader().Lookahead(1000, func(*Value) bool { return true }); !errors.Is(err, ErrTooFarAhead) {
		t.Errorf("past its bound it gives %v", err)
	}
}

func TestLargeForms(t *testing.T) {
	large := "(p \"é\"\r\n" + strings.Repeat("#t [a #_b {:c 1}]\r\n", largeForm/14) + ")"
	for _, text := range []string{"(é) " + large + " (z)", "(é) [" + large + large + "\n(z)]"} {
		want, err := Parse(text, Limits{})
		if err != nil {
			t.Fatal(err)
		}
		if want[1].Kind == Vector {
			want = append(want[:1:1], want[1].Items...)
		}
		r := NewReader(strings.NewReader(text), Limits{ValueBytes: len(large) + 1})
		r.StreamVectors = true
		got, err := drain(r)
		if got = slices.DeleteFunc(got, func(v Value) bool { return v.Kind == Vector }); err != nil || show(got) != show(want) || !slices.Equal(places(got), places(want)) {
			t.Errorf("gives %d forms, %v; want %d, in the same places", len(got), err, len(want))
		}
	}
	r := NewReader(io.MultiReader(strings.NewReader("("), &endless{text: "a "}), Limits{ValueBytes: 16 * largeForm})
	var b Batch
	if _, err := r.next(&b); err == nil || cap(b.stack) > largeForm {
		t.Errorf("an endless list gives %v, and holds %d values", err, cap(b.stack))
	}
}

type forbidden struct{ t *testing.T }

func (f forbidden) Read([]byte) (int, error) {
	f.t.Error("waited for input with a form in hand")
	return 0, io.EOF
}

func TestCompleteFormsDoNotWait(t *testing.T) {
	open := func(text string) *Reader {
		return NewReader(io.MultiReader(strings.NewReader(text), forbidden{t}), Limits{})
	}
	if v, err := open("(a)").next(new(Batch)); err != nil || v.String() != "(a)" {
		t.Errorf("Next gives %v, %v", v, err)
	}
	var b Batch
	if err := open("(a) (b) (c").Fill(&b); err != nil || show(b.Forms) != "(a) (b)" {
		t.Errorf("Fill gives %s, %v", show(b.Forms), err)
	}
}

func TestReadErrorsPassThrough(t *testing.T) {
	broken := errors.New("disk on fire")
	for _, text := range []string{"(a) (b", "(a) b", `(a) "b`, "(a) ;", "(a) #"} {
		forms, err := drain(NewReader(io.MultiReader(strings.NewReader(text), iotest.ErrReader(broken)), Limits{}))
		if show(forms) != "(a)" || !errors.Is(err, broken) {
			t.Errorf("%q gives %s, %v", text, show(forms), err)
		}
	}
}

func facts(n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, "(sparrow b%d)\n", 100000+i)
	}
	return text.String()
}

func TestTextOutlivesTheReaderAndFactsDoNotAllocate(t *testing.T) {
	const n = 20000
	r := NewReader(strings.NewReader(facts(n)), Limits{})
	names := make([]string, 0, n)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	var batch Batch
	for v, err := r.next(&batch); err == nil; v, err = r.next(&batch) {
		names = append(names, v.Items[1].Text)
	}
	runtime.ReadMemStats(&after)
	if count := after.Mallocs - before.Mallocs; len(names) != n || count > n/100 {
		t.Fatalf("%d facts took %d allocations", len(names), count)
	}
	for i, name := range names {
		if want := fmt.Sprint("b", 100000+i); name != want {
			t.Fatalf("%s became %s", want, name)
		}
	}
}

func BenchmarkFill(b *testing.B) {
	const n = 100000
	for name, text := range map[string]string{
		"symbols": facts(n),
		"mixed":   strings.Repeat("(:order/line 1048576 \"blue widget\" 19.95 [a b])\n", n),
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			var batch Batch
			for b.Loop() {
				for r := NewReader(strings.NewReader(text), Limits{}); r.Fill(&batch) == nil; {
					continue
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/fact")
		})
	}
}

// next reads one form into b, by the general loop alone.
func (r *Reader) next(b *Batch) (*Value, error) {
	if r.err == nil {
		r.err = r.first(b)
	}
	if r.err != nil {
		return nil, r.err
	}
	return &b.Forms[0], nil
}
