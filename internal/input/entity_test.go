package input

import (
	"slices"
	"strings"
	"testing"

	"github.com/tms/tms/internal/edn"
)

var entities = []example{
	{"p.edn", "(p a) {:db/id x :a 1 :b [2 [3]] :c #{4} :d nil :e []} (q)", Options{}, "(p a) (:a x 1) (:b x 2) (:b x [3]) (:c x 4) (:d x nil) (q)"},
	{"p.edn", "[(p a) [x :a [1]] [:db/add x :a 2] [:db/retract x :a 2]] []", Options{}, "(p a) (:a x [1]) (:a x 2) (retract (:a x 2))"},
	{"p.edn", "[[{:db/id x :a 1}] [[y :a 2]]] [[:id 7] :a 3]", Options{}, "(:a x 1) (:a y 2) (:a [:id 7] 3)"},
	{"p.edn", "#:p{:n 1 :pets [#:q{:n 2} #:db{:id 9}] :home {:db/id h :n 3}}", Options{},
		"(:q/n E1 2) (:n h 3) (:p/n E2 1) (:p/pets E2 E1) (:p/pets E2 9) (:p/home E2 h)"},
	{"p.edn", "{:a 1 :b {:c 2}} {:b {:c 2} :a 1} {:c 2.0}", Options{}, "(:c E1 2) (:a E2 1) (:b E2 E1) (:c E1 2) (:b E2 E1) (:a E2 1) (:c E3 2.0)"},
	{"p.edn", "{:db/id #db/id[:u -1] :f #db/id[:u -2]} [#db/id[:u -2] :a 1] (not (p #db/id[:u -1]))", Options{}, "(:f E1 E2) (:a E2 1) (not (p E1))"},
	{"p.edn", "{:db/id #db/id[:u] :a 1} {:db/id #db/id[:u] :a 1}", Options{}, "(:a E1 1) (:a E2 1)"},
	{"p.json", "[{\"db/id\": 1,\r\n \"a\": [true, false, null, -1.5e2, 12345678901234567890, \"?x\", [1]]}, {}] []", Options{},
		`(:a 1 true) (:a 1 false) (:a 1 nil) (:a 1 -150.0) (:a 1 12345678901234567890N) (:a 1 "?x") (:a 1 [1])`},
	{"p.jsonl", `{"a": {"b": "\/\u00e9\ud83d\ude00\n"}}` + "\n\n" + `{"b": "/é😀\n"}`, Options{}, `(:b E1 "/é😀\n") (:a E2 E1) (:b E1 "/é😀\n")`},
	{"p.json", `{"first name": 1, "@id": 2, "": 3, "a) (b": 4, "p/q": 5}`, Options{},
		"(:first%20name E1 1) (:%40id E1 2) (:% E1 3) (:a%29%20%28b E1 4) (:p/q E1 5)"},
}

var badEntities = []example{
	{"p.edn", "\n[a b]", Options{}, `^2:1: \[a b\] is not a datom`},
	{"p.edn", "[:db/retract x :a]", Options{}, "not a datom"},
	{"p.edn", "[:db/retractEntity :a 1]", Options{}, "not a datom"},
	{"p.edn", "[x :a 1 99 true]", Options{}, "not a datom"},
	{"p.edn", "{retract 1}", Options{}, "^1:2: retract cannot be an attribute"},
	{"p.edn", "{:db/id nil :a 1}", Options{}, ":db/id is nil"},
	{"p.edn", "{:db/id #db/id[-1]}\n(a", Options{}, "^2:1: .*never closed"},
	{"p.json", "{\"é\": 1,\n \"é\": 2}", Options{}, "^2:2: the map has the key :é twice"},
	{"p.json", `{"é": 1,}`, Options{}, "^1:9: .*no comma after the last"},
	{"p.json", `[{},]`, Options{}, "no comma after the last"},
	{"p.json", `[{} {}]`, Options{}, "a comma or ]"},
	{"p.json", `[1, 2]`, Options{}, "an object in"},
	{"p.json", "// note\n{}", Options{}, "no comments"},
	{"p.json", `{"a": NaN}`, Options{}, "write null"},
	{"p.json", `{"a": 007}`, Options{}, "leading zero"},
	{"p.json", `{"a": 1.}`, Options{}, "needs a value"},
	{"p.json", `{'a': 1}`, Options{}, "double quotes"},
	{"p.json", `{"a": "\ud83d"}`, Options{}, "surrogate"},
	{"p.json", "\n[{\"a\": 1}", Options{}, "^2:1: the array opened here"},
	{"p.jsonl", "{\"a\": \"b\n{}", Options{}, "^1:9: .*line end"},
}

