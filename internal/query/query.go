// Package query answers questions about belief: the matches of a rule body, and listings of
// sentences, failures and premises. It answers in nodes and interned values, for the caller to copy.
//
// A [Query] never changes, and goroutines and engines may share it. A [Reader] is for one
// goroutine, while its engine does not change.
package query

import (
	"slices"

	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/check/nearmiss"
	"github.com/tms/tms/internal/fault"
	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/tuning"
)

// A Query is a rule body that has been checked.
type Query struct {
	Form   *rule.Rule
	Params []string // the variables that each run binds
	Names  []string // the variables of an answer

	checkedBy *rule.Options
	vars      []rule.Var // one for each name
	bound     [][]bool   // by branch and name
	repeats   bool       // two matches may give one answer
}

// New checks a body.
func New(body *edn.Value, check *rule.Options, params []string) (*Query, error) {
	form, err := rule.CheckQuery(body, check, params)
	if err != nil {
		return nil, fault.In("", err)
	}
	q := &Query{Form: form, checkedBy: check, Params: slices.Clone(params), repeats: len(form.Branches) > 1}
	binds := make([][]bool, len(form.Branches))
	for i, items := range form.Branches {
		binds[i] = boundBy(items, len(form.Vars))
		q.repeats = q.repeats || slices.ContainsFunc(items, func(item rule.Item) bool { return item.Each })
	}
	q.bound = make([][]bool, len(binds))
	for v := len(params); v < len(form.Vars); v++ {
		switch {
		case !slices.ContainsFunc(binds, func(bound []bool) bool { return bound[v] }): // local to a guard
		case form.Vars[v] == "_":
			q.repeats = true
		default:
			q.vars, q.Names = append(q.vars, rule.Var(v)), append(q.Names, form.Vars[v])
			for i := range binds {
				q.bound[i] = append(q.bound[i], binds[i][v])
			}
		}
	}
	return q, nil
}

// boundBy returns which variables a match of some items binds.
func boundBy(items []rule.Item, variables int) []bool {
	bound := make([]bool, variables)
	for i := range items {
		for _, v := range append(items[i].Literal.Vars(), items[i].Computed()...) {
			bound[v] = true
		}
	}
	return bound
}

// Literal returns the query's only item, if that is a literal.
func (q *Query) Literal() *rule.Literal {
	if b := q.Form.Branches; len(b) == 1 && len(b[0]) == 1 && b[0][0].Kind == rule.Match {
		return &b[0][0].Literal
	}
	return nil
}

// Atom returns the atom of [Query.Literal] as written, without its denial.
func (q *Query) Atom() *edn.Value {
	item := &q.Form.Branches[0][0]
	if item.Literal.Denied {
		return &item.Source.Items[1]
	}
	return item.Source
}

// A prepared query is one as planned for one engine.
type prepared struct {
	*Query
	epoch    uint64
	branches []*join.Query
	guards   [][]*join.Clause // by branch
}

// prepare returns q ready for the reader's engine. Each reader remembers its own, so
// that runs on several processors share nothing.
func (r *Reader) prepare(q *Query) (_ *prepared, err error) {
	p := r.prepared[q]
	if p != nil && p.epoch == r.Beliefs.Epoch() {
		return p, nil
	}
	p = &prepared{Query: q}
	if q.checkedBy != r.check { // the same words may mean a function here and a predicate there
		if p.Query, err = New(&q.Form.Source, r.check, q.Params); err != nil {
			return nil, err
		}
	}
	if err := RefuseMisses(r.Beliefs.Base, r.functions.Misses(r.Beliefs.Base, nil, p.Form)); err != nil {
		return nil, err
	}
	if r.prepared == nil || len(r.prepared) >= tuning.PreparedQueries {
		r.prepared = map[*Query]*prepared{}
	}
	p.epoch, r.prepared[q], p.guards = r.Beliefs.Epoch(), p, make([][]*join.Clause, len(p.Form.Branches))
	for i, items := range p.Form.Branches {
		p.branches = append(p.branches, r.Beliefs.Compile(items, len(p.Form.Vars), join.Consecutive(0, len(q.Params))...))
		if p.Form.Guarded {
			p.guards[i] = p.branches[i].Clause().Guards
		}
	}
	return p, nil
}

// MissAt returns the place of a near miss.
func MissAt(b *belief.Base, m nearmiss.Miss) fault.Position {
	if m.Premise == nil {
		return fault.At("", m.Pos)
	} else if m.Pos.Line == 0 {
		m.Pos = edn.Pos{Line: m.Premise.Line, Column: m.Premise.Column}
	}
	return fault.At(b.Premises.SourceName(m.Premise.Source), m.Pos)
}

// RefuseMisses returns a refusal if there are any.
func RefuseMisses(b *belief.Base, misses []nearmiss.Miss) error {
	var found fault.List
	for _, m := range misses {
		found.Add(MissAt(b, m), m.Message+"; "+m.Advice)
	}
	return found.Err()
}
