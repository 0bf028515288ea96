package input

import (
	"fmt"
	"strings"
	"testing"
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
		"Staff, 2024\nBy:,HR\n\nname,age,score\nAnn,31,1.5\nBob,45,\n",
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
	{"p.csv", "a;b\n1,234;x", Options{}, `(p 1.234 "x")`},
	{"p.csv", "a;b\n1.234;0.5", Options{}, `(p 1.234 0.5)`},
	{"p.csv", "a;b\n1.234;0,5", Options{Decimal: ','}, `(p "1.234" 0.5)`},
	{"p.tsv", "a\tb\n\"Weird Al\" Y\t\"x\ty\"", Options{}, `(p "\"Weird Al\" Y" "x\ty")`},
	{"p.facts", "a,b\t1\n\"c\t\n", Options{}, `(p "a,b" 1) (p "\"c" nil)`},
	{"p.tsv", "a;b\n1;2", Options{}, `(p 1 2)`},
	{"p.tsv", "full name\nSmith, J\nDoe, J", Options{}, `(p "Smith, J") (p "Doe, J")`},
	{"p.facts", ";\n,", Options{}, `(p ";") (p ",")`},
}

var badTables = []example{
	{"p.csv", "a,b\n1,2\n3\n4,5", Options{}, "^3:1: this row has 1 cell .*--ragged"},
	{"p.csv", "a,b\nx,y\nSmith, J,\nz,w", Options{}, "^3:1: this row has 3 cells .*quotes"},
	{"p.csv", "a,b\nx,y,z\nu,v,w", Options{}, "^2:1: .*--skip"},
	{"p.csv", "name\nAnn\nSmith, J\nBob", Options{}, "^3:1: this row has 2 cells"},
	{"p.csv", "ann,admin\nbob,dev\ncat,admin", Options{}, "^1:1: .*admin is also a value in its column.*--no-header"},
	{"p.csv", "u1,ops\nu27,dev", Options{}, "^1:1: .*u1 looks like the u27 below it.*--no-header"},
	{"p.csv", "Ann,ann@example.org\nBob,", Options{}, "^1:1: .*ann@example.org looks like data"},
	{"p.csv", "Ann,31\nBob,45", Options{}, "^1:1: .*31 looks like data.*--no-header"},
	{"p.csv", "Ann,2024-01-02\nBob,2024-01-03", Options{}, "looks like data"},
	{"p.csv", "GDP,,\nland,2020,2021\nx,1,2", Options{}, "^2:1: .*--skip 1"},
	{"p.csv", "Staff\nAnn,31", Options{NoHeader: true}, "^2:1: .*--skip"},
	{"p.csv", "a,b;c\nd,e;f", Options{}, "--delimiter"},
	{"p.csv", "tags\na;b\nc;d", Options{}, "--delimiter"},
	{"p.csv", "a;b\n1.234;x", Options{}, "^2:1: .*--decimal"},
	{"p.csv", "a;b\n1,234;0.5", Options{}, "--decimal"},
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
		"{1 1} the lines above line 3 were skipped", "leaves columns unnamed", `"1,234.5" in column 2`,
		"{6 1} this row repeats the header", "{8 1} the last row looks like a total", "has 2 numbers and 2 strings", "give --decimal ,",
	} {
		if !strings.Contains(notes, want) {
			t.Errorf("%s lacks %q", notes, want)
		}
	}
}

func TestAHeaderThatMayBeDataIsNoted(t *testing.T) {
	for text, want := range map[string]int{"ann,bob\nbob,cat": 1, "parent,child\nbob,cat": 0} {
		if got := readText("p.csv", text, Options{}); got.text() != `(p "bob" "cat")` || len(got.summary.Notes) != want {
			t.Errorf("%q gives %s, with the notes %v", text, got.text(), got.summary.Notes)
		}
	}
}
