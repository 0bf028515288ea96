package naive

import (
	_ "embed"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

//go:embed grammar.txt
var grammarText string

// A grammar maps each name to its alternatives, repeated as often as their weights say.
// The notation is described at the top of grammar.txt.
type grammar map[string][]string

var (
	fullGrammar = parseGrammar(grammarText)
	weighted    = regexp.MustCompile(`^(\d+)\* `)
	placeholder = regexp.MustCompile(`\$[a-zA-Z]+\d?`)
)

func parseGrammar(text string) grammar {
	g, name := grammar{}, ""
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		if strings.HasPrefix(line, "$") {
			name, line, _ = strings.Cut(line, ":")
		}
		for alternative := range strings.SplitSeq(line, " | ") {
			alternative = strings.TrimSpace(alternative)
			weight := 1
			if m := weighted.FindStringSubmatch(alternative); m != nil {
				weight, _ = strconv.Atoi(m[1])
				alternative = alternative[len(m[0]):]
			}
			if alternative != "" {
				g[name] = append(g[name], slices.Repeat([]string{alternative}, weight)...)
			}
		}
	}
	return g
}

// narrowed drops alternatives at random from the names in lower case. A small
// vocabulary makes sentences meet, and a feature that one history leaves out
// cannot hide the faults of another.
func (g grammar) narrowed(rng *rand.Rand) grammar {
	narrow := maps.Clone(g)
	for _, name := range slices.Sorted(maps.Keys(g)) {
		if name != strings.ToLower(name) || rng.IntN(2) == 0 {
			continue
		}
		kept := set[string]{pick(rng, g[name]): true, pick(rng, g[name]): true}
		for _, alternative := range slices.Compact(slices.Clone(g[name])) {
			if rng.IntN(2) == 0 {
				kept.add(alternative)
			}
		}
		narrow[name] = slices.DeleteFunc(slices.Clone(g[name]), func(a string) bool { return !kept[a] })
	}
	return narrow
}

// expand replaces every placeholder in template. Those that end in a digit are looked up in, or added to, fixed.
func (g grammar) expand(rng *rand.Rand, template string, fixed map[string]string) string {
	return placeholder.ReplaceAllStringFunc(template, func(hole string) string {
		name := strings.TrimRight(hole, "0123456789")
		if text, ok := fixed[hole]; ok {
			return text
		}
		text := g.expand(rng, pick(rng, g[name]), fixed)
		if name != hole {
			fixed[hole] = text
		}
		return text
	})
}

func pick[T any](rng *rand.Rand, choices []T) T { return choices[rng.IntN(len(choices))] }
