package input

import (
	"slices"
	"strings"
	"testing"

	"github.com/tms/tms/internal/input/entity"
	"github.com/tms/tms/internal/lang/edn"
)

const (
	email  = "{:db/ident :email :db/unique :db.unique/identity} "
	friend = "{:db/ident :friend :db/valueType :db.type/ref} "

	emailFacts  = "(:db/ident :email :email) (:db/unique :email :db.unique/identity) "
	friendFacts = "(:db/ident :friend :friend) (:db/valueType :friend :db.type/ref) "
)

var entities = []example{
	{"p.edn", "{:db/id :n :db/cardinality :db.cardinality/one} {:db/id a :n 1} {:db/id a :n 2}", Options{},
		"(:db/cardinality :n :db.cardinality/one) (:n a 1) (retract (:n a 1)) (:n a 2)"},
	{"p.edn", "{:n 1} {:n 1} (p) {:n 2} {:m [:n 2]}", Options{}, "(:n E1 1) (:n E2 1) (p) (:n E3 2) (:m E4 E3)"},
	{"p.edn", "({:db/id x :a (1 (2))} (:db/add x :b (3))) (:db/retract x :a 1)", Options{}, "(:a x 1) (:a x [2]) (:b x [3]) (retract (:a x 1))"},
	{"p.edn", "{:db/id x :a [1 2]} [:db/retract x :a] [:db/retract x :b]", Options{}, "(:a x 1) (:a x 2) (retract (:a x 1)) (retract (:a x 2))"},
	{"p.edn", `{:db/id 1 :_c [2 y] :p/_c {:n 3} :_id "s" :_ 4}`, Options{}, `(:c 2 1) (:c y 1) (:n E1 3) (:p/c E1 1) (:_id 1 "s") (:_ 1 4)`},
	{"p.edn", `{:db/id 1 :_c "u"} {:db/id "u" :n 2}`, Options{}, `(:c "u" 1) (:n "u" 2)`},
	{"p.edn", `{:db/ident :_id :db/cardinality :db.cardinality/many} {:_id 5} {:p/_c 5}`, Options{},
		"(:db/ident :_id :_id) (:db/cardinality :_id :db.cardinality/many) (:_id E1 5) (:p/c 5 E2)"},
	{"p.edn", `{:db/id a :mail "a"} {:db/id b :boss [:mail "a"]} [:db/retract b :boss [:mail "a"]] [b :v [:mail "a"]] {:db/id b :w [[:mail "a"]]}`, Options{},
		`(:mail a "a") (:boss b a) (retract (:boss b a)) (:v b [:mail "a"]) (:w b [:mail "a"])`},
	{"p.json", `{"db/id": -1, "_c": 2} {"db/id": -1, "_c": 3}`, Options{}, "(:_c -1 2) (:_c -1 3)"},
	{"p.edn", `[[:db/add "u" :a 1]] [[:db/retract "u" :a 1] ["u" :b 2]]`, Options{}, `(:a "u" 1) (retract (:a "u" 1)) (:b "u" 2)`},
	{"p.edn", `[{:db/id "u" :n "u"}] [{:db/id "u" :n "u"} ["u" :b 2]]`, Options{}, `(:n "u" "u") (:n E1 "u") (:b E1 2)`},
	{"p.edn", `[{:db/id "datomic.tx" :a 1} [:db/add :db/current-tx :b 2]] [{:db/id #db/id[:db.part/tx] :a 1}]`, Options{}, "(:a E1 1) (:b E1 2) (:a E2 1)"},
	{"p.edn", email + `{:email nil} {:email nil}`, Options{}, emailFacts + "(:email E1 nil) (:email E2 nil)"},
	{"p.edn", email + `{:f [{:email 1} {:email 1}] :g [:email 1]}`, Options{}, emailFacts + "(:email E1 1) (:f E2 E1) (:email E1 1) (:f E2 E1) (:g E2 E1)"},
	{"p.edn", friend + `{:db/id 5 :db/ident :al} {:db/id :al :friend :al :tag :al}`, Options{}, friendFacts + "(:db/ident 5 :al) (:friend 5 5) (:tag 5 :al)"},
	{"p.edn", `{:db/ident :xy :db/valueType :db.type/tuple} {:db/id a :xy [:p/q 2]}`, Options{}, "(:db/ident :xy :xy) (:db/valueType :xy :db.type/tuple) (:xy a [:p/q 2])"},
	{"p.edn", `#datascript/DB {:schema nil :datoms [[1 :a ["b"] 536870913]]} [#datascript/Datom [1 :a 2 536870914 false]]`, Options{},
		`(:a 1 ["b"]) (retract (:a 1 2))`},
	{"p.edn", "(p a) {:db/id x :a 1 :b [2 [3]] :c #{4} :d nil :e []} (q)", Options{}, "(p a) (:a x 1) (:b x 2) (:b x [3]) (:c x 4) (:d x nil) (q)"},
	{"p.edn", "[(p a) [x :a [1]] [:db/add x :a 2] [:db/retract x :a 2]] []", Options{}, "(p a) (:a x [1]) (:a x 2) (retract (:a x 2))"},
	{"p.edn", "[[{:db/id x :a 1}] [[y :a 2]]] [[:a 2] :b 3]", Options{}, "(:a x 1) (:a y 2) (:b y 3)"},
	{"p.edn", "#:p{:n 1 :pets [#:q{:n 2} #:db{:id 9}] :home {:db/id h :n 3}}", Options{},
		"(:p/n E1 1) (:q/n E2 2) (:p/pets E1 E2) (:p/pets E1 9) (:n h 3) (:p/home E1 h)"},
	{"p.edn", "{:a 1 :b {:c 2}} {:b {:c 2} :a 1} {:c 2.0}", Options{}, "(:a E1 1) (:c E2 2) (:b E1 E2) (:c E3 2) (:b E4 E3) (:a E4 1) (:c E5 2.0)"},
	{"p.edn", "{:db/id #db/id[:u -1] :f #db/id[:u -2]} [#db/id[:u -2] :a 1] (not (p #db/id[:u -1]))", Options{}, "(:f E1 E2) (:a E2 1) (not (p E1))"},
	{"p.edn", "{:db/id #db/id[:u] :a 1} {:db/id #db/id[:u] :a 1}", Options{}, "(:a E1 1) (:a E2 1)"},
	{"p.json", "[{\"db/id\": 1,\r\n \"a\": [true, false, null, -1.5e2, 12345678901234567890, \"?x\", [1]]}, {}] []", Options{},
		`(:a 1 true) (:a 1 false) (:a 1 nil) (:a 1 -150.0) (:a 1 12345678901234567890N) (:a 1 "?x") (:a 1 [1])`},
	{"p.jsonl", `{"a": {"b": "\/\u00e9\ud83d\ude00\n"}}` + "\n\n" + `{"b": "/é😀\n"}`, Options{}, `(:b E1 "/é😀\n") (:a E2 E1) (:b E3 "/é😀\n")`},
	{"p.json", `{"first name": 1, "@id": 2, "": 3, "a) (b": 4, "p/q": 5}`, Options{},
		"(:first%20name E1 1) (:%40id E1 2) (:% E1 3) (:a%29%20%28b E1 4) (:p/q E1 5)"},
}

