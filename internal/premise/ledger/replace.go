package ledger

// A replacement reads its forms once and looks each up among the premises. One that stands
// as it is told only has its place brought up to date, and any other is applied. What the
// forms never name is retracted at the end. So the settle sees the difference alone, and
// the rest costs one lookup for each form and one pass over the rows.

import (
	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/contexts"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/jtms"
)

// Reset appends the edits that make a form the only telling of its premise, which the
// transaction must not have edited. If it is told just so, it is moved at once, and needs none.
func (l *Ledger) Reset(edits []rule.Form, source relation.SourceID, f *rule.Form) []rule.Form {
	n, pr := jtms.None, (*chain.Premise)(nil)
	switch {
	case f.Kind == rule.Contextual:
		l.setOthers(n, f.Rule, nil)
		return l.resetIn(edits, source, f)
	case f.Rule != nil:
		pr = l.engine.Rules.Written(f.Rule.Key)
	default:
		n = l.engine.Beliefs.Find(f.Denied, f.Atom)
	}
	l.setOthers(n, f.Rule, nil)
	return l.reset(edits, source, f, n, pr)
}

// resetIn is for a statement of a context, which costs no settle to retract and tell again.
func (l *Ledger) resetIn(edits []rule.Form, source relation.SourceID, f *rule.Form) []rule.Form {
	switch was := l.engine.Beliefs.Premises.Contexts.Find(f.Statement()); {
	case was == nil:
		return append(edits, *f)
	case !f.Retract && was.Tells(source, f):
		return edits
	}
	edits = append(edits, *f, *f)
	edits[len(edits)-2].Retract = true
	return edits
}

// reset is for a fact with its node, or a rule with its premise.
func (l *Ledger) reset(edits []rule.Form, source relation.SourceID, f *rule.Form, n jtms.Node, pr *chain.Premise) []rule.Form {
	var rel *chain.Relation
	var row relation.Row
	strength := jtms.Out
	if n != jtms.None {
		rel, row = l.engine.Program.Locate(n)
		strength = rel.Told(row).Strength()
	} else if pr != nil {
		strength = pr.Strength
	}
	if strength == jtms.Out {
		return append(edits, *f)
	}
	if f.Retract || f.Strength != strength || pr != nil && (f.Rule.Name != pr.Form.Name || !edn.Equal(&f.Rule.Source, &pr.Form.Source)) {
		edits = append(edits, *f, *f)
		edits[len(edits)-2].Retract = true
		return edits
	}
	if place := relation.NewPremise(f.Strength, source, f.Pos.Line); rel != nil && place != rel.Told(row) {
		rel.Tell(row, place)
	}
	if f.Declaration != rule.NoDeclaration {
		pr = l.engine.Rules.Declared(n)
	}
	if pr != nil {
		l.move(pr, source, f.Pos)
	}
	return edits
}

func (l *Ledger) move(pr *chain.Premise, source relation.SourceID, to edn.Pos) {
	was, line, column := pr.Source, pr.Line, pr.Column
	pr.Source, pr.Line, pr.Column = source, to.Line, to.Column
	l.engine.Program.Undo.OnRollback(func() { pr.Source, pr.Line, pr.Column = was, line, column })
}

// A Replacement makes the premises those that some forms leave. A premise is unnamed from the start
// of the transaction until a form names it, and to that form it must look as if it were not told.
type Replacement struct {
	*Ledger
	rules map[string]*chain.Premise  // the unnamed rules and nogoods, by key
	facts map[*chain.Relation][]bool // for each row, whether it is an unnamed fact

	contexts *contexts.Set              // as it was
	named    map[*contexts.Premise]bool // those of it that are not unnamed
}

// Replace starts a replacement, before any edit of the transaction. No source is then known from before.
func (l *Ledger) Replace() *Replacement {
	l.facts.clear()
	l.rules.clear()
	l.loads.clear()
	l.marks.clear()
	r := &Replacement{l, map[string]*chain.Premise{}, map[*chain.Relation][]bool{}, l.engine.Beliefs.Premises.Contexts.Set, map[*contexts.Premise]bool{}}
	for pr := range l.engine.Beliefs.Premises.Rules() {
		if pr.Form != nil {
			r.rules[pr.Form.Key] = pr
		}
	}
	var last *chain.Relation
	var told []bool
	for rel, row := range l.toldRows {
		if rel != last {
			r.facts[last], last, told = told, rel, nil
		}
		told = append(append(told, make([]bool, int(row)-len(told))...), true)
	}
	r.facts[last] = told
	return r
}

// Take appends the edits that a form calls for.
func (r *Replacement) Take(edits []rule.Form, source relation.SourceID, f *rule.Form) []rule.Form {
	switch {
	case f.Kind == rule.Pattern: // an unnamed fact that it retracts is then not told when a form names it
		return append(edits, *f)
	case f.Kind == rule.Contextual:
		if was := r.contexts.Find(f.Statement()); was != nil && !r.named[was] {
			r.named[was] = true
			return r.resetIn(edits, source, f)
		}
		return append(edits, *f)
	case f.Rule != nil:
		pr := r.rules[f.Rule.Key]
		delete(r.rules, f.Rule.Key)
		return r.reset(edits, source, f, jtms.None, pr)
	}
	if n := r.engine.Beliefs.Find(f.Denied, f.Atom); n != jtms.None {
		if rel, row := r.engine.Program.Locate(n); r.name(rel, row) {
			return r.reset(edits, source, f, n, nil)
		}
	}
	return append(edits, *f)
}

// name reports whether a fact was unnamed.
func (r *Replacement) name(rel *chain.Relation, row relation.Row) bool {
	unnamed := r.facts[rel]
	if int(row) >= len(unnamed) || !unnamed[row] {
		return false
	}
	unnamed[row] = false
	return true
}

// Unnamed yields the retractions that end a replacement, in the engine's order, so that runs repeat.
func (r *Replacement) Unnamed(yield func(belief.Told) bool) {
	retract := func(told belief.Told) bool {
		told.Form.Retract = true
		return yield(told)
	}
	for pr := range r.engine.Beliefs.Premises.Rules() {
		if pr.Form != nil && r.rules[pr.Form.Key] != nil {
			if told, _ := r.engine.Beliefs.Premises.Find(&rule.Form{Kind: rule.Implies, Rule: pr.Form}); !retract(told) {
				return
			}
		}
	}
	for p := range r.contexts.All() {
		if r.named[p] {
			continue
		}
		if told, stands := r.engine.Beliefs.Premises.Find(new(p.Form())); stands && !retract(told) {
			return
		}
	}
	for rel, row := range r.toldRows {
		if r.name(rel, row) && !retract(r.engine.Beliefs.Premises.Fact(rel.Node(row))) {
			return
		}
	}
}
