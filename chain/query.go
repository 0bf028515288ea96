package chain

import (
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/store/value"
)

// Query is a body compiled for readers: it computes its guards on the spot and
// stores nothing. Readers may share it for as long as it is [Program.Current].
type Query struct {
	Branches []*Rule
	epoch    uint64
}

// NewQuery compiles a body whose first params variables the caller will bind.
func (p *Program) NewQuery(form *rule.Rule, params int) *Query {
	q := &Query{epoch: p.epoch}
	for _, items := range form.Branches {
		b := p.newBuilder(len(form.Vars), true)
		b.params = consecutive(0, params)
		for i := range items {
			b.item(&items[i])
		}
		q.Branches = append(q.Branches, b.finish(&Rule{Items: items}))
	}
	return q
}

// Current reports whether q still fits the program's relations and values.
func (p *Program) Current(q *Query) bool { return q.epoch == p.epoch }

// Ask visits the matches of one branch of a query, with its parameters bound to params.
func (r *Runner) Ask(branch *Rule, params []value.ID, s Search) bool {
	x := r.search(branch, s)
	defer r.close(x)
	copy(x.regs, params)
	return x.all()
}
