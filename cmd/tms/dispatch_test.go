package main

import (
	"cmp"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/cobra/doc"
	"github.com/spf13/pflag"
)

func TestFlagsMayStandAnywhere(t *testing.T) {
	t.Chdir(filepath.Dir(scratchFile(t, "-a.edn", "(p 1)")))
	for _, line := range []string{
		"query ./-a.edn (p,?x) --count --format json",
		"--count query ./-a.edn --format=json (p,?x)",
		"--format json --count query ./-a.edn (p,?x)",
		"--threads 1 --count --format json -- query -a.edn (p,?x)",
		"query --format json --count -- -a.edn (p,?x)",
	} {
		if got := runLine(t, "", strings.Fields(line)...); got != (ending{exitDone, `{"count":1,"in_doubt":0,"failed":0}` + "\n", ""}) {
			t.Errorf("%s gives %+v", line, got)
		}
	}
}

func TestWrongCommandLines(t *testing.T) {
	for line, want := range map[string]string{
		"laod a.edn --profile":  "did you mean load?",
		"laod --help":           "did you mean load?",
		"--format dot expalin":  "did you mean explain?",
		"-- laod":               "did you mean load?",
		"--proflie load a.edn":  "did you mean --profile?",
		"--count load a.edn":    "but of tms query",
		"--profile":             "a flag needs a command",
		"load a.edn --header=2": "--header takes true or false",
		"help load query":       "too many arguments",
		"version now":           "too many arguments",
		"completion":            "needs a shell",
	} {
		if got := runLine(t, "", strings.Fields(line)...); got.code != exitRefused || got.stdout != "" || !strings.Contains(got.stderr, want) {
			t.Errorf("%s gives %+v", line, got)
		}
	}
}

func TestEveryWayToAskForHelp(t *testing.T) {
	want := runLine(t, "", "help", "ask")
	for _, line := range []string{"ask --help", "ask -h", "--help ask", "-h ask", "ask a.edn --help", "ask -help"} {
		if got := runLine(t, "", strings.Fields(line)...); got != want || !strings.HasPrefix(got.stdout, "Usage: tms ask") {
			t.Errorf("%s gives %+v", line, got)
		}
	}
}

var manDirectory = flag.String("man", "", "keep the pages of TestManPages in this directory")

// TestManPages also writes the pages that make dist ships. It is a test so that the command
// does not link a Markdown renderer.
func TestManPages(t *testing.T) {
	directory := *manDirectory
	if directory == "" {
		directory = t.TempDir()
	}
	root := new(call).newRoot(func(string) bool { return true })
	root.DisableAutoGenTag = true
	for _, sub := range root.Commands() {
		sub.Long = strings.ReplaceAll(sub.Long, "\n  ", "\n    ") // a table, which Markdown would fill
		sub.Flags().VisitAll(func(f *pflag.Flag) {
			if f.NoOptDefVal == "" && f.DefValue != "" && f.DefValue != "[]" {
				f.Usage += " (default " + f.DefValue + ")"
			}
			value, _ := pflag.UnquoteUsage(f)
			f.DefValue = cmp.Or(f.NoOptDefVal, value) // which the page shows after the flag's name
		})
	}
	if err := os.MkdirAll(directory, 0o777); err != nil {
		t.Fatal(err)
	}
	if err := doc.GenManTree(root, &doc.GenManHeader{Source: "tms", Manual: "tms manual"}, directory); err != nil {
		t.Fatal(err)
	}
	overview := contentOf(t, filepath.Join(directory, "tms.1"))
	for _, cmd := range commands() {
		if cmd.name == "help" {
			continue
		}
		page := contentOf(t, filepath.Join(directory, "tms-"+cmd.name+".1"))
		if !strings.Contains(overview, "tms-"+cmd.name+"(1)") || !strings.Contains(page, cmd.examples[0]) {
			t.Errorf("%s is not in tms(1), or its page has no example:\n%s", cmd.name, page)
		}
		for _, f := range cmd.allFlags() {
			if !strings.Contains(page, "--"+f.Name) {
				t.Errorf("the page of %s lacks --%s", cmd.name, f.Name)
			}
		}
	}
}
