package query

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/check/nearmiss"
	"github.com/tms/tms/internal/fault"
	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/premise"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/jtms"
)

// A Reader puts questions to one engine. What it finds is incomplete unless [Reader.Err] is nil afterwards.
type Reader struct {
	Beliefs *belief.View
	Runner  *join.Runner // that of Beliefs

	ctx       context.Context
	check     *rule.Options
	functions *nearmiss.Functions
	prepared  map[*Query]*prepared
}

// NewReader returns a reader of an engine that has some options and host functions.
func NewReader(b *belief.Base, check *rule.Options, functions *nearmiss.Functions) Reader {
	v := b.NewView()
	return Reader{Beliefs: v, Runner: v.Runner, check: check, functions: functions}
}

// Begin readies the reader for questions that ctx can stop.
func (r *Reader) Begin(ctx context.Context) {
	r.ctx = ctx
	r.Runner.Begin(ctx)
}

// Err returns what has stopped the reader as a [*fault.StopError], or nil.
func (r *Reader) Err() error {
	if err := r.Runner.Err(); err != nil {
		return &fault.StopError{Err: err}
	}
	return nil
}

// Survey counts the sentences of each status, and draws up to most of them: from each status
// in turn, the rarer first, and within one from each relation in turn.
func (r *Reader) Survey(most int) (counts [belief.Firm + 1]int, sample []jtms.Node) {
	var byStatus [len(counts)][][]jtms.Node
	for _, rel := range r.Relations() {
		var found [len(counts)][]jtms.Node
		for row := range rel.All() {
			if !r.Runner.Spend(1) {
				return counts, nil
			}
			status := r.Beliefs.Status(rel.Node(row))
			counts[status]++
			if len(found[status]) < most {
				found[status] = append(found[status], rel.Node(row))
			}
		}
		for status, nodes := range found {
			byStatus[status] = append(byStatus[status], nodes)
		}
	}
	rarerFirst := []belief.Status{belief.Contested, belief.Doubtful, belief.Defeated, belief.Firm}
	lists := seq.Map(rarerFirst, func(s belief.Status) []jtms.Node { return interleave(byStatus[s], most) })
	return counts, interleave(lists, most)
}

// interleave takes an element from each list in turn, until it has most or there are no more.
func interleave[T any](lists [][]T, most int) (out []T) {
	for i := 0; len(lists) > 0; i++ {
		lists = slices.DeleteFunc(lists, func(list []T) bool { return i >= len(list) })
		for _, list := range lists {
			if len(out) >= most {
				return out
			}
			out = append(out, list[i])
		}
	}
	return out
}

// Relations returns the relations of sentences, by name, arity and sign.
func (r *Reader) Relations() []*belief.Relation {
	values, all := r.Beliefs.Interned, slices.Collect(r.Beliefs.Relations())
	slices.SortFunc(all, func(a, b *belief.Relation) int {
		order := strings.Compare(values.Value(a.Predicate.Name).Text, values.Value(b.Predicate.Name).Text)
		return cmp.Or(order, a.Arity()-b.Arity(), cmp.Compare(a.Vertex(), b.Vertex()))
	})
	return all
}

// A Failure is a failed match of a rule, nogood or query.
type Failure struct {
	Rule         string
	Position     fault.Position
	Sentences    []jtms.Node // each once, sorted as printed
	Item, Reason string
}

// Failures returns the failed matches that stand, sorted by their sentences: the first most, or all if most is negative.
func (r *Reader) Failures(most int) (failures []Failure) {
	type keyed struct {
		key string
		belief.Justification
	}
	var found []keyed
	for f := range r.Beliefs.Failures() {
		if !r.Runner.Spend(64) {
			break
		}
		found = append(found, keyed{string(r.Beliefs.Key(r.sentences(f.Antecedents)...)) + " " + r.Beliefs.Premises.Text(f.Rule.Premise), f})
	}
	SortUntilDone(r.ctx, found, func(a, b keyed) int { return strings.Compare(a.key, b.key) })
	prober := r.Beliefs.Prober()
	for _, f := range slices.CompactFunc(found, func(a, b keyed) bool { return a.key == b.key }) {
		if r.Runner.Poll() != nil || len(failures) == most {
			break
		}
		label := r.Beliefs.Premises.Label(f.Rule.Premise)
		failure := Failure{Rule: label.Name, Position: fault.Position{Source: label.Source, Line: label.Line, Column: label.Column}, Sentences: r.sentences(f.Antecedents)}
		if blamed := prober.Fault(f.Justification); blamed.Item != nil {
			failure.Item, failure.Reason = blamed.Item.Source.Brief(), edn.Printable(blamed.Cause)
		}
		failures = append(failures, failure)
	}
	return failures
}

// sentences returns some nodes, each once, sorted as printed.
func (r *Reader) sentences(nodes []jtms.Node) []jtms.Node {
	return slices.Compact(r.Beliefs.Sorted(nodes))
}

// Premises returns a line of EDN for each premise, in no order: those of rules and nogoods, of declarations, of facts, and of contexts.
func (r *Reader) Premises() (sections [4][][]byte) {
	var text []byte
	for p := range r.Beliefs.Premises.All() {
		if !r.Runner.Spend(16) {
			break
		}
		f, section := &p.Form, 2
		told := f // what the strength is of
		if said := f.Statement(); said != nil {
			if section = 3; said.Verb == rule.Tells {
				told = &said.Form
			}
		} else if f.Kind != rule.Fact {
			section = 0
		} else if f.Declaration != rule.NoDeclaration {
			section = 1
		}
		text = premise.AppendForm(text[:0], f)
		if f.Strength != jtms.Monotonic || told.Kind == rule.Implies && told.Rule.Guarded { // or else it is sure to be read at its strength
			text = premise.AppendAtStrength(nil, text, f.Strength)
		}
		sections[section] = append(sections[section], slices.Concat(text, []byte("\n")))
	}
	return sections
}
