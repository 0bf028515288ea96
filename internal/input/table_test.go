package input

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/schema"
)

func TestTablesAsTheyAreSaved(t *testing.T) {
	const want = `(p "Ann" 31 1.5) (p "Bob" 45 nil)`
	var examples []example
	for _, text := range []string{
		"name,age,score\nAnn,31,1.5\nBob,45,\n",
		"name,age,score\r\nAnn,31,1.5\r\nBob,45,",
		"name,age,score\rAnn,31,1.5\rBob,45,\r",
		"\n\nname , age, score\n\n Ann\u00a0, 31 ,\t1.5\n  \nBob,45,\n,,\n\n",
		`"name","age","score"` + "\n" + `"Ann", "31" ,"1.5"` + "\n" + `"Bob","45",""`,
		"name,age,score,\nAnn,31,1.5,\nBob,45,,\n",
		"name,age,score\nAnn,31,1.5,\nBob,45,,\n",
		"name;age;score\nAnn;31;1,5\nBob;45;\n",
		"name;age;score\nAnn;31;1.5\nBob;45;\n",
		"name\tage\tscore\nAnn\t31\t1.5\nBob\t45\t\n",
		"sep=:\nname:age:score\nAnn:31:1.5\nBob:45:\n",
		"Staff\nname,age,score\nAnn,31,1.5\nBob,45,\n",
		"Staff,,\n,,\nname,age,score\nAnn,31,1.5\nBob,45,\n",
		"Our staff\nname;age;score\nAnn;31;1,5\nBob;45;\n",
	} {
		examples = append(examples, example{"p.csv", text, Options{}, want})
	}
	checkAccepted(t, examples)
}

