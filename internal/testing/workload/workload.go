// Package workload generates seeded, scalable jobs for benchmarks. Those that are
// plain Datalog can also be written out for Soufflé, clingo and CLIPS.
package workload

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/tms/tms/internal/seq"
)

// A Fact is a predicate and its arguments, each as EDN text.
type Fact []string

func (f Fact) String() string { return "(" + strings.Join(f, " ") + ")" }

// A Workload is a load, and then edits that end where they began.
type Workload struct {
	Rules  string // every form that is not in Facts
	Facts  []Fact // distinct, and told at :monotonic
	Edits  []Fact // each is retracted in one transaction and told again in the next
	Answer string // the pattern whose matches are counted

	datalog string // the same job with only atoms, not= and unknown; empty if there is none
	updates int    // how many transactions Edits should make
}

// Source returns the rules and facts as forms.
func (w *Workload) Source() string { return w.Rules + "\n" + listed(w.Facts) }

// Updates returns the forms that follow Source: one edit to a transaction.
func (w *Workload) Updates() string {
	var text strings.Builder
	for _, f := range w.Edits {
		fmt.Fprintf(&text, "(settle)\n(retract %s)\n(settle)\n%[1]s\n", f)
	}
	return text.String()
}

func listed(facts []Fact) string {
	var text strings.Builder
	for _, f := range facts {
		text.WriteString(f.String() + "\n")
	}
	return text.String()
}

type shape struct {
	name  string
	build func(*builder)
}

var (
	headline = []shape{{"reach", reach}, {"pointsto", pointsTo}, {"birds", birds}, {"access", access}, {"wordnet", wordNet}}
	shapes   = slices.Concat(headline, []shape{
		{"samegen", sameGeneration}, {"nonlinear", nonLinear}, {"triangles", triangles},
		{"goodorder", fiveWay(0, 1, 2, 3, 4)}, {"badorder", fiveWay(4, 2, 0, 3, 1)},
		{"manyrules", manyRules}, {"longchain", longChain}, {"widerows", wideRows}, {"longstrings", longStrings},
		{"numeric", numeric}, {"biggroup", groups(1)}, {"manygroups", groups(100_000)},
		{"transitive", transitive}, {"tied", tied}, {"taxonomy", taxonomy},
		{"defeats", defeats}, {"dilemmas", dilemmas}, {"idlebirds", idleBirds},
		{"policies", policies}, {"partition", partition}, {"invoices", invoices}, {"ranges", ranges}, {"packages", packages},
	})
)

// Headline names the five workloads that the published ratios are taken over.
func Headline() []string { return names(headline) }

// All names every workload.
func All() []string { return names(shapes) }

func names(shapes []shape) []string {
	return seq.Map(shapes, func(s shape) string { return s.name })
}

// New builds a workload. Its beliefs grow about in proportion to scale, and
// number up to a few million at scale 1. The wordnet workload has one size, and
// gives an error that is [io/fs.ErrNotExist] where its data is not installed.
func New(name string, scale float64, seed uint64) (*Workload, error) {
	i := slices.Index(All(), name)
	if i < 0 {
		return nil, fmt.Errorf("no workload %q: choose from %s", name, strings.Join(All(), ", "))
	}
	if !(scale > 0) {
		return nil, fmt.Errorf("the scale is %v: it must be above 0", scale)
	}
	b := &builder{Workload: &Workload{updates: 20_000}, Rand: rand.New(rand.NewPCG(seed, 0)), scale: scale, seen: map[string]bool{}}
	if shapes[i].build(b); b.err != nil {
		return nil, b.err
	}
	for range b.updates / 2 {
		b.Edits = append(b.Edits, b.Facts[b.IntN(len(b.Facts))])
	}
	return b.Workload, nil
}

type builder struct {
	*Workload
	*rand.Rand
	scale float64
	seen  map[string]bool
	err   error
}

// plain sets rules that every peer can run as they are.
func (b *builder) plain(answer, rules string) { b.Answer, b.Rules, b.datalog = answer, rules, rules }

func (b *builder) tell(fact ...string) {
	if text := Fact(fact).String(); !b.seen[text] {
		b.seen[text] = true
		b.Facts = append(b.Facts, fact)
	}
}

// scaled returns n at the builder's scale, but enough to keep every shape in form.
func (b *builder) scaled(n int) int { return max(4, int(float64(n)*b.scale)) }

// oneOf returns one of the first n symbols with the prefix.
func (b *builder) oneOf(prefix string, n int) string { return symbol(prefix, b.IntN(n)) }

func symbol(prefix string, i int) string { return prefix + strconv.Itoa(i) }
