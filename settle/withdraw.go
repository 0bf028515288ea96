package settle

import (
	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/tuning"
	"github.com/tms/tms/jtms"
	"github.com/tms/tms/nogood"
	"github.com/tms/tms/profile"
)

// withdrawer takes out the beliefs that have lost their support, and finds the network other supports for them.
type withdrawer struct {
	*core
	account

	large func(falls, rows int) bool // whether a withdrawal costs a good part of what a restart would

	displacing bool
	hopeless   jtms.Node      // the node being withdrawn, if it has no support of any rank
	located    []relation.Row // scratch
	tracer     chain.Tracer
}

// withdraw takes out what has lost its support, at every level at once. If it is cheaper to work
// everything out afresh, it schedules that instead, and returns true.
func (w *withdrawer) withdraw() (restarted bool) {
	if w.writer.Err() != nil {
		return false
	}
	w.profiler.Switch(profile.Belief, profile.NoRule, profile.NoLiteral)
	rows := w.Program.Store.Rows()
	if !w.tooLarge() && !w.forecastTooLarge() && (w.net.Prepared() || w.goesOnWith(rows)) {
		w.net.Withdraw(w)
	}
	if !w.restarted || w.writer.Err() != nil || !w.goesOnWith(rows) {
		return false
	}
	w.restart()
	return true
}

func (w *withdrawer) restart() {
	w.counts, w.restarted = belief.Counts{}, true
	w.chooser.Reset()
	w.chainer.Agenda.Restart()
}

// displace takes out a best value that has been bettered. A load would have to do that too, so it never restarts.
func (w *withdrawer) displace() {
	spent := w.spent
	w.displacing = true
	w.net.Withdraw(w)
	w.displacing, w.spent = false, spent
}

// goesOn counts some work, and reports whether to go on with a withdrawal.
func (w *withdrawer) goesOn(work int) bool {
	return w.writer.Spend(work) && (w.displacing || !w.tooLarge())
}

// question undermines n if its support is by a rule that may no longer justify it.
func (w *withdrawer) question(n jtms.Node, r *chain.Rule) {
	switch {
	case w.net.Informant(n) != r.ID:
	case r.Removed() && w.net.Class(n) != jtms.Out && w.sole(n):
		w.net.Doom(n)
	default:
		w.net.Undermine(n)
	}
	w.doubts.Question(n, r.ID)
}

// sole reports whether n is known to have had no justification but its support.
func (w *withdrawer) sole(n jtms.Node) bool {
	rel, row := w.Program.Locate(n)
	var sole [1]bool
	rel.Sole([]relation.Row{row}, sole[:])
	return sole[0]
}

func (w *withdrawer) Sole(nodes []jtms.Node, sole []bool) {
	for rel, rows := range w.Program.Runs(nodes, &w.located) {
		rel.Sole(rows, sole)
		sole = sole[len(rows):]
	}
}

func (w *withdrawer) Dependents(nodes, found []jtms.Node) (_ []jtms.Node, ok bool) {
	for rel := range w.Program.Runs(nodes, &w.located) {
		if w.counts.Defeated > 0 && nogood.MayDefeat(w.Program, rel) { // no rule reads the defeat in a support
			return found, false
		}
	}
	every, keep := func(*chain.Rule) bool { return true }, func(n jtms.Node) { found = append(found, n) }
	w.writer.AsReader(func() { ok = w.tracer.Trace(w.Program, w.writer, nodes, every, keep) })
	return found, ok
}

func (w *withdrawer) Expect(nodes []jtms.Node) {
	for rel, rows := range w.Program.Runs(nodes, &w.located) {
		w.chainer.Prefetch(rel, rows)
	}
}

func (w *withdrawer) Alternative(n jtms.Node, limit jtms.Rank) (jtms.Support, bool) {
	rel, row := w.Program.Locate(n)
	support, hopeful := w.chainer.Alternative(rel, row, limit)
	if !hopeful {
		w.hopeless = n
	}
	return support, support.Informant != jtms.Unsupported
}

func (w *withdrawer) Withdrawn(n jtms.Node, c jtms.Class, believed bool) bool {
	rel, row := w.Program.Locate(n)
	if believed {
		w.lose(rel, row)
	} else {
		w.counts.Defeated--
	}
	w.Program.Garbage.MayFree(n)
	if n != w.hopeless && !rel.HasBest() {
		rel.Alternatives.Mark(row) // the support that it had may still hold
		w.chainer.Agenda.Reconsider(rel, c, row)
	}
	w.hopeless = jtms.None
	w.spent += tuning.SearchCost
	return w.goesOn(16)
}

func (w *withdrawer) Fallen(nodes []jtms.Node) bool {
	for rel, rows := range w.Program.Runs(nodes, &w.located) {
		w.lose(rel, rows...)
	}
	w.Program.Garbage.MayFree(nodes...)
	w.spent += len(nodes)
	return w.goesOn(16 * len(nodes))
}

func (w *withdrawer) lose(rel *chain.Relation, rows ...relation.Row) {
	rel.Lose(len(rows))
	tally(&w.counts, rel.Role, -len(rows))
	w.chainer.Agenda.Alert(rel, rows...)
	if rel.HasBest() {
		w.chooser.Lose(rel, rows)
	}
}
