package rule

import (
	"slices"

	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/prose"
	"github.com/tms/tms/internal/store/value"
)

// noTerm fills the terms that an item of some kind does not have.
var noTerm = Term{Var: NoVar}

func newItem(kind ItemKind, source *edn.Value) Item {
	return Item{Kind: kind, Source: source, Left: noTerm, Right: noTerm, Out: noTerm, Of: noTerm, Expr: Expr{Term: noTerm}}
}

// item reads one condition. Its Inputs, Binds and the order of its Goal depend
// on the branch, and are left to the scheduler.
func (c *compiler) item(v *edn.Value, inGoal bool) (Item, error) {
	head := headOf(v)
	if test, ok := value.Tests.Named(head); ok {
		return c.test(v, test)
	}
	fold, isAggregate := value.Folds.Named(head)
	switch {
	case inGoal && (isAggregate || head == "unknown"):
		return Item{}, refuse(v, "a goal cannot hold the guard %s; conclude a new predicate from it in a rule of its own, and use that here", head)
	case isAggregate:
		return c.aggregate(v, fold)
	case head == "unknown":
		if err := needArguments(v, 1, "(unknown GOAL), and join several items with (and …)"); err != nil {
			return Item{}, err
		}
		return c.guard(newItem(Unknown, v), &v.Items[1])
	case head == "evaluate":
		return c.evaluate(v)
	case c.isHostCall(v):
		item := newItem(Evaluate, v)
		var err error
		item.Expr, err = c.call(v, Expr{Host: head, Term: noTerm})
		return item, err
	}
	item := newItem(Match, v)
	var err error
	item.Literal, _, err = c.literal(v)
	return item, err
}

// isHostCall reports whether v calls a host function. None can hide a reserved word.
func (c *compiler) isHostCall(v *edn.Value) bool {
	head := headOf(v)
	return head != "" && !isVariable(&v.Items[0]) && !Reserved(head) && c.opts.isHost(head)
}

func (c *compiler) literal(v *edn.Value) (Literal, Declaration, error) {
	atom, d, err := checkLiteral(v, c.opts)
	if err != nil {
		return Literal{}, d, err
	}
	l := Literal{Denied: atom != v, Pred: &atom.Items[0], Args: make([]Term, len(atom.Items)-1)}
	for i := range l.Args {
		if l.Args[i], err = c.term(&atom.Items[i+1]); err != nil {
			return Literal{}, d, err
		}
	}
	return l, d, nil
}

func (c *compiler) term(v *edn.Value) (Term, error) {
	if isVariable(v) {
		return Term{Var: c.variable(v)}, nil
	}
	found := firstVariable(v)
	if found == nil {
		c.places[v] = NoVar
		return Term{Var: NoVar, Const: v}, nil
	}
	if _, ok := value.Funcs.Named(headOf(v)); ok || c.isHostCall(v) {
		return noTerm, refuse(v, "an argument is not computed; bind it first with (evaluate ?v %s), and write ?v here", v.Brief())
	}
	return noTerm, refuse(found, "a collection is one opaque value, and cannot hold the variable %s; make the variable an argument of its own", found.Brief())
}

func (c *compiler) test(v *edn.Value, test value.Test) (Item, error) {
	item := newItem(Test, v)
	item.Test = test
	err := needArguments(v, 2, "("+test.String()+" A B)")
	if err == nil {
		item.Left, err = c.term(&v.Items[1])
	}
	if err == nil {
		item.Right, err = c.term(&v.Items[2])
	}
	return item, err
}

func (c *compiler) evaluate(v *edn.Value) (Item, error) {
	item := newItem(Evaluate, v)
	err := needArguments(v, 2, "(evaluate ?v EXPR)")
	if err == nil {
		item.Out, err = c.term(&v.Items[1])
	}
	if err == nil {
		item.Expr, err = c.expr(&v.Items[2])
	}
	return item, err
}

func (c *compiler) aggregate(v *edn.Value, fold value.Fold) (Item, error) {
	item := newItem(Aggregate, v)
	item.Fold = fold
	var err error
	switch n := len(v.Items) - 1; {
	case fold != value.Count:
		err = needArguments(v, 3, "("+fold.String()+" ?result ?value GOAL)")
	case n == 3:
		item.Fold = value.CountDistinct
	case n != 2:
		err = refuse(v, "agg/count takes 2 or 3 arguments, not %d; write (agg/count ?n GOAL), or (agg/count ?n ?value GOAL) for distinct values", n)
	}
	if err == nil {
		item.Out, err = c.term(&v.Items[1])
	}
	if err == nil && item.Fold != value.Count {
		item.Of, err = c.term(&v.Items[2])
	}
	if err != nil {
		return item, err
	}
	return c.guard(item, &v.Items[len(v.Items)-1])
}

// guard completes an Unknown or an Aggregate with its goal.
func (c *compiler) guard(item Item, goal *edn.Value) (Item, error) {
	c.rule.Guarded = true
	var err error
	item.Goal, err = c.goal(goal)
	return item, err
}

func (c *compiler) expr(v *edn.Value) (Expr, error) {
	if v.Kind != edn.List {
		term, err := c.term(v)
		return Expr{Term: term}, err
	}
	head := headOf(v)
	f, builtin := value.Funcs.Named(head)
	switch {
	case builtin:
	case c.isHostCall(v):
		return c.call(v, Expr{Host: head, Term: noTerm})
	case head == "":
		return Expr{}, refuse(v, "%s is not an expression; start the list with a function, as in (+ ?x 1)", v.Brief())
	default:
		return Expr{}, unknownName(&v.Items[0], "function", slices.Values(value.Funcs.Names("")))
	}
	switch least, variadic := f.Arity(); {
	case len(v.Items)-1 < least && variadic:
		return Expr{}, refuse(v, "%s takes at least %s; write (%[1]s A B…)", f, prose.Count(least, "argument"))
	case len(v.Items)-1 != least && !variadic:
		return Expr{}, needArguments(v, least, "("+head+" A B"[:2*least]+")")
	}
	return c.call(v, Expr{Func: f, Term: noTerm})
}

// call completes e with the arguments of the list v.
func (c *compiler) call(v *edn.Value, e Expr) (Expr, error) {
	e.Args = make([]Expr, len(v.Items)-1)
	for i := range e.Args {
		var err error
		if e.Args[i], err = c.expr(&v.Items[i+1]); err != nil {
			return Expr{}, err
		}
	}
	return e, nil
}
