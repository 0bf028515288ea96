package query

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/check/nearmiss"
	"github.com/tms/tms/internal/fault"
	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/premise"
	"github.com/tms/tms/jtms"
	"github.com/tms/tms/settle"
)

// A Reader puts questions to one engine. What it finds is incomplete unless [Reader.Err] is nil afterwards.
type Reader struct {
	Runner *join.Runner

	ctx       context.Context
	engine    *settle.Engine
	check     *rule.Options
	functions *nearmiss.Functions
	prepared  map[*Query]*prepared
}

// NewReader returns a reader of an engine that has some options and host functions.
func NewReader(e *settle.Engine, check *rule.Options, functions *nearmiss.Functions) Reader {
	return Reader{Runner: e.Program.NewReader(), engine: e, check: check, functions: functions}
}

// Begin readies the reader for questions that ctx can stop.
func (r *Reader) Begin(ctx context.Context) {
	r.ctx = ctx
	r.Runner.Begin(ctx)
}

// Err returns what has stopped the reader as a [*fault.Stop], or nil.
func (r *Reader) Err() error {
	if err := r.Runner.Err(); err != nil {
		return &fault.Stop{Err: err}
	}
	return nil
}

// Explainer returns an explainer that shares the reader's limits.
func (r *Reader) Explainer(o explain.Options) *explain.Explainer {
	return explain.New(r.engine, r.Runner, o)
}

// Survey counts the sentences of each status, and draws up to most of them: from each status
// in turn, the rarer first, and within one from each relation in turn.
func (r *Reader) Survey(most int) (counts [settle.Firm + 1]int, sample []jtms.Node) {
	var byStatus [len(counts)][][]jtms.Node
	for _, rel := range r.Relations() {
		var found [len(counts)][]jtms.Node
		for row := range rel.All() {
			if !r.Runner.Spend(1) {
				return counts, nil
			}
			status := r.engine.Status(r.Runner, rel.Node(row))
			counts[status]++
			if len(found[status]) < most {
				found[status] = append(found[status], rel.Node(row))
			}
		}
		for status, nodes := range found {
			byStatus[status] = append(byStatus[status], nodes)
		}
	}
	var lists [][]jtms.Node
	for _, status := range []settle.Status{settle.Contested, settle.Doubtful, settle.Defeated, settle.Firm} {
		lists = append(lists, interleave(byStatus[status], most))
	}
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
func (r *Reader) Relations() []*chain.Relation {
	p := r.engine.Program
	all := slices.DeleteFunc(slices.Collect(p.Relations()), func(rel *chain.Relation) bool { return rel.Role != chain.Sentences })
	slices.SortFunc(all, func(a, b *chain.Relation) int {
		order := cmp.Or(strings.Compare(p.Values.Value(a.Predicate.Name).Text, p.Values.Value(b.Predicate.Name).Text), a.Arity()-b.Arity())
		if order != 0 || a.Denied == b.Denied {
			return order
		} else if a.Denied {
			return 1
		}
		return -1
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
		settle.Failure
	}
	var found []keyed
	for f := range r.engine.Failures() {
		if !r.Runner.Spend(64) {
			break
		}
		var key []byte
		for _, n := range r.sentences(f.Members) {
			key = append(r.engine.AppendText(key, n), ' ')
		}
		found = append(found, keyed{cmp.Or(string(key), " ") + r.engine.PremiseText(f.Rule.Premise), f})
	}
	SortUntilDone(r.ctx, found, func(a, b keyed) int { return strings.Compare(a.key, b.key) })
	x := r.Explainer(explain.Options{})
	for _, f := range slices.CompactFunc(found, func(a, b keyed) bool { return a.key == b.key }) {
		if r.Runner.Poll() != nil || len(failures) == most {
			break
		}
		label := r.engine.Label(f.Rule.Premise)
		failure := Failure{Rule: label.Name, Position: fault.Position{Source: label.Source, Line: label.Line, Column: label.Column}, Sentences: r.sentences(f.Members)}
		if item, cause := x.Fault(f.Rule.Premise.Form, f.Rule.Items, r.engine.Program.Store.Net.Support(f.Node).Antecedents, nil); item != nil {
			failure.Item, failure.Reason = item.Source.Brief(), edn.Printable(cause)
		}
		failures = append(failures, failure)
	}
	return failures
}

// sentences returns the sentences among some nodes, each once, sorted as printed.
func (r *Reader) sentences(nodes []jtms.Node) []jtms.Node {
	nodes = slices.DeleteFunc(slices.Clone(nodes), func(n jtms.Node) bool { rel, _ := r.engine.Program.Locate(n); return rel.Predicate == nil })
	slices.SortFunc(nodes, func(a, b jtms.Node) int { return strings.Compare(r.engine.Text(a), r.engine.Text(b)) })
	return slices.Compact(nodes)
}

// Premises returns a line of EDN for each premise, in no order: those of rules and nogoods, of declarations, and of facts.
func (r *Reader) Premises() (sections [3][][]byte) {
	var text []byte
	for told := range r.engine.Premises() {
		if !r.Runner.Spend(16) {
			break
		}
		f, section := &told.Form, 2
		if f.Kind != rule.Fact {
			section = 0
		} else if f.Declaration != rule.NoDeclaration {
			section = 1
		}
		text = premise.AppendForm(text[:0], f)
		if f.Strength != jtms.Monotonic || f.Kind == rule.Implies && f.Rule.Guarded { // or else it is sure to be read at its strength
			text = premise.AppendAtStrength(nil, text, f.Strength)
		}
		sections[section] = append(sections[section], slices.Concat(text, []byte("\n")))
	}
	return sections
}
