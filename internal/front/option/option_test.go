package option

import (
	"strings"
	"testing"

	"github.com/tms/tms"
)

func TestFaults(t *testing.T) {
	for line, want := range map[string]string{
		"--skip -1":     `--skip takes a whole number, 0 or more, not "-1"`,
		"--ragged=much": `--ragged takes true or false, not "much"`,
		"--decimal":     "--decimal needs a value: take C, a point or a comma, as the decimal mark",
		"--delim ;":     "there is no flag --delim; did you mean --delimiter?",
		"-ragged":       "there is no flag -ragged; did you mean --ragged?",
	} {
		fs := Input(new(tms.InputOptions))
		if got := Fault(fs.Parse(strings.Fields(line)), fs); got.Error() != want {
			t.Errorf("%s gives %v", line, got)
		}
	}
}
