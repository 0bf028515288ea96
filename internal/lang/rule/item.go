package rule

import (
	"bytes"
	"slices"

	"github.com/tms/tms/internal/lang/builtin"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/prose"
	"github.com/tms/tms/internal/store/value"
)

// noTerm fills the terms that an item of some kind does not have.
var noTerm = Term{Var: NoVar}

func newItem(kind ItemKind, source *edn.Value) Item {
	return Item{Kind: kind, Source: source, Left: Expr{Term: noTerm}, Right: Expr{Term: noTerm}, Out: noTerm, Of: noTerm, Expr: Expr{Term: noTerm}}
}

// item reads one condition. Its Inputs, Binds and the order of its Goal depend
// on the branch, and are left to the scheduler.
func (c *compiler) item(v *edn.Value, inGoal bool) (Item, error) {
	head := headOf(v)
	if c.isTest(v) {
		return c.test(v, v)
	}
	fold, isAggregate := builtin.Folds.Named(head)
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

// isCall reports whether v starts with the name of a function.
func (c *compiler) isCall(v *edn.Value) bool {
	_, builtIn := builtin.Funcs.Named(headOf(v))
	return builtIn || c.isHostCall(v)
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

// isTest reports whether v is a built-in test, a call of the host, or the negation of either.
func (c *compiler) isTest(v *edn.Value) bool {
	_, builtIn := builtin.Tests.Named(headOf(v))
	return builtIn || c.isHostCall(v) || headOf(v) == "not" && len(v.Items) == 2 && c.isTest(&v.Items[1])
}

// test reads the test v, which is source or stands under its nots.
func (c *compiler) test(v, source *edn.Value) (item Item, err error) {
	test, builtIn := builtin.Tests.Named(headOf(v))
	switch {
	case headOf(v) == "not":
		if item, err = c.test(&v.Items[1], source); item.Kind == Test {
			item.Test = item.Test.Not()
		} else {
			item.Expr = Expr{Func: value.Falsy, Term: noTerm, Args: []Expr{item.Expr}}
		}
	case !builtIn:
		item = newItem(Evaluate, source)
		item.Expr, err = c.expr(v)
	default:
		item = newItem(Test, source)
		item.Test, err = test, checkArity(v, builtin.Tests.Of(test))
		if err == nil {
			item.Left, err = c.operand(test, &v.Items[1])
		}
		if err == nil {
			item.Right, err = c.operand(test, &v.Items[2])
		}
	}
	return item, err
}

// operand reads an argument of a test. One with no variable is a value, unless it is a well-formed call
// and the test can take no list, as in (< ?age (duration "1h")).
func (c *compiler) operand(test value.Test, v *edn.Value) (Expr, error) {
	if IsGround(v) && (builtin.Tests.Of(test).Takes(0, 2).Has(edn.List) || !c.isCall(v)) {
		return c.build(v, false)
	}
	e, err := c.expr(v)
	if IsGround(v) && err != nil { // no call after all, so a list like any other
		return c.build(v, false)
	}
	if IsGround(v) && !e.callsHost() && bytes.Equal(edn.AppendAsWritten(nil, v), edn.AppendValue(nil, v)) {
		c.places[v] = NoVar // databases hold keys that have such a call as a constant
	}
	return e, err
}

func (c *compiler) evaluate(v *edn.Value) (Item, error) {
	item := newItem(Evaluate, v)
	if err := needArguments(v, 2, "(evaluate ?v EXPR)"); err != nil {
		return item, err
	}
	out, err := c.term(&v.Items[1])
	item.Out, v = out, &v.Items[2]
	if item.Each = headOf(v) == "each" && !c.isHostCall(v); item.Each && err == nil {
		err = needArguments(v, 1, "(evaluate ?v (each EXPR))")
		v = &v.Items[len(v.Items)-1]
	}
	if err == nil {
		item.Expr, err = c.expr(v)
	}
	return item, err
}

func (c *compiler) aggregate(v *edn.Value, fold value.Fold) (Item, error) {
	item := newItem(Aggregate, v)
	item.Fold = fold
	var err error
	switch n := len(v.Items) - 1; {
	case fold != value.Count:
		err = needArguments(v, 3, "("+headOf(v)+" ?result ?value GOAL)")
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
	if item, err = c.guard(item, &v.Items[len(v.Items)-1]); err == nil && item.Of.Shape != nil {
		builder, _ := c.builder(item.Of) // it has been read as a pattern, so there is no fault
		item.Goal, item.Of.Shape = append(item.Goal, builder), nil
	}
	return item, err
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
		return c.build(v, true)
	}
	head := headOf(v)
	f, builtIn := builtin.Funcs.Named(head)
	switch {
	case c.isHostCall(v):
		return c.call(v, Expr{Host: head, Term: noTerm})
	case builtIn:
	case head == "each":
		return Expr{}, refuse(v, "each gives many values, so it must be the whole expression of an evaluate; write (evaluate ?v %s), and use ?v here", v.Brief())
	case head == "":
		return Expr{}, refuse(v, "%s is not an expression; start the list with a function, as in (+ ?x 1)", v.Brief())
	default:
		return Expr{}, unknownName(&v.Items[0], "function", slices.Values(builtin.Funcs.Names("")))
	}
	if err := checkArity(v, builtin.Funcs.Of(f)); err != nil {
		return Expr{}, err
	}
	return c.call(v, Expr{Func: f, Term: noTerm})
}

func checkArity(v *edn.Value, d *builtin.Definition) error {
	switch least, most := d.Arity(); {
	case least <= len(v.Items)-1 && len(v.Items)-1 <= most:
		return nil
	case most == builtin.Variadic:
		return refuse(v, "%s takes at least %s; write %s", d.Name, prose.Count(least, "argument"), d.Usage())
	case least == most:
		return needArguments(v, least, d.Usage())
	default:
		return refuse(v, "%s takes from %d to %d arguments, not %d; write %s", d.Name, least, most, len(v.Items)-1, d.Usage())
	}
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