var tables = []example{
	{"p.csv", "", Options{}, ""},
	{"p.csv", "a,b", Options{}, ""},
	{"p.csv", "a\n007\n+47\n12E3\n-0.0\n1e-05\n1.5e3\n1.\n99999999999999999999\n1.0e999", Options{},
		`(p "007") (p "+47") (p "12E3") (p 0.0) (p 1e-05) (p 1500.0) (p "1.") (p 99999999999999999999N) (p "1.0e999")`},
	{"p.csv", "a,b,c,d\n?x,_,nil,:k\ntrue,(retract (q)),=1+1,\x1b[2J", Options{},
		`(p "?x" "_" "nil" ":k") (p "true" "(retract (q))" "=1+1" "\u001b[2J")`},
	{"p.csv", "a,b\n\"x,\"\"y\"\"\r\nz\",\" s \"\n5\" nail,\"1,5\"", Options{}, `(p "x,\"y\"\nz" " s ") (p "5\" nail" "1,5")`},
	{"p.csv", ",a\n0,x", Options{}, `(p 0 "x")`},
	{"p.csv", "a,b,\n1,2,3", Options{}, `(p 1 2 3)`},
	{"p.csv", "a,b\n1,2", Options{NoHeader: true}, `(p "a" "b") (p 1 2)`},
	{"p.csv", "\ufeffx,1\n\ufeffy,2\n\ufeff\"z\",3\n\ufeff", Options{NoHeader: true}, `(p "x" 1) (p "y" 2) (p "z" 3)`},
	{"p.csv", "word,count\nword,7", Options{}, `(p "word" 7)`},
	{"p.csv", "line1,line2\n1 High St,Flat 2", Options{}, `(p "1 High St" "Flat 2")`},
	{"p.csv", "name,meaning\nname,in full", Options{Header: true}, `(p "name" "in full")`},
	{"p.csv", "a,2020\nx,2", Options{Header: true}, `(p "x" 2)`},
	{"p.csv", "\"junk\nk,1\na,b\n1,2", Options{Skip: 2}, `(p 1 2)`},
	{"p.csv", "a\nb", Options{Skip: 5}, ""},
	{"p.csv", "a,b\n1\n1,2,3\n4,5", Options{Ragged: true}, `(p 1 nil) (p 1 2 3) (p 4 5)`},
	{"p.csv", "tags\na;b\nc;d", Options{Delimiter: ','}, `(p "a;b") (p "c;d")`},
	{"p.csv", "a;b\n1,234;0,5", Options{}, `(p 1.234 0.5)`},
	{"p.csv", "a;b\n1,234;1,234,567.5", Options{Decimal: '.'}, `(p 1234 1234567.5)`},
	{"p.csv", "a;b\n1.234;0.5", Options{}, `(p 1.234 0.5)`},
	{"p.csv", "a;b\n1.234;0,5", Options{Decimal: ','}, `(p 1234 0.5)`},
	{"p.tsv", "a\tb\n\"Weird Al\" Y\t\"x\ty\"", Options{}, `(p "\"Weird Al\" Y" "x\ty")`},
	{"p.facts", "a,b\t1\n\"c\t\n", Options{}, `(p "a,b" 1) (p "\"c" "")`},
	{"p.facts", "\n x\t 1\n\t\n\n", Options{}, `(p " x" " 1") (p "" "")`},
	{"p.facts", "\na \n \n", Options{}, `(p "") (p "a ") (p " ")`},
	{"p.tsv", "a\tb\nx\t\"big\ny\tmid\nz\t5\"\n", Options{}, `(p "x" "\"big") (p "y" "mid") (p "z" "5\"")`},
	{"p.tsv", "a\tb\n\"big\tx\n\n5\"\tz\n\"k\t6\"\nw\t\"open", Options{}, `(p "\"big" "x") (p "5\"" "z") (p "\"k" "6\"") (p "w" "\"open")`},
	{"p.tsv", "size\n\"big\nmid\n5\"\n", Options{}, `(p "\"big") (p "mid") (p "5\"")`},
	{"p.tsv", "a\tb\tc\nx\t\"two\nlines\"\t\"and \"\"\r\nmore\"\n", Options{}, `(p "x" "two\nlines" "and \"\nmore")`},
	{"p.csv", "a,n\nx,1.5\ny,2\nSum,3.5\n,\n\n", Options{Total: true}, `(p "x" 1.5) (p "y" 2)`},
	{"p.tsv", "a;b\n1;2", Options{}, `(p 1 2)`},
	{"p.tsv", "full name\nSmith, J\nDoe, J", Options{}, `(p "Smith, J") (p "Doe, J")`},
	{"p.facts", ";\n,", Options{}, `(p ";") (p ",")`},
}

