package settle

import (
	"iter"
	"slices"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/jtms"
	"github.com/tms/tms/nogood"
)

// Failure is a failed match of a rule or nogood.
type Failure struct {
	Node    jtms.Node   // its row holds the variables that the rule's literals bind
	Rule    *chain.Rule // the branch that failed
	Members []jtms.Node // the sentences that it matched, ascending and each once
}

// FailureAt returns the failed match in a row of a relation whose role is chain.Failures.
func FailureAt(rel *chain.Relation, row relation.Row) Failure {
	members := rel.Origin.Members(row, nil)
	slices.Sort(members)
	return Failure{rel.Node(row), rel.Origin.Twin, slices.Compact(members)}
}

// Failures yields the failed matches that stand. The same members may come again, for another rule or branch.
func (e *Engine) Failures() iter.Seq[Failure] {
	return func(yield func(Failure) bool) {
		if e.counts.Failures == 0 {
			return
		}
		for rel, row := range e.rowsOf(chain.Failures) {
			if e.net.Class(rel.Node(row)) != jtms.Out && !yield(FailureAt(rel, row)) {
				return
			}
		}
	}
}

// Sentences yields the node of every sentence that is believed or defeated.
func (e *Engine) Sentences() iter.Seq[jtms.Node] {
	return func(yield func(jtms.Node) bool) {
		for rel, row := range e.rowsOf(chain.Sentences) {
			if n := rel.Node(row); e.net.Offered(n) != jtms.Out && !yield(n) {
				return
			}
		}
	}
}

func (e *Engine) rowsOf(role chain.Role) iter.Seq2[*chain.Relation, relation.Row] {
	return func(yield func(*chain.Relation, relation.Row) bool) {
		for rel := range e.Program.Relations() {
			if rel.Role != role {
				continue
			}
			for row := range rel.All() {
				if !yield(rel, row) {
					return
				}
			}
		}
	}
}

// Summary counts each kind of line that a dump would have.
type Summary struct{ Beliefs, Defeated, Dilemmas, Conflicts, Failures int }

// Summary counts most nogoods and failures without visiting them: see [nogood.Count].
// It is incomplete if r has been stopped.
func (e *Engine) Summary(r *join.Runner) Summary {
	s := Summary{Beliefs: e.counts.Beliefs, Defeated: e.counts.Defeated}
	if e.counts.Nogoods > 0 {
		s.Dilemmas, s.Conflicts = nogood.Count(e.Program, r)
	}
	if e.counts.Failures > 0 {
		s.Failures = e.countFailures(r)
	}
	return s
}

// countFailures counts the sets of sentences that some rule has failed on.
func (e *Engine) countFailures(r *join.Runner) (count int) {
	failed := map[string]bool{}
	for _, t := range nogood.Tables(e.Program, chain.Failures) {
		if t.Distinct {
			count += t.Census().Believed
			continue
		}
		for row := range t.All() {
			if e.net.Class(t.Node(row)) != jtms.Out && r.Spend(32) {
				failed[relation.Key(FailureAt(t.Relation, row).Members)] = true
			}
		}
	}
	return count + len(failed)
}
