package rule

import (
	"slices"

	"github.com/tms/tms/internal/lang/builtin"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/store/value"
)

// A predicate with best values may depend on itself only if a better value read can give nothing but
// a better value offered. The check follows each value that is read on the cycle through the rule.

// A flow is the values read on a cycle that an expression carries, and the functions that they have passed through.
type flow struct {
	reads   []Var
	through []value.Func
}

type offerCheck struct {
	rule  *Rule
	by    value.Func // value.Min or value.Max
	flows map[Var]flow
}

// CheckOffer checks the items that [Rule.Concluding] gives for a head that has best values, where onCycle picks
// the literals that depend on that head. It returns the functions through which their values reach the offer.
func (r *Rule) CheckOffer(items []Item, head int, by value.Func, onCycle func(*Literal) bool) ([]value.Func, error) {
	h, c := &r.Heads[head], offerCheck{r, by, map[Var]flow{}}
	if len(h.Args) == 0 {
		return nil, refuse(h.Source, "%s has best values, so it needs a number as its last argument", h.Pred)
	}
	var reads, matched []Var
	for i := range items {
		l := &items[i].Literal
		if matched = append(matched, l.Vars()...); items[i].Kind != Match || !onCycle(l) || len(l.Args) == 0 {
			continue
		}
		last := l.Args[len(l.Args)-1]
		if last.Var == NoVar || last.Shape != nil {
			return nil, c.refuse(items[i].Source, "asks for one value")
		}
		reads, c.flows[last.Var] = append(reads, last.Var), flow{reads: []Var{last.Var}}
	}
	for i := range items {
		if err := c.item(&items[i], matched); err != nil {
			return nil, err
		}
	}
	key, offer := h.Args[:len(h.Args)-1], c.flows[h.Args[len(h.Args)-1].Var]
	if c.carry(appendVars(nil, key...)) {
		return nil, c.refuse(h.Source, "has that value in another argument than its last")
	}
	if i := slices.IndexFunc(reads, func(v Var) bool { return !slices.Contains(offer.reads, v) }); i >= 0 {
		return nil, c.refuse(h.Source, "does not take its last argument from "+r.Vars[reads[i]])
	}
	return offer.through, nil
}

// carry reports whether any of some variables carries a value that is read on the cycle.
func (c *offerCheck) carry(vars []Var) bool {
	return slices.ContainsFunc(vars, func(v Var) bool { return c.flows[v].reads != nil })
}

func (c *offerCheck) item(item *Item, matched []Var) error {
	switch {
	case item.Kind == Match:
		for _, v := range item.Literal.Vars() {
			if c.carry([]Var{v}) && slices.Contains(matched[slices.Index(matched, v)+1:], v) {
				return c.refuse(item.Source, "joins on that value")
			}
		}
	case !item.Binds && c.carry(appendVars(nil, item.Out)), item.Binds && c.carry(appendVars(nil, item.Out)[1:]):
		return c.refuse(item.Source, "tests that value for equality")
	case !c.carry(item.Inputs) || item.Expr.Func == value.AsNumber:
	case item.Kind == Test:
		if !c.boundsWell(item) {
			return c.refuse(item.Source, "does not bound that value on the good side")
		}
	default:
		f, ok := c.follow(&item.Expr)
		if !ok || item.Kind != Evaluate || !item.Binds || item.Each || item.Out.Shape != nil {
			return c.refuse(item.Source, "computes something else from that value")
		}
		c.flows[item.Out.Var] = f
	}
	return nil
}

// follow returns what an expression carries. It reports false if a better value might make it worse.
func (c *offerCheck) follow(e *Expr) (f flow, ok bool) {
	if e.IsTerm() || !c.carry(e.Vars()) {
		return c.flows[e.Term.Var], true
	}
	f.through = []value.Func{e.Func}
	for i := range e.Args {
		arg, ok := c.follow(&e.Args[i])
		if !ok {
			return f, false
		}
		f.reads, f.through = append(f.reads, arg.reads...), append(f.through, arg.through...)
	}
	return f, e.Func == value.Add || e.Func == c.worst()
}

func (c *offerCheck) worst() value.Func { return value.Min + value.Max - c.by }

// boundsWell reports whether a test that holds of a value holds of every better one.
func (c *offerCheck) boundsWell(test *Item) bool {
	good, other := &test.Left, &test.Right // for least, and a test that the left is the lesser
	switch test.Test {
	case value.Less, value.LessEq, value.Greater.Not(), value.GreaterEq.Not():
	case value.Greater, value.GreaterEq, value.Less.Not(), value.LessEq.Not():
		good, other = other, good
	default:
		return false
	}
	if c.by == value.Max {
		good, other = other, good
	}
	_, ok := c.follow(good)
	return ok && !c.carry(other.Vars())
}

func (c *offerCheck) refuse(at *edn.Value, fault string) error {
	return refuse(at, "the rule reads a best value that depends on its own head, and %s %s; "+
		"such a value may only go into the head's last argument, as it is or through + or %s, and into a test that bounds it on the good side",
		at.Brief(), fault, builtin.Funcs.Of(c.worst()).Name)
}