var badTables = []example{
	{"p.csv", "alice,\nbob,\ncarol,fraud\ndave,left", Options{}, "^1:1: the lines above line 3 could be a title or rows"},
	{"p.csv", "alice,\ncarol,fraud\ndave,left", Options{}, "^1:1: the lines above line 2 could be"},
	{"p.csv", "alice,x,\ncarol,y,fraud", Options{}, "^1:1: .*no name for column 3"},
	{"p.csv", "Staff, 2024\nBy:,HR\n\nname,age,score\nAnn,31,1.5\nBob,45,\n", Options{}, "Skip: 3"},
	{"p.csv", "a;b\n1,234;x", Options{}, "^2:1: .*decimals or thousands"},
	{"p.csv", "a,n\nx,1\ny,2\nz,4", Options{Total: true}, "^4:1: this last row should be a total"},
	{"p.facts", "a\tb\nc d\n", Options{}, "^2:1: this row has 1 cell.*one tab"},
	{"p.csv", "a,b\n1,2\n3\n4,5", Options{}, "^3:1: this row has 1 cell .*Ragged: true"},
	{"p.csv", "a,b\nx,y\nSmith, J,\nz,w", Options{}, "^3:1: this row has 3 cells .*quotes"},
	{"p.csv", "a,b\nx,y,z\nu,v,w", Options{}, "^2:1: .*Skip"},
	{"p.csv", "name\nAnn\nSmith, J\nBob", Options{}, "^3:1: this row has 2 cells"},
	{"p.csv", "ann,admin\nbob,dev\ncat,admin", Options{}, "^1:1: .*admin is also a value in its column.*NoHeader: true"},
	{"p.csv", "u1,ops\nu27,dev", Options{}, "^1:1: .*u1 looks like the u27 below it.*NoHeader: true"},
	{"p.csv", "Ann,ann@example.org\nBob,", Options{}, "^1:1: .*ann@example.org looks like data"},
	{"p.csv", "Ann,31\nBob,45", Options{}, "^1:1: .*31 looks like data.*NoHeader: true"},
	{"p.csv", "Ann,2024-01-02\nBob,2024-01-03", Options{}, "looks like data"},
	{"p.csv", "GDP,,\nland,2020,2021\nx,1,2", Options{}, "^1:1: .*Skip: 1"},
	{"p.csv", "Staff\nAnn,31", Options{NoHeader: true}, "^2:1: .*Skip"},
	{"p.csv", "a,b;c\nd,e;f", Options{}, "InputOptions.Delimiter"},
	{"p.csv", "tags\na;b\nc;d", Options{}, "InputOptions.Delimiter"},
	{"p.csv", "a;b\n1.234;x", Options{}, "^2:1: .*Decimal: "},
	{"p.csv", "a;b\n1,234;0.5", Options{}, "Decimal: "},
	{"p.csv", "a,b\né,\"x\ny,z\n", Options{}, "^2:3: .*never closed"},
	{"p.csv", "a,b\n\"x\"y,z\n", Options{}, "^2:1: .*after its closing quote"},
}

func TestTables(t *testing.T) {
	checkAccepted(t, tables)
	checkRefused(t, badTables)
}

func TestTableSummary(t *testing.T) {
	got := readText("p.csv", "Staff\n\nname;a\x1bge\nAnn;1,5\n\nname;a\x1bge\nBob;n/a\nTotal;1,5\n", Options{}).summary
	const want = `4 rows of p; header on line 3: name, a\u001bge; split at ';'; decimal commas; 2 lines skipped at the top; 1 blank row skipped`
	if got.String() != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	notes := fmt.Sprint(got.Notes, readText("p.tsv", "a\t\tc\n1,5\t1,234.5\tx", Options{}).summary.Notes)
	for _, want := range []string{
		"{1 1} this line was skipped as a title", "leaves columns unnamed", `"1,234.5" in column 2`,
		"{6 1} this row repeats the header", "has 2 numbers and 2 strings", "is decimal",
	} {
		if !strings.Contains(notes, want) {
			t.Errorf("%s lacks %q", notes, want)
		}
	}
}

// under returns the options that read a table by the schema (set/schema TEXT).
func under(t *testing.T, text string, opts Options) Options {
	t.Helper()
	forms, err := edn.Parse("(set/schema "+text+")", edn.Limits{})
	if err != nil {
		t.Fatal(err)
	}
	known := Schemas{}
	known.Note(forms, false)
	opts.Schema = func(predicate string) *schema.Schema { return known[predicate] }
	return opts
}

