package builtin

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the tables of the manual")

// The examples of these tables are run by TestEveryExampleGivesItsResult.
func TestTheManualHasTheTable(t *testing.T) {
	const path, header = "../../../docs/functions.md", "| call | meaning | example | result |\n|---|---|---|---|\n"
	written, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	page := string(written)
	for _, topic := range Topics {
		heading := "## " + string(topic) + "\n\n"
		var section strings.Builder
		section.WriteString(heading + header)
		for _, d := range topic.Definitions() {
			fmt.Fprintf(&section, "| `%s` | %s | `%s` | `%s` |\n", d.Usage(), d.Meaning, d.Example, d.Result)
		}
		table := regexp.MustCompile(heading + `(\|.*\n)*`)
		if table.FindString(page) != section.String() && !*update {
			t.Errorf("the manual's table of %s differs from the code; run this test with -update", topic)
		}
		page = table.ReplaceAllLiteralString(page, section.String())
	}
	for field := range timeFields {
		if !strings.Contains(page, "`"+field+"`") {
			t.Errorf("the manual lacks the field %s", field)
		}
	}
	if *update {
		if err := os.WriteFile(path, []byte(page), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}
