package builtin

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/store/value"
)

// draw joins up to n random words.
func draw(rng *rand.Rand, n int, words ...string) string {
	var b strings.Builder
	for range rng.IntN(n + 1) {
		b.WriteString(words[rng.IntN(len(words))])
	}
	return b.String()
}

func stringID(t *value.Table, s string) value.ID {
	return t.Intern(&edn.Value{Kind: edn.String, Text: s})
}

// Where no separator is empty, Clojure's split with a negative limit is Go's.
func TestSplitAgreesWithRegexp(t *testing.T) {
	rng, table := rand.New(rand.NewPCG(1, 2)), value.NewTable(edn.Limits{})
	for range 5000 {
		before, after := draw(rng, 2, "^", `\b`, `\B`, "(?m)^", "a*", "(b|é)"), draw(rng, 2, "$", `\b`, "b+", "a??", "|,")
		re, s := before+[]string{"a", " ", "é", "[,\n]"}[rng.IntN(4)]+after, draw(rng, 12, "a", "b", "é", " ", ",", "\n")
		id, err := compute(table, "split", stringID(table, s), stringID(table, re), table.Int(-1))
		var got []string
		for _, piece := range table.Value(id).Items {
			got = append(got, piece.Text)
		}
		if want := regexp.MustCompile(re).Split(s, -1); err != nil || !slices.Equal(got, want) {
			t.Fatalf("%q at %q gives %q, %v; want %q", s, re, got, err, want)
		}
	}
}

func TestGlobsAgreeWithRegexp(t *testing.T) {
	rng, table := rand.New(rand.NewPCG(3, 4)), value.NewTable(edn.Limits{})
	twin := strings.NewReplacer("**/", "(.*/)?", "/**", "(/.*)?", "*", "[^/]*", "?", "[^/]", "{", "(", ",", "|", "}", ")", "[!a]", "[^a/]")
	for range 10_000 {
		segments := make([]string, 1+rng.IntN(3))
		for i := range segments {
			if segments[i] = "a" + draw(rng, 3, "a", "b", "*b", "?", "{a,b}", "{,b}", "*{,b}", "[ab]", "[!a]"); rng.IntN(3) == 0 {
				segments[i] = segments[i][1:] + "*"
			} else if i < len(segments)-1 && rng.IntN(4) == 0 {
				segments[i] = "**"
			}
		}
		glob, s := strings.Join(segments, "/")+draw(rng, 1, "/**"), draw(rng, 6, "a", "a", "b", "/")
		re := twin.Replace(strings.ReplaceAll(glob, "/**/", "/\x00"))
		want := regexp.MustCompile("^" + strings.ReplaceAll(re, "\x00", "(.*/)?") + "$").MatchString(s)
		if got, err := compute(table, "str/glob?", stringID(table, s), stringID(table, glob)); err != nil || table.Truthy(got) != want {
			t.Fatalf("%q against %q gives %s, %v", glob, s, table.String(got), err)
		}
	}
}

func TestALongTextIsNormalizedAsAWhole(t *testing.T) {
	rng, table := rand.New(rand.NewPCG(5, 6)), value.NewTable(edn.Limits{})
	var b strings.Builder
	for b.Len() < 1<<19 {
		b.WriteString("e" + draw(rng, 4, "\u0301", "\u0323", "\u1100", "\u1161", "ﬁ"))
	}
	for name, form := range normalForms {
		keyword := table.Intern(&edn.Value{Kind: edn.Keyword, Text: name})
		if got, err := compute(table, "normalize", stringID(table, b.String()), keyword); got != stringID(table, form.String(b.String())) {
			t.Errorf("%s differs: %v", name, err)
		}
	}
}