func TestTablesByTheirSchemas(t *testing.T) {
	person := under(t, "(p [first-name :symbol] [age :int :optional])", Options{})
	texts := under(t, "(p [a :string] [b :string])", Options{})
	var examples []example
	for _, text := range []string{
		"first-name,age\nann,31\nbob,", "AGE;Note;First Name\n031;x;ann\n;y;bob", "ann,31.0\nbob,",
		"Staff\nby HR\n\nfirst_name,age,\nann,+31,\nbob,,",
	} {
		examples = append(examples, example{"p.csv", text, person, "(p ann 31) (p bob nil)"})
	}
	checkAccepted(t, append(examples, []example{
		{"p.csv", "b,a\n3.10,\nb,007", texts, `(p "" "3.10") (p "007" "b")`},
		{"p.csv", "x,y", under(t, "(p [a :string] [b :keyword]) :no-header", Options{}), `(p "x" :y)`},
		{"p.csv", "a,b\nx,y", under(t, "(p [a :string] [b :string])", Options{NoHeader: true}), `(p "x" "y")`},
		{"p.facts", " 1\t\n", texts, `(p " 1" "")`},
		{"p.csv", "n,n\n1,2\n1,2", under(t, "(p [at :row] [n :float] [n :decimal])", Options{}), `(p "p.csv:2" 1.0 2M) (p "p.csv:3" 1.0 2M)`},
		{"p.csv", "a;b;c\nTRUE;2024-03-31 09:30;12,50\nno;2024-03-31;007", under(t, "(p [a :boolean] [b :inst] [c :number])", Options{}),
			`(p true #inst "2024-03-31T09:30:00Z" 12.5) (p false #inst "2024-03-31T00:00:00Z" 7)`},
		{"p.csv", "a,n\nx,1\ny,2\n,3\n", under(t, "(p [a :symbol] [n :int]) :total", Options{}), `(p x 1) (p y 2)`},
	}...))
	checkRefused(t, []example{
		{"p.csv", "first-name,years\nann,31", person, `^1:1: the header \(first-name, years\) lacks age`},
		{"p.csv", "first-name,age\nann,1\nbob,5\n,6\n", person, "^4:1: .*Total: true"},
		{"p.csv", "x,y\nz,w", texts, "lacks a, b.*:no-header"},
		{"p.csv", "x,y\na,b", texts, "^1:1: the header of p is on line 2"},
		{"p.csv", "a,b,A\nx,y,z", texts, "more than one column a"},
		{"p.facts", "x y\n", texts, "^1:1: this row has 1 cell"},
		{"p.csv", "first-name,age\nann,31\n?x,1", person, `^3:1: "\?x" does not fit \[first-name :symbol\]`},
		{"p.csv", "first-name,age\nnil,1", person, `"nil" does not fit`},
		{"p.csv", "first-name,age\nann,31.5", person, `"31.5" does not fit`},
		{"p.csv", "first-name,age\nann,\"1,000\"", person, "which mark is decimal"},
		{"p.csv", "first-name,age\n,1", person, `an empty cell.*\[first-name :symbol :optional\]`},
		{"p.csv", "a\n01/02/2024", under(t, "(p [a :inst])", Options{}), "write it as 2024-03-31"},
	})
}

func TestShortNumbersAreReadAsLongOnesAre(t *testing.T) {
	random, reader, taken := rand.New(rand.NewPCG(1, 2)), table{decimal: '.'}, 0
	for range 100_000 {
		cell := make([]byte, 1+random.IntN(17))
		for i := range cell {
			cell[i] = "00123456789."[random.IntN(12)]
		}
		var quick, full edn.Value
		places, ok := reader.setShortNumber(&quick, string(cell), edn.Pos{})
		if !ok {
			continue
		}
		n := scanNumeral(string(cell))
		if taken++; !n.ok || int(n.places) != places || !full.SetNumber(edn.Pos{}, string(cell)) || !edn.Equal(&quick, &full) {
			t.Fatalf("%s gives %s, want %s", cell, quick, full)
		}
	}
	if taken < 50_000 {
		t.Errorf("the shortcut took only %d", taken)
	}
}

func TestATitleAboveOneColumnIsNoted(t *testing.T) {
	for text, want := range map[string]int{"Staff\n\nname\nann": 1, "# by HR\nname\nann": 1, "name\nann\n\nbob": 0, "_id\n\nann\n\nbob": 0} {
		if notes := readText("p.csv", text, Options{}).summary.Notes; len(notes) != want {
			t.Errorf("%q has the notes %v", text, notes)
		}
	}
}
