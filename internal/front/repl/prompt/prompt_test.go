package prompt

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/peterh/liner"

	"github.com/tms/tms/internal/lang/rule"
)

func TestEntries(t *testing.T) {
	for text, want := range map[string]string{
		"why (a b) --all":              "1:why|(a b)|--all ",
		"\n; note (\n(a)(b) ; (\nx":    "3:(a)|(b) 4:x ",
		"(a ; )\n\n b) c\nd":           "1:(a ; )\n\n b)|c 4:d ",
		`(a ")\"" \) \" \; \é)`:        `1:(a ")\"" \) \" \; \é) `,
		"(a \"x;\n)\")":                "1:(a \"x;\n)\") ",
		`load "a b" c(2).edn C:\x`:     `1:load|"a b"|c(2).edn|C:\x `,
		"#:a{:b #{1}} [e :a 1]":        "1:#:a{:b #{1}}|[e :a 1] ",
		"(a [b)\n(c)":                  "1:(a [b) 2:(c) ",
		"(cut\nshort \\":               "1:(cut\nshort \\ ",
		"tell\t(a)\r\nretract (a)\r\n": "1:tell|(a) 2:retract|(a) ",
	} {
		r, got := NewReader(strings.NewReader(text), io.Discard), ""
		e, err := r.Next(t.Context())
		for ; err == nil; e, err = r.Next(t.Context()) {
			var args []string
			for _, arg := range e.Args {
				args = append(args, arg.Text)
			}
			got += strconv.Itoa(e.Line) + ":" + strings.Join(args, "|") + " "
		}
		if got != want || !errors.Is(err, io.EOF) {
			t.Errorf("%q gives %q and %v, not %q", text, got, err, want)
		}
	}
}

func TestCompletion(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := errors.Join(os.Mkdir("data", 0o700), os.WriteFile("data/a.csv", nil, 0o600), os.WriteFile("data/.a", nil, 0o600)); err != nil {
		t.Fatal(err)
	}
	v := Vocabulary{[]string{"query", "quit", "load"}, []string{"load"}, []string{"diff"}, func() []string { return []string{"flies", "flies", "flock"} }, func() []string { return []string{"canary", "root"} }}
	for typed, want := range map[string]string{
		"qu": "query|quit", "help lo": "help load ", "query (fl": "query (flies|query (flock", "(": "(flies|(flock",
		"(imp": "(implies ", "(and\n (fli": " (flies ", "load d": "load data/", "load p=data/": "load p=data/a.csv ",
		"(and (evaluate ?y\n(+ 1 (fl": "(+ 1 (floor ", "(< (re-": "(< (re-find ", "(and (< 1 2) (flo": "(and (< 1 2) (flock ", "(str/gl": "(str/glob? ",
		"diff root c": "diff root canary ", "query (a) --in ": "query (a) --in canary|query (a) --in root", "load p=c:d": "load p=c:data/",
		"; (fli": "; (flies ",
		"":       " ", "(and\nqu": "qu ", "(flies fl": "(flies fl ", `(a "(fl`: `(a "(fl\t`,
	} {
		start := strings.LastIndex(typed, "\n") + 1
		head, choices := v.complete(typed[:start], typed[start:])
		if got := head + strings.Join(choices, "|"+head); got != want {
			t.Errorf("%q gives %q, not %q", typed, got, want)
		}
	}
	for _, word := range rule.Words() {
		if !rule.Reserved(word) {
			t.Errorf("%s is not a word of the language", word)
		}
	}
}

func TestHistoryIsTrimmedAndSafeToShow(t *testing.T) {
	path := filepath.Join(t.TempDir(), "history")
	if err := os.WriteFile(path, []byte(strings.Repeat("old\n", 3*liner.HistoryLimit)+"\x1b[2J\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	h, err := OpenHistory(path)
	if err != nil {
		t.Fatal(err)
	}
	h.add("new")
	h.add("new")
	if content, _ := os.ReadFile(path); string(content) != strings.Repeat("old\n", liner.HistoryLimit)+"new\n" {
		t.Errorf("the history has %d bytes", len(content))
	}
}
