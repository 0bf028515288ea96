package input

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"github.com/tms/tms/internal/lang/edn"
)

var whole = Options{Predicate: "p"}

func limited(l edn.Limits) Options { return Options{Predicate: "p", Limits: l} }

var documents = []example{
	{"a.json", `{"b": [2, 1, 2, null], "a b": {"": true}, "db/id": "?x"}`, whole, `(p {"a b" {"" true} "b" [2 1 2 nil] "db/id" "?x"})`},
	{"a.json", "[{\"a\": 1},\r\n {\"a\": 1}]\r\n", whole, `(p [{"a" 1} {"a" 1}])`},
	{"a.json", "\ufeff[1.0, 1e2, 99999999999999999999, \"\\ud83d\\ude00é\", [], {}]", whole, `(p [1.0 100.0 99999999999999999999N "😀é" [] {}])`},
	{"a.jsonl", "{\"a\": 1}\n\n\"text\"\nnull\n12", whole, `(p {"a" 1}) (p "text") (p nil) (p 12)`},
	{"a.json", " \n", whole, ``},
	{"a.json", `["0123456", "0123456", "0123456"]`, limited(edn.Limits{ValueBytes: 10}), `(p ["0123456" "0123456" "0123456"])`},

	{"a.yaml", "---\n# none\n---\na: 1\n...\n---\n- x\n- x\n---\nnull\n---\n''\n---\n", whole, `(p {"a" 1}) (p ["x" "x"]) (p nil) (p "")`},
	{"a.yml", "# only a comment\n", whole, ``},
	{"a.yaml", "\ufeffa:\t1\r\nb: |\r\n  x\r\n  \ty\r\nc: >-\r\n  x\r\n  y\r\n", whole, `(p {"a" 1 "b" "x\n\ty\n" "c" "x y"})`},
	{"a.yaml", "{200: a, on: b, 1.10: c, ~: d, true: e, '<<': f}", whole, `(p {"1.10" "c" "200" "a" "<<" "f" "on" "b" "true" "e" "~" "d"})`},
	{"a.yaml", "[no, On, y, True, FALSE, ~, Null, 'true', <<]", whole, `(p ["no" "On" "y" true false nil nil "true" "<<"])`},
	{"a.yaml", "[1.10, '1.10', 1.2.3, 0123, 0o17, 0x1F, +1, -0, .5, 1., 1e3, 1_000, 0b1, 1:30, ., -.inf, 1N, 1/2]", whole,
		`(p [1.1 "1.10" "1.2.3" "0123" 15 31 1 0 0.5 1.0 1000.0 "1_000" "0b1" "1:30" "." ##-Inf "1N" "1/2"])`},
	{"a.yaml", "[2024-03-31, 2024-03-31T02:00:00+02:00, 123456789012345678901234567890]", whole,
		`(p ["2024-03-31" "2024-03-31T02:00:00+02:00" 123456789012345678901234567890N])`},
	{"a.yaml", `[!!str 1, !!int "2", !!float 3, ! 4, !!binary aGk=, !!null "", !Ref x, !If [a, 1], !!set {a}]`, whole,
		`(p ["1" 2 3.0 "4" "aGk=" nil {"!Ref" "x"} {"!If" ["a" 1]} {"a" nil}])`},
	{"a.yaml", "- &a {x: 1, y: 1}\n- &b {y: 2, z: 2}\n- {x: 0, <<: [*a, *b]}\n- {<<: *b, z: 3}\n- *a", whole,
		`(p [{"x" 1 "y" 1} {"y" 2 "z" 2} {"x" 0 "y" 1 "z" 2} {"y" 2 "z" 3} {"x" 1 "y" 1}])`},
	{"a.yaml", "&k 1: &v b\nc: *k\n*v : d", whole, `(p {"1" "b" "b" "d" "c" 1})`},
	{"a.yaml", "%YAML 1.2\n---\n{\"a\": \"x\\/y\"}", whole, `(p {"a" "x/y"})`},
}