func TestEntities(t *testing.T) {
	checkAccepted(t, entities)
	checkRefused(t, badEntities)
}

func TestNoEntityIsGivenInPart(t *testing.T) {
	if got := readText("p.edn", `(p) {:a {:b 1} "c" 2} (q)`, Options{}); got.err == nil || got.text() != "(p)" {
		t.Errorf("gives %s, %v", got.text(), got.err)
	}
}

func TestLargeJSONObject(t *testing.T) {
	const n = 80000
	text := `{"a": [` + strings.Repeat(`"}]\"\\", `, n) + `1]} {"b": 2}`
	if got := read("p.json", &pieces{text, 4096}, Options{}); got.err != nil || len(got.forms) != n+2 {
		t.Errorf("gives %d forms, %v", len(got.forms), got.err)
	}
	got := readText("p.json", text, Options{Limits: edn.Limits{ValueBytes: len(text) - 20}})
	if got.err == nil || !strings.Contains(got.err.Error(), "1:1: the value that starts here is longer") {
		t.Errorf("past the limit it gives %v", got.err)
	}
}

// Journals hold these names. This one is the start of: printf ':a 1 :b "x" ' | sha256sum
func TestContentNamesAreFixed(t *testing.T) {
	for name, text := range map[string]string{"p.edn": `{:b "x" :a 1}`, "p.json": `{"a": 1, "b": "x"}`} {
		if got := readText(name, text, Options{}).names(); len(got) == 0 || got[0] != "e-30e37891194de3f6f8bb7335f640f13c" {
			t.Errorf("%s names it %v", name, got)
		}
	}
}

func TestTemporaryIDs(t *testing.T) {
	// The files differ only far past the first batch.
	ann := "{:db/id #db/id[:u -1] :kind :person}\n" + strings.Repeat("(filler)\n", 10000) + `[#db/id[:u -1] :name "Ann"]`
	bob := strings.Replace(ann, "Ann", "Bob", 1)
	load := func(files ...string) (names []string) {
		opts := Options{Scope: new(Scope)}
		for _, text := range files {
			names = append(names, read("p.edn", &pieces{text, 100 + len(files)}, opts).names()...)
		}
		return slices.Compact(names)
	}
	first := load(ann)
	if len(first) != 1 {
		t.Fatalf("one file gives the names %v", first)
	}
	if again := load("; saved again\r\n", strings.ReplaceAll(ann, "\n", "\r\n")); !slices.Equal(first, again) {
		t.Errorf("the same content gives %v, then %v", first, again)
	}
	if other := load(bob); slices.Equal(first, other) {
		t.Errorf("other content gives the same name %v", other)
	}
	if joined := load(ann, bob); !slices.Equal(first, joined) {
		t.Errorf("two files of a load give the names %v", joined)
	}
}

func TestLookupReferencesAsValues(t *testing.T) {
	for _, c := range []struct{ value, want, note string }{
		{`[:user/email "b"]`, `(:friend a [:user/email "b"])`, "not resolved"},
		{`[[:user/email "b"] c]`, `(:friend a [:user/email "b"]) (:friend a c)`, "not resolved"},
		{`[:email "b"]`, `(:friend a :email) (:friend a "b")`, "one fact for each element"},
		{`[:role/dev :role/ops]`, `(:friend a :role/dev) (:friend a :role/ops)`, ""},
	} {
		got := readText("p.edn", "{:db/id a :friend "+c.value+"}", Options{})
		notes := got.summary.Notes
		if got.text() != c.want || (len(notes) == 0) != (c.note == "") || len(notes) > 0 && !strings.Contains(notes[0].Msg, c.note) {
			t.Errorf("%s gives %s, with the notes %v", c.value, got.text(), notes)
		}
	}
}
