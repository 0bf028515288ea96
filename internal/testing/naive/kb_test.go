package naive_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tms/tms/internal/testing/naive"
)

func forEachFile(t *testing.T, pattern string, test func(t *testing.T, path, text string)) {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join("../../../testdata", pattern))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no file matches %s: %v", pattern, err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) { test(t, path, contents(t, path)) })
	}
}

func contents(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// run applies each transaction of text, and returns what `tms dump --each` prints.
func run(t *testing.T, text string) (*naive.KB, string) {
	t.Helper()
	transactions, err := naive.Transactions(text)
	if err != nil {
		t.Fatal(err)
	}
	kb := new(naive.KB)
	var lines []string
	for i, transaction := range transactions {
		if err := kb.Apply(transaction); err != nil {
			t.Fatal(err)
		}
		lines = append(append(lines, fmt.Sprint("settle ", i+1)), kb.Dump()...)
	}
	return kb, strings.Join(lines, "\n") + "\n"
}

func TestCases(t *testing.T) {
	forEachFile(t, "cases/*.edn", func(t *testing.T, path, text string) {
		want := contents(t, strings.TrimSuffix(path, ".edn")+".out")
		if _, got := run(t, text); got != want {
			t.Errorf("got\n%swant\n%s", got, want)
		}
	})
}

func TestRefusalsLeaveNothing(t *testing.T) {
	forEachFile(t, "cases/refused/*.edn", func(t *testing.T, _, text string) {
		kb, _ := run(t, "(kept A)")
		if kb.Apply("(retract (kept A)) (lost B)\n"+text) == nil {
			t.Error("not refused")
		}
		if got := append(kb.Dump(), kb.Premises()...); !slices.Equal(got, []string{"in monotonic (kept A)", "(kept A)"}) {
			t.Errorf("left %q", got)
		}
	})
}

func TestRunawayIsRefused(t *testing.T) {
	var kb naive.KB
	if kb.Apply("(n 0) (implies (and (n ?i) (evaluate ?j (+ ?i 1))) (n ?j))") == nil || len(kb.Dump()) > 0 {
		t.Errorf("counting for ever left %d lines", len(kb.Dump()))
	}
}

const aviary = `
(genl penguin bird)
(exceptWhen (injured ?x) (set/default (implies (bird ?x) (flies ?x))))
(implies (penguin ?x) (not (flies ?x)))
(implies (flies ?x) (travels ?x))
(implies (and (eggs ?x ?n) (evaluate ?share (quot 6 ?n))) (feeds ?x ?share))
(bird Robin) (penguin Opus) (bird Tweety) (injured Tweety) (eggs Robin 0)
(bird Dodo) (set/default (not (flies Dodo)))
(transitiveInArg sings 1 genl) (genl wren songbird) (genl mute wren)
(set/default (sings songbird)) (not (sings wren))`

func TestVerdict(t *testing.T) {
	kb, _ := run(t, aviary)
	for sentence, want := range map[string]naive.Verdict{
		"(flies Dodo)":    naive.Contested,
		"(travels Dodo)":  naive.Doubtful,
		"(flies Robin)":   naive.Believed,
		"(flies Opus)":    naive.Defeated,
		"(feeds Robin 3)": naive.Failed,
		"(flies Tweety)":  naive.Blocked,
		"(sings mute)":    naive.Blocked,
		"(feeds Opus 3)":  naive.Unsupported,
		"(flies Rex)":     naive.Unsupported,
	} {
		if got, err := kb.Verdict(sentence); got != want || err != nil {
			t.Errorf("%s is %s (%v), want %s", sentence, got, err, want)
		}
	}
}

func TestQuery(t *testing.T) {
	kb, _ := run(t, aviary)
	for body, want := range map[string]string{
		"(flies ?x)":                               "[{map[?x:Dodo] contested} {map[?x:Robin] believed}]",
		"(or (travels ?x) (penguin ?x))":           "[{map[?x:Dodo] doubtful} {map[?x:Opus] believed} {map[?x:Robin] believed}]",
		"(flies _)":                                "[{map[] believed}]",
		"(agg/count ?n (flies ?x))":                "[{map[?n:2] doubtful}]",
		"(and (eggs ?x ?n) (< ?x ?n))":             "[]",
		"(evaluate ?v (mod -7 2))":                 "[{map[?v:1] believed}]",
		"(evaluate ?v (+ 1 (/ 1 2) (min 1 2)))":    "[{map[?v:2.5] believed}]",
		"(evaluate ?v (abs -9223372036854775808))": "[]",
		"(< 9007199254740992.0 9007199254740993)":  "[{map[] believed}]",
		"(< 1.5M ##Inf)":                           "[{map[] believed}]",
	} {
		if got, err := kb.Query(body); fmt.Sprint(got) != want || err != nil {
			t.Errorf("%s gives %v (%v), want %s", body, got, err, want)
		}
	}
}