var badDocuments = []example{
	{"a.json", "{\"a\": {\"k\": 1,\n  \"\\u006b\": 2}}", whole, `^2:3: .*key "k" twice`},
	{"a.json", "[1,\n[2", whole, `^2:1: the array opened here is never closed`},
	{"a.json", `{"a": 1},{"a": 2}`, whole, `^1:9: found ,.* where JSON needs a value`},
	{"a.json", `[1, "0123456789abcdef"]`, limited(edn.Limits{ValueBytes: 10}), `^1:5: .*longer than 10 bytes`},
	{"a.json", `[[[1]]]`, limited(edn.Limits{Depth: 2}), `^1:3: .*more than 2 levels`},
	{"a.json", `1`, Options{Predicate: "?p"}, `cannot be the predicate`},
	{"a.json", `[1]`, Options{}, `each record is an entity; .*InputOptions.Predicate`},
	{"a.edn", `(p)`, whole, `only a table or a document takes a predicate`},

	{"a.yaml", "a: 1\nb: 2\n'a': 3", whole, `^3:1: .*key "a" twice`},
	{"a.yaml", "1: a\n'1': b", whole, `^2:1: .*key "1" twice`},
	{"a.yaml", "<<: {a: 1}\n<<: {b: 1}", whole, `^2:1: .*key << twice`},
	{"a.yaml", "<<: 1", whole, `^1:5: << merges a map`},
	{"a.yaml", "a: {{ .Values.a }}", whole, `^1:5: this key is a map or a list.*template`},
	{"a.yaml", "a:\n\tb: 1", whole, `^2:1: this is not YAML: .*tab`},
	{"a.yaml", "a: 1\nb: \"x", whole, `^2:\d+: this is not YAML`},
	{"a.yaml", "a: 1\nb: *c", whole, `^2:4: .*unknown anchor`},
	{"a.yaml", "a: &a 1\n---\nb: *a", whole, `^3:4: .*unknown anchor`},
	{"a.yaml", "a: 1\nb: caf\xe9\n", whole, `^2:7: .*UTF-8.*encoding`},
	{"a.yaml", "a: 1\nb: \x1b[2J\n", whole, `^2:4: .*control character`},
	{"a.yaml", "a: &a [1, *a]", whole, `^1:11: the alias \*a lies within its own anchor`},
	{"a.yaml", "a: !!int x", whole, `^1:4: "x" is not a !!int`},
	{"a.yaml", "a: 12e3456", whole, `^1:4: .*too large for a float; put it in quotes`},
	{"a.yaml", "a: 0123456789abcdef", limited(edn.Limits{ValueBytes: 10}), `^1:4: .*longer than 10 bytes`},
	{"a.yaml", "- &a [[1]]\n- [*a]", limited(edn.Limits{Depth: 3}), `^2:4: .*more than 3 levels`},
	{"a.yaml", "- a: 1\n- 2", Options{}, `^2:3: found 2 where a map is needed.*InputOptions.Predicate`},
}

func TestDocuments(t *testing.T) {
	checkAccepted(t, documents)
	checkRefused(t, badDocuments)
}

func TestYAMLWithoutAPredicateGivesWhatItsJSONGives(t *testing.T) {
	yaml := readText("a.yaml", "order: 7\nlines: [&l {amount: 600, a b: x}, *l]\n---\n- db/id: Ann\n  tags: [a, b]\n  none:\n- k: 1.5\n", Options{})
	json := readText("a.json", `{"order": 7, "lines": [{"amount": 600, "a b": "x"}, {"amount": 600, "a b": "x"}]}
		[{"db/id": "Ann", "tags": ["a", "b"], "none": null}, {"k": 1.5}]`, Options{})
	if got, want := fmt.Sprint(yaml.forms, yaml.summary, yaml.err), fmt.Sprint(json.forms, json.summary, json.err); got != want || len(json.forms) < 10 {
		t.Errorf("got %s\nwant %s", got, want)
	}
}

