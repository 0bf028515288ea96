//go:build unix

package main

import (
	"os"
	"strings"
	"syscall"
	"testing"
)

func TestWhatIsWrittenFromADatabaseIsPrivate(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o022))
	inScratch(t, map[string]string{"a.edn": "(secret 1)"})
	do := func(stdin, line string) {
		if got := runLine(t, stdin, strings.Fields(line)...); got.code != exitDone {
			t.Fatalf("%s gives %+v", line, got)
		}
	}
	do("", "load a.edn --db kb.db")
	do("", "report a.edn")
	requireMode(t, "report.html", 0o644)
	do("", "report --db kb.db --pprof cpu.pprof")
	do("", "report --db kb.db -o new.html")
	do("save saved.edn\n", "repl --db kb.db")
	for _, path := range []string{"report.html", "new.html", "cpu.pprof", "saved.edn"} {
		requireMode(t, path, 0o600)
	}
}

func TestABareReportReplacesOnlyAReport(t *testing.T) {
	const mine = "<!doctype html><title>Quarterly report</title>"
	inScratch(t, map[string]string{"a.edn": "(p 1)", "b.edn": "(second 1)", "report.html": mine})
	if got := runLine(t, "", "report", "a.edn"); got.code != exitRefused || !strings.Contains(got.stderr, "tms did not write it") || contentOf(t, "report.html") != mine {
		t.Errorf("got %+v", got)
	}
	runLine(t, "", "report", "a.edn", "-o", "report.html")
	if got := runLine(t, "", "report", "b.edn"); got.code != exitDone || !strings.Contains(contentOf(t, "report.html"), "(second 1)") {
		t.Errorf("got %+v", got)
	}
	if entries, _ := os.ReadDir("."); len(entries) != 3 {
		t.Errorf("the directory has %v", entries)
	}
}
