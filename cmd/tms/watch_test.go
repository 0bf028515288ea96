//go:build unix

package main

import (
	"os"
	"strings"
	"testing"
)

func watching(t *testing.T, args ...string) *screen {
	t.Helper()
	s := onScreen(t, append([]string{"load", "--watch"}, args...)...)
	s.expect("Ctrl-C stops\n")
	return s
}

func TestWatchPrintsWhatASaveChanges(t *testing.T) {
	inScratch(t, map[string]string{"birds.edn": birdsText, "age.csv": "name,years\nOpus,7\n"})
	s := watching(t, "birds.edn", "age.csv")

	saveText(t, "birds.edn", birdsText+"(bird Wren)\n")
	s.expect(" birds.edn\n+ (bird Wren)\n+ (flies Wren)  ; default\n9 beliefs")

	saveText(t, "birds.edn", "(bird Wren)\n(bird")
	s.expect("birds.edn:2:1: ", "2 | (bird", "the last good state stands")
	succeed(t, os.Remove("birds.edn"))
	s.expect("birds.edn is missing")

	saveText(t, "birds.edn~", birdsText)
	succeed(t, os.Rename("birds.edn~", "birds.edn"))
	s.expect(" birds.edn\n- (bird Wren)\n- (flies Wren)\n7 beliefs")

	saveText(t, "age.csv", "who,years\nOpus,8\n")
	s.expect("header on line 1: who, years\n- (age \"Opus\" 7)\n+ (age \"Opus\" 8)\n")

	s.press(keyCtrlC)
	s.exits(exitDone)
	if got, _ := piped(t, "", "ask", "(flies Robin)"); !strings.HasSuffix(got, "believed\n") {
		t.Errorf("the load is not remembered: %q", got)
	}
}

func TestWatchWaitsForABadFileToBeMended(t *testing.T) {
	inScratch(t, map[string]string{"a.edn": "(p 1"})
	s := watching(t, "a.edn", "--format", "json")
	saveText(t, "a.edn", "(p 1)")
	s.expect(`{"saved":["a.edn"],"changes":[{"sentence":"(p 1)","was":"absent","is":"believed","was_class":null,"class":"monotonic"}],"beliefs":1,`)
}

func TestWatchStoresEachSave(t *testing.T) {
	inScratch(t, map[string]string{"a.edn": "(p 1)", "b.edn": "(q 1)"})
	piped(t, "", "load", "b.edn", "--db", "kb.db")
	s := watching(t, "a.edn", "--db", "kb.db")
	saveText(t, "a.edn", "(p 2)")
	s.expect("- (p 1)\n+ (p 2)\n")
	if got, _ := piped(t, "", "dump", "--db", "kb.db"); got != "in monotonic (p 2)\nin monotonic (q 1)\n" {
		t.Errorf("the database has %q", got)
	}
}

func TestASaveUndoesNoRetractionAndEmptiesNoSource(t *testing.T) {
	inScratch(t, map[string]string{"a.edn": "(p 1) (p 2)"})
	s := watching(t, "a.edn", "--db", "kb.db")
	piped(t, "(retract (p 2))", "load", "-", "--db", "kb.db")
	saveText(t, "a.edn", "(p 1) (p 2) (p 3)")
	s.expect("a.edn: 1 added; 1 premise retracted since")
	saveText(t, "a.edn", "; nothing")
	s.expect("would wipe out its last load", "nothing of this save is applied")
	if got, _ := piped(t, "", "dump", "--db", "kb.db"); got != "in monotonic (p 1)\nin monotonic (p 3)\n" {
		t.Errorf("the database has %q", got)
	}
}

func TestWatchStoresNothingOfARefusedSave(t *testing.T) {
	inScratch(t, map[string]string{"a.edn": "; nothing yet"})
	s := watching(t, "a.edn", "--db", "kb.db")
	saveText(t, "a.edn", "(p 1) (settle) (p ?x)")
	s.expect("nothing of this save is applied")
	if got, _ := piped(t, "", "dump", "--db", "kb.db"); got != "" {
		t.Errorf("the database has %q", got)
	}
}

func TestWatchRefusesWhatItCannotWatch(t *testing.T) {
	inScratch(t, nil)
	for file, want := range map[string]string{"-": "read again", "none.edn": "no such file", ".": "directory"} {
		if got, code := piped(t, "", "load", "--watch", file); code != exitRefused || !strings.Contains(got, want) {
			t.Errorf("%s: exit code %d after %q", file, code, got)
		}
	}
}

func TestWatchFollowsDocuments(t *testing.T) {
	long := "\nnote: " + strings.Repeat("x", 2000) + "\n---\nname: Bo\n"
	inScratch(t, map[string]string{"a.edn": `(implies (p {"name" ?n}) (named ?n))`, "a.yaml": "name: Ann" + long})
	s := watching(t, "a.edn", "p=a.yaml")
	saveText(t, "a.yaml", "name: Cy"+long)
	s.expect("a.yaml: 2 documents of p\n", `+ (named "Cy")`, "xxx…\n", "4 beliefs")
	s.press(keyCtrlC)
	s.exits(exitDone)
}

func TestWatchFollowsAContext(t *testing.T) {
	for _, stored := range [][]string{nil, {"--db", "kb.db"}} {
		inScratch(t, map[string]string{"a.edn": "(implies (p ?x) (q ?x))", "b.edn": "(p 1)"})
		s := watching(t, append([]string{"a.edn", "eu:b.edn", "--in", "eu"}, stored...)...)
		saveText(t, "b.edn", "(p 2)")
		s.expect("- (p 1)\n+ (p 2)\n- (q 1)\n+ (q 2)\n2 beliefs")
		saveText(t, "a.edn", "(implies (p ?x) (r ?x))")
		s.expect("- (q 2)\n+ (r 2)\n2 beliefs")
		s.press(keyCtrlC)
		s.exits(exitDone)
		if got, _ := piped(t, "", "diff", "root", "eu", "--only", "r"); !strings.Contains(got, "1 gained\n  + (r 2)") {
			t.Errorf("afterwards the difference is %q", got)
		}
	}
}
