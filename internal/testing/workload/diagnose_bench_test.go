package workload_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tms/tms"
	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/testing/workload"
)

var circuitsTo = flag.String("circuits", "", "a folder in which BenchmarkDiagnose keeps its circuits")

// A circuit is gates of two inputs, which are simulated as they are added. A broken gate inverts its output.
type circuit struct {
	strings.Builder
	random *rand.Rand
	values []int // by wire
	gates  int
	broken map[int]bool
}

var truthTables = map[string][4]int{"conj": {0, 0, 0, 1}, "disj": {0, 1, 1, 1}, "diff": {0, 1, 1, 0}}

func (c *circuit) observe(wires ...int) {
	for _, w := range wires {
		fmt.Fprintf(c, "(val w%d %d)\n", w, c.values[w])
	}
}

func (c *circuit) inputs(bits int) (wires []int) {
	for range bits {
		wires, c.values = append(wires, len(c.values)), append(c.values, c.random.IntN(2))
	}
	c.observe(wires...)
	return wires
}

func (c *circuit) gate(kind string, a, b int) (out int) {
	value := truthTables[kind][2*c.values[a]+c.values[b]]
	if c.broken[c.gates] {
		value ^= 1
	}
	out, c.values = len(c.values), append(c.values, value)
	fmt.Fprintf(c, "(gate g%d %s w%d w%d w%d)\n(set/default (ok g%[1]d))\n", c.gates, kind, a, b, out)
	c.gates++
	return out
}

// sum adds two numbers of one length by ripple carry, the low bit first.
func (c *circuit) sum(a, b []int) []int {
	bits, carry := []int{c.gate("diff", a[0], b[0])}, c.gate("conj", a[0], b[0])
	for i := 1; i < len(a); i++ {
		half := c.gate("diff", a[i], b[i])
		bits = append(bits, c.gate("diff", half, carry))
		carry = c.gate("disj", c.gate("conj", a[i], b[i]), c.gate("conj", half, carry))
	}
	return append(bits, carry)
}

// product multiplies them by an array of adders.
func (c *circuit) product(a, b []int) (bits []int) {
	row := func(by int) (wires []int) {
		for _, w := range a {
			wires = append(wires, c.gate("conj", w, by))
		}
		return wires
	}
	total := append(row(b[0]), c.gate("diff", a[0], a[0]))
	for _, by := range b[1:] {
		bits, total = append(bits, total[0]), c.sum(total[1:], row(by))
	}
	return append(bits, total...)
}

const (
	forwards = `(functional val)
(implies (and (ok ?g) (gate ?g ?k ?a ?b ?o) (val ?a ?x) (val ?b ?y) (truth ?k ?x ?y ?z)) (val ?o ?z))
`
	backwards = `(implies (and (ok ?g) (gate ?g ?k ?a ?b ?o) (val ?o ?z) (val ?a ?x) (forces ?k ?z ?x ?y)) (val ?b ?y))
(implies (and (ok ?g) (gate ?g ?k ?a ?b ?o) (val ?o ?z) (val ?b ?x) (forces ?k ?z ?x ?y)) (val ?a ?y))
`
)

// faulty returns a circuit with its inputs and outputs observed, and the number of its gates.
func faulty(rules string, build func(*circuit, []int, []int) []int, bits, faults int) (text string, gates int) {
	random := rand.New(rand.NewPCG(uint64(bits), uint64(faults)))
	simulate := func(broken map[int]bool) *circuit {
		c := &circuit{random: random, broken: broken}
		c.observe(build(c, c.inputs(bits), c.inputs(bits))...)
		return c
	}
	broken := map[int]bool{}
	for _, g := range random.Perm(simulate(nil).gates)[:faults] {
		broken[g] = true
	}
	c := simulate(broken)
	for _, kind := range []string{"conj", "disj", "diff"} {
		for i, z := range truthTables[kind] {
			if fmt.Fprintf(c, "(truth %s %d %d %d)\n", kind, i/2, i%2, z); truthTables[kind][i^1] != z {
				fmt.Fprintf(c, "(forces %s %d %d %d)\n", kind, z, i/2, i%2)
			}
		}
	}
	return rules + c.String(), c.gates
}

// BenchmarkDiagnose loads a circuit, and finds all its diagnoses of least size.
func BenchmarkDiagnose(b *testing.B) {
	for _, model := range []struct{ name, rules string }{{"forwards", forwards}, {"both", forwards + backwards}} {
		for _, shape := range []struct {
			name  string
			build func(*circuit, []int, []int) []int
			bits  []int
		}{{"adder", (*circuit).sum, []int{21, 150, 600}}, {"multiplier", (*circuit).product, []int{5, 11, 22}}} {
			for i := range 3 * len(shape.bits) {
				text, gates := faulty(model.rules, shape.build, shape.bits[i/3], 1+i%3)
				name := fmt.Sprintf("%s-%s-%d-%d", model.name, shape.name, gates, 1+i%3)
				if *circuitsTo != "" {
					must(0, os.WriteFile(filepath.Join(*circuitsTo, name+".edn"), []byte(text), 0o600))
				}
				b.Run(name, func(b *testing.B) { diagnose(b, text) })
			}
		}
	}
}

func diagnose(b *testing.B, text string) {
	var found explain.Diagnoses
	for b.Loop() {
		e := must(tms.New(tms.Options{}))
		must(e.Load(b.Context(), tms.Text("circuit", text)))
		found = must(e.Diagnose(b.Context(), tms.DiagnoseOptions{Search: tms.Search{Least: true, Budget: time.Minute}}))
	}
	if found.OutOfTime {
		b.Log("the budget has run out, so these are only the first diagnoses")
	}
	b.ReportMetric(float64(len(found.Diagnoses)), "diagnoses")
	b.ReportMetric(float64(found.Trials), "trials")
}

// BenchmarkHow times the first answer about one user and one document of a fresh load, as a share of that load.
func BenchmarkHow(b *testing.B) {
	access := must(workload.New("access", 1, 1)).Source()
	for name, not := range map[string]bool{"grant": false, "revoke": true} {
		b.Run(name, func(b *testing.B) {
			var load, first time.Duration
			for b.Loop() {
				start := time.Now()
				e := must(tms.New(tms.Options{}))
				must(e.Load(b.Context(), tms.Text("facts.edn", access)))
				load += time.Since(start)
				goal := readingThat(b, e, not)
				start = time.Now()
				must(e.How(b.Context(), goal, tms.HowOptions{Not: not, Search: tms.Search{Limit: 1}, Found: func(explain.Way) error {
					first += time.Since(start)
					return nil
				}}))
			}
			b.ReportMetric(first.Seconds()/load.Seconds(), "loads")
		})
	}
}

// readingThat returns the first permission of a diagonal of users and documents that holds, or that does not.
func readingThat(b *testing.B, e *tms.Engine, holds bool) tms.Sentence {
	for i := range 1 << 24 {
		if s := must(tms.ParseSentence(fmt.Sprintf("(canRead u%d d%d)", i%1000, i/1000))); e.Holds(s) == holds {
			return s
		}
	}
	b.Fatal("there is no such permission")
	return tms.Sentence{}
}