var badEntities = []example{
	{"p.edn", "\n[a b]", Options{}, `^2:1: \[a b\] is not a datom`},
	{"p.edn", "[:db/add x :a]", Options{}, "not a datom"},
	{"p.edn", "{:db/id a\n :friend [:user/email \"b\"]}", Options{}, `^2:10: the lookup reference \[:user/email "b"\] matches no entity`},
	{"p.edn", `{:db/id a :mail "a"} {:db/id b :boss [:mail "b"]}`, Options{}, "matches no entity"},
	{"p.edn", `{:_id 5 :name "Ann"}`, Options{}, ":_id may be an attribute, or the reverse of :id"},
	{"p.edn", `{:_type :user}`, Options{}, ":_type may be an attribute"},
	{"p.edn", "[a :n 1] [b :n 1] [[:n 1] :m 2]", Options{}, "both a and b have it"},
	{"p.edn", "{:db/id a :f #db/id[:u -2]}", Options{}, "has no facts in this transaction"},
	{"p.edn", "[{:db/id #db/id[:u -2] :a 1}] (p #db/id[:u -2])", Options{}, "has no facts in this transaction"},
	{"p.edn", friend + `[{:db/id "u" :n 1}] [{:friend "u"}]`, Options{}, "has no facts in this transaction"},
	{"p.edn", friend + "{:friend :nobody}", Options{}, "none is named :nobody"},
	{"p.edn", `[{:db/id -2 :n 1}] [{:f -2} {:db/id -2 :n 2}]`, Options{}, "-2 may be a plain value or the temporary id.*:db.type/ref"},
	{"p.edn", email + "{:db/id a :email 1} {:db/id b :email 1}", Options{}, "is unique, and a has the value 1"},
	{"p.edn", email + "{:db/id a :email 1} {:db/id b :email 2} {:email [1 2]}", Options{}, "one entity by :email 1 and another by :email 2"},
	{"p.edn", "{:db/ident :n :db/unique :db.unique/value} {:n 1} {:n 1}", Options{}, "is unique"},
	{"p.edn", "{:email 1} {:email 1} " + email, Options{}, "two entities have :email 1 already; load the schema before"},
	{"p.edn", "{:db/id a :n [1 2]} {:db/ident :n :db/cardinality :db.cardinality/one}", Options{}, "a has two values of :n"},
	{"p.edn", email + "{:db/id a :_email b}", Options{}, "reverses :email, whose values are not entities"},
	{"p.edn", `{:db/ident :k :db/valueType :db.type/ref :db/unique :db.unique/identity} {:db/id "u" :k "u"}`, Options{}, "lead back to it"},
	{"p.edn", "#datascript/DB {:datoms [[1 2 3]]}", Options{}, "^1:26: .*not a datom as DataScript"},
	{"p.edn", "#datascript/DB {:eavt []}", Options{}, "not a database as DataScript"},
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

func TestATemporaryIDReachesPastTheBatch(t *testing.T) {
	text := email + `[{:db/id ann :email "a"}] [[:db/add "u" :age 3]` + strings.Repeat("\n(filler)", 10000) + `[:db/add "u" :email "a"]]`
	got := read("p.edn", &pieces{text, 101}, Options{})
	if got.err != nil || !strings.Contains(got.text(), "(:age ann 3)") {
		t.Errorf("gives %.200s, %v", got.text(), got.err)
	}
	got = readText("p.edn", text, Options{Limits: edn.Limits{ValueBytes: 100}})
	if got.err == nil || !strings.Contains(got.err.Error(), "held in memory") {
		t.Errorf("past the limit it gives %v", got.err)
	}
}

func TestLayoutChangesNoName(t *testing.T) {
	const text = "[{:db/id #db/id[:u -1] :a {:b 1}}\n{:b 1}\n{:b 1}]\n[{:db/id #db/id[:u -1] :a {:b 1}}]"
	want := readText("p.edn", text, Options{}).names()
	if got := readText("dir/q.edn", "; saved again\r\n"+strings.ReplaceAll(text, "\n", ",\r\n  "), Options{}).names(); !slices.Equal(got, want) {
		t.Errorf("gives %v, and then %v", want, got)
	}
}

func TestEntityNotes(t *testing.T) {
	const one = "{:db/ident :a :db/cardinality :db.cardinality/one} "
	for text, want := range map[string]string{
		`{:db/id a :friend [:email "b"]}`:                      "one fact for each element",
		`{:db/id a :friend [:role/dev :role/ops]}`:             "",
		`[{:db/id -1 :a 1}] [{:db/id -1 :a 2}]`:                "-1 is a temporary id",
		`{:db/id #db/id[-1] :a 1} (settle) [#db/id[-1] :a 2]`:  "#db/id [-1] is a temporary id",
		`[{:db/id "datomic.tx" :a 1}] [{:db/id "datomic.tx"}]`: "",
		one + `[[x :a 1] [x :a 2]]`:                            "both 1 and 2; the later one is kept",
		one + `[[x :a 1]] [[x :a 2]] [x :a 3]`:                 "",
	} {
		got := readText("p.edn", text, Options{})
		if notes := got.summary.Notes; got.err != nil || (len(notes) == 0) != (want == "") || len(notes) > 0 && !strings.Contains(notes[0].Msg, want) {
			t.Errorf("%s gives the notes %v, %v", text, notes, got.err)
		}
	}
}

func TestRepeatedElements(t *testing.T) {
	const text = `{"a": [1, 2], "b": [{}, {}], "c": [10, 10, 5]} {"c": [1, 1]}`
	if got := readText("p.json", text, Options{}).summary.Repeats; !slices.Equal(got, []entity.Repeat{{Pos: edn.Pos{Line: 1, Column: 40}, Attribute: ":c", Value: "10"}}) {
		t.Errorf("finds %v", got)
	}
	if got := readText("p.json", text, Options{Distinct: true}).summary.Repeats; got != nil {
		t.Errorf("with Distinct, finds %v", got)
	}
}

func TestOtherExtensions(t *testing.T) {
	checkAccepted(t, []example{
		{"p.jsonld", `{"db/id": 1, "@type": "x"}`, Options{}, `(:%40type 1 "x")`},
		{"p.GeoJSON", `{"db/id": 1, "a": 2}`, Options{}, `(:a 1 2)`},
		{"p.xml", `(p a)`, Options{Format: "edn"}, `(p a)`},
	})
	checkRefused(t, []example{
		{"p.ttl", "@prefix a: <b> .", Options{}, "this is RDF in Turtle"},
		{"Q1.XLSX", "PK\x03\x04", Options{}, "an Excel workbook.*as CSV"},
		{"p.xml.gz", "", Options{}, "this is XML"},
		{"p.toml", "a: 1", Options{}, "this is TOML"},
	})
}
