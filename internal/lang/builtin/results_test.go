package builtin

import (
	"os"
	"strings"
	"testing"

	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/store/value"
)

func TestResults(t *testing.T) {
	text, err := os.ReadFile("testdata/results.txt")
	if err != nil {
		t.Fatal(err)
	}
	table := value.NewTable(edn.Limits{})
	for line := range strings.Lines(string(text)) {
		if line = strings.TrimSpace(line); line == "" || line[0] == ';' {
			continue
		}
		form, want, _ := strings.Cut(line, " => ")
		if got := run(table, form); got != want && (!strings.HasPrefix(want, "! ") || !strings.HasPrefix(got, want)) {
			t.Errorf("%s gives %s, want %s", form, got, want)
		}
	}
}
