package input

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/tms/tms/internal/lang/edn"
)

func TestApostrophes(t *testing.T) {
	checkAccepted(t, []example{
		{"p.csv", "a,b,c,d\n'=1+1,'12,',''-x\n'tis,'a\\nb,'a\\qb,'007", Options{}, `(p "=1+1" "12" "" "'-x") (p "'tis" "a\nb" "'a\\qb" "'007")`},
		{"p.facts", "'=1\t'12", Options{}, `(p "'=1" "'12")`},
	})
}

// FuzzWrittenCells checks that any text comes back, and that neither a spreadsheet nor a terminal acts on its cell.
func FuzzWrittenCells(f *testing.F) {
	for _, text := range []string{
		"", " ", "'", "''", "'tis", "a", " a", "a\u00a0", "12", "'12", "-3", "1e+16", "1,234", "007", "=1+1", " @x", "'=x", "＝1", "\t=1", `=C:\new`, `'a\nb`, `a\nb`,
		"a\nb", "a\r\nb", "\x1b[2J\u202e", "\ufeffa", `"`, `"a" b`, `a,"b"`, "a;b", "a|b", "\\\"\n",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		cell := Mark(text)
		if !utf8.ValidString(text) {
			t.Skip()
		} else if strings.IndexAny(strings.TrimSpace(cell), "=+-@") == 0 || strings.ContainsFunc(cell, unicode.IsControl) {
			t.Fatalf("%q is written as %q", text, cell)
		}
		for name, delimiter := range map[string]byte{"p.csv": ',', "p.tsv": '\t'} {
			for width := 1; width <= 2; width++ {
				table := AppendRow(AppendRow(nil, []string{"first", "second"}[:width], delimiter), []string{cell, cell}[:width], delimiter)
				got := readText(name, string(table), Options{Header: true})
				if want := edn.NewString(text); got.err != nil || len(got.forms) != 1 || len(got.forms[0].Items) != 1+width || !edn.Equal(&got.forms[0].Items[width], &want) {
					t.Fatalf("%q, written as %q, gives %s", text, table, got)
				}
			}
		}
	})
}
