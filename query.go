package tms

import (
	"context"
	"slices"

	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/store/value"
)

// A Query is a rule body that has been read and checked, to be run any number of times.
// It never changes: goroutines may share it, and so may engines.
type Query struct {
	config *config
	form   *rule.Rule
	params []string

	vars    []rule.Var // the columns of an answer
	names   []string
	bound   [][]bool // by branch and column
	repeats bool     // two matches may give one answer
}

// NewQuery reads a rule body. The variables named in params, such as "?user", are
// bound to the arguments of each run, and are not among the variables of an answer.
func (v View) NewQuery(body string, params ...string) (*Query, error) {
	return v.base.newQuery(body, params)
}

func (c *config) newQuery(body string, params []string) (*Query, error) {
	form, err := parseOne(body, c.read)
	if err != nil {
		return nil, inputError("", err)
	}
	return c.checkQuery(form, params)
}

func (c *config) checkQuery(body *edn.Value, params []string) (*Query, error) {
	form, err := rule.CheckQuery(body, &c.check, params)
	if err != nil {
		return nil, inputError("", err)
	}
	q := &Query{config: c, form: form, params: slices.Clone(params), repeats: len(form.Branches) > 1}
	binds := make([][]bool, len(form.Branches))
	for i, items := range form.Branches {
		binds[i] = boundBy(items, len(form.Vars))
	}
	q.bound = make([][]bool, len(binds))
	for v := len(params); v < len(form.Vars); v++ {
		switch {
		case !slices.ContainsFunc(binds, func(bound []bool) bool { return bound[v] }): // local to a guard
		case form.Vars[v] == "_":
			q.repeats = true
		default:
			q.vars, q.names = append(q.vars, rule.Var(v)), append(q.names, form.Vars[v])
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
		for _, term := range items[i].Literal.Args {
			if term.Var != rule.NoVar {
				bound[term.Var] = true
			}
		}
		if items[i].Binds {
			bound[items[i].Out.Var] = true
		}
	}
	return bound
}

// Vars returns the variables of an answer, such as "?x", in the order of their first mention.
func (q *Query) Vars() []string { return slices.Clone(q.names) }

// String returns the body as printed.
func (q *Query) String() string { return q.form.Source.String() }

// literal returns the query's only item, if that is a literal.
func (q *Query) literal() *rule.Literal {
	if b := q.form.Branches; len(b) == 1 && len(b[0]) == 1 && b[0][0].Kind == rule.Match {
		return &b[0][0].Literal
	}
	return nil
}

// Find returns the answers of a rule body, with args in place of $1, $2 and so on, as in
// [Tell]. For a body that is run often, [View.NewQuery] and [View.Query] are faster.
func (v View) Find(ctx context.Context, body string, args ...any) (*Answers, error) {
	form, err := v.base.parseBound(body, args)
	if err != nil {
		return nil, inputError("", err)
	}
	q, err := v.base.checkQuery(form, nil)
	if err != nil {
		return nil, err
	}
	return v.Query(ctx, q)
}

// Query returns the answers of q: the distinct bindings of its variables. There is an
// argument for each parameter, as by [ValueOf]. It stores nothing in the engine but indexes.
func (v View) Query(ctx context.Context, q *Query, args ...any) (*Answers, error) {
	s := search{keep: true}
	err := v.search(ctx, q, args, &s)
	return s.answers, err
}

// Count returns the number of answers of q, and how many of them are in doubt. It joins
// nothing for one literal whose arguments are distinct variables.
func (v View) Count(ctx context.Context, q *Query, args ...any) (Tally, error) {
	var s search
	if err := v.search(ctx, q, args, &s); err != nil {
		return Tally{}, err
	}
	return s.tally, nil
}

// Any reports whether q has an answer that is [Believed], and stops at the first. If it has
// none and some match failed, the error is a [*FailureError].
func (v View) Any(ctx context.Context, q *Query, args ...any) (bool, error) {
	s := search{first: true}
	if err := v.search(ctx, q, args, &s); err != nil {
		return false, err
	}
	if s.tally.Count > 0 {
		return true, nil
	}
	return false, s.tally.Err()
}

func (v View) search(ctx context.Context, q *Query, args []any, s *search) error {
	if len(args) != len(q.params) {
		return refusef("the query has the parameters %v, and %d arguments; give one for each", q.params, len(args))
	}
	forms := make([]edn.Value, 0, 4)
	for i, arg := range args {
		form, err := v.base.argument(arg)
		if err != nil {
			return inputError(q.params[i], at(edn.Pos{}, err))
		}
		forms = append(forms, form)
	}
	r, err := v.borrow(ctx)
	if err != nil {
		return err
	}
	defer r.release()
	compiled, err := r.compile(q)
	if err != nil {
		return err
	}
	params := make([]value.ID, 0, 4)
	for i := range forms {
		params = append(params, r.runner.Values.Intern(&forms[i]))
	}
	return s.run(r, compiled, params)
}

// A compiledQuery is a query as planned for one engine.
type compiledQuery struct {
	*Query
	epoch    uint64
	branches []*join.Query
	guards   [][]*join.Clause // by branch
}

// compile returns q ready for the reader's engine. Each reader remembers its own, so
// that runs on several processors share nothing.
func (r *reader) compile(q *Query) (_ *compiledQuery, err error) {
	const most = 256
	c := r.compiled[q]
	if c != nil && c.epoch == r.engine.Program.Epoch() {
		return c, nil
	}
	c = &compiledQuery{Query: q}
	if q.config != r.config { // the same words may mean a function here and a predicate there
		if c.Query, err = r.checkQuery(&q.form.Source, q.params); err != nil {
			return nil, err
		}
	}
	if err := r.refuseMisses(r.functions.Misses(r.engine, nil, c.form)); err != nil {
		return nil, err
	}
	if r.compiled == nil || len(r.compiled) >= most {
		r.compiled = map[*Query]*compiledQuery{}
	}
	c.epoch, r.compiled[q], c.guards = r.engine.Program.Epoch(), c, make([][]*join.Clause, len(c.form.Branches))
	for i, items := range c.form.Branches {
		c.branches = append(c.branches, r.engine.Program.NewQuery(items, len(c.form.Vars), join.Consecutive(0, len(q.params))...))
		if c.form.Guarded {
			c.guards[i] = c.branches[i].Clause().Guards
		}
	}
	return c, nil
}