func TestYAMLWarnsOnceOfWhatOtherReadersTakeOtherwise(t *testing.T) {
	var got []string
	for _, note := range readText("a.yaml", "on: 'no'\nb: [yes, no]\nc: [0644, 007]", whole).summary.Notes {
		got = append(got, fmt.Sprint(note.Pos.Line, " ", strings.Fields(note.Msg)[0]))
	}
	if want := []string{"2 yes", "3 0644"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestYAMLIsBounded(t *testing.T) {
	doubling := func(levels int, format string) string {
		text := "a0: &a0 {x: x}\n"
		for i := range levels {
			text += fmt.Sprintf("a%[1]d: &a%[1]d "+format+"\n", i+1, i)
		}
		return text
	}
	const list = "[*a%[2]d, *a%[2]d]"
	for name, c := range map[string]struct {
		text  string
		bound edn.Bound
	}{
		"lists":          {doubling(200, list), edn.ExpansionBound},
		"merges":         {doubling(200, "{<<: "+list+"}"), edn.ExpansionBound},
		"many documents": {strings.Repeat("---\n"+doubling(14, list), 100), edn.ExpansionBound},
		"a long key":     {"- &k " + strings.Repeat("x", 1<<18) + "\n" + strings.Repeat("- {*k : 1}\n", 1000), edn.ExpansionBound},
		"brackets":       {strings.Repeat("[", 1<<20), edn.DepthBound},
		"dashes":         {strings.Repeat("- ", 1<<20), edn.DepthBound},
	} {
		if e, ok := errors.AsType[*edn.Error](readText("a.yaml", c.text, whole).err); !ok || e.Passed != c.bound || e.Pos.Line == 0 {
			t.Errorf("%s: got %v", name, e)
		}
	}
}

func TestAnErrorOfTheReaderIsKept(t *testing.T) {
	for _, name := range []string{"a.json", "a.yaml"} {
		got := read(name, io.MultiReader(strings.NewReader(`["a", `), iotest.ErrReader(io.ErrClosedPipe)), whole)
		if !errors.Is(got.err, io.ErrClosedPipe) || len(got.forms) > 0 {
			t.Errorf("%s gives %s, %v", name, got.text(), got.err)
		}
	}
}

func TestADocumentOutlastsTheWindowsThatItWasReadThrough(t *testing.T) {
	var elements []string
	for i := range 70_000 {
		elements = append(elements, fmt.Sprintf(`"element %d"`, i))
	}
	text := strings.Repeat("1\n[0, ["+strings.Join(elements, ",\n")+"], 2]\n", 2)
	want := "(p 1) (p [0 [" + strings.Join(elements, " ") + "] 2])"
	if got := readText("a.json", text, Options{Predicate: "p", Recycler: &edn.Recycler{Lag: 1}}); got.err != nil || got.text() != want+" "+want {
		t.Errorf("got %s, %v", edn.Excerpt(got.text()), got.err)
	}
}

func addDocuments(f *testing.F, format string) {
	for i, c := range slices.Concat(documents, badDocuments) {
		if strings.Contains(c.name, format) {
			f.Add(c.text, uint8(i))
		}
	}
}

func FuzzJSONDocuments(f *testing.F) {
	addDocuments(f, "json")
	f.Fuzz(func(t *testing.T, text string, split uint8) {
		got := checkAnyInput(t, "a.json", text, split, whole)
		if got.err == nil && len(got.forms) == 1 && utf8.ValidString(text) && !json.Valid([]byte(strings.TrimPrefix(text, "\ufeff"))) {
			t.Fatal("accepted, but encoding/json refuses it")
		}
	})
}

func FuzzYAML(f *testing.F) {
	addDocuments(f, "yaml")
	f.Fuzz(func(t *testing.T, text string, _ uint8) {
		checkAnyInput(t, "a.yaml", text, 255, whole)
		checkAnyInput(t, "a.yaml", text, 255, Options{})
	})
}
