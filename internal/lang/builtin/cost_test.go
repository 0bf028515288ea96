package builtin

import (
	"errors"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/store/value"
)

func repeated(text string, n int) string { return `"` + strings.Repeat(text, n) + `"` }

// allocated returns how many bytes some work allocates.
func allocated(work func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestWhatWouldBeTooLargeIsALimitBeforeItIsBuilt(t *testing.T) {
	const limit = 256 << 10
	long := repeated("a", limit/2)
	for _, form := range []string{
		"(range 1e12)", "(range 0 1 1e-300)", "(range 0 -1e4000M -1)", "(range 1e3000M 2e3000M " + strings.Repeat("1", 2997) + ")",
		"(replace " + long + ` "a" ` + long + ")",
		"(replace " + long + ` "" ` + long + ")",
		"(join " + long + " [" + strings.Repeat("1 ", 10_000) + "])",
		"(split " + repeated(",", 16*limit) + ` "," -1)`,
		"(concat" + strings.Repeat(" ["+strings.Repeat("1 ", 1000)+"]", 200) + ")",
		"(normalize " + repeated("\ufdfa", 2*limit) + " :nfkd)",
		`(re-find "` + strings.Repeat("(", 9) + ".*" + strings.Repeat(")", 9) + `" ` + long + ")",
		"(upper-case " + repeated("ΐ", limit/2) + ")",
	} {
		table := value.NewTable(edn.Limits{ValueBytes: limit})
		name, args := read(table, form)
		var err error
		if bytes := allocated(func() { _, err = compute(table, name, args...) }); !errors.Is(err, value.ErrTooLarge) || bytes > 64*limit {
			t.Errorf("%.40s gives %v, after allocating %d bytes", form, err, bytes)
		}
	}
}

func TestWhatWouldTakeTooLongFails(t *testing.T) {
	const slow = "would take too long"
	wide := `"(?:x{1000}|` + strings.Repeat("y{1000}", 100) + `)"` // its size counts, though few of its threads ever run
	for form, want := range map[string]string{
		"(str/matches? " + repeated("a", 10_000) + " " + wide + ")":                  slow,
		"(str/matches? " + repeated("x", 10_000) + " " + wide + ")":                  "true",
		"(re-find " + wide + " " + repeated("a", 10_000) + ")":                       slow,
		"(split " + repeated("a", 1000) + ` "a*b|a|` + wide[1:] + ")":                slow,
		`(str/matches? "a" ` + repeated("a{1000}", 2000) + ")":                       "expression too large",
		"(str/glob? " + repeated("a", 61) + " " + repeated("{a,a}", 60) + ")":        slow,
		"(str/glob? " + repeated("a", 1<<20) + ` "*` + repeated("a", 1000)[1:] + ")": slow,
		"(str/glob? " + repeated("a", 1000) + " " + repeated("*a", 100) + ")":        "true",
		`(str/version-in? "1" ` + repeated("1 || ", 100_000) + ")":                   "longer than 64 KiB",
		`(str/version-in? "2" "` + strings.Repeat("1.0.0 || ", 100) + `2")`:          "true",
		"(duration " + repeated("1s", 1000) + ")":                                    "is not a duration",
		"(parse-decimal " + repeated("1", 100_000) + ")":                             "more than 10,000 digits",
	} {
		if got := run(value.NewTable(edn.Limits{}), form); !strings.Contains(got, want) || len(got) > 400 {
			t.Errorf("%.40s gives %.400s, want %s", form, got, want)
		}
	}
}

func TestTheCacheIsBounded(t *testing.T) {
	const each = cacheBytes / 100
	compiles := 0
	m := cache[int]{compile: func(text string) (int, int, error) { compiles++; return len(text), each, nil }}
	c := call{value.Call{Table: value.NewTable(edn.Limits{})}}
	for i := range 2000 {
		id, _ := c.str(strconv.Itoa(i / 2))
		if n, err := m.get(c, id); n != len(c.Text(id)) || err != nil {
			t.Fatalf("%s compiles to %d, %v", c.Text(id), n, err)
		}
	}
	held := 0
	m.byText.Range(func(_, _ any) bool { held++; return true })
	if compiles != 1000 || held > 100 {
		t.Errorf("1000 texts took %d compilations, and %d are held", compiles, held)
	}
}
