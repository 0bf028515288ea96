package rule

// A conjunction is scheduled by putting its literals first and then taking, again
// and again, the first item whose inputs are bound: quadratic in the number of
// items, which has a limit. What is left over reads a variable that nothing binds.

import (
	"maps"
	"slices"

	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/store/value"
)

type varSet map[Var]bool

// scheduleBranches orders each branch and makes it the rule's. The given
// variables are bound from the start, and those of head must be by the end.
func (c *compiler) scheduleBranches(branches [][]Item, given []Var, head *edn.Value) error {
	for _, items := range branches {
		bound, err := c.schedule(items, given)
		if err != nil {
			return err
		}
		if head == nil {
			continue
		}
		if v := c.findUnbound(head, bound); v != nil {
			return c.unbound(v, "is in the head", items, len(branches) > 1)
		}
	}
	c.rule.Branches = branches
	return nil
}

// schedule orders items in place, sets their Inputs and Binds, and returns the
// variables that are bound after them.
func (c *compiler) schedule(items []Item, given []Var) (varSet, error) {
	bound := varSet{}
	for _, v := range given {
		bound[v] = true
	}
	done := 0
	for i := range items {
		if items[i].Kind == Match {
			for _, v := range items[i].appendReads(nil) {
				bound[v] = true
			}
			moveBack(items, i, done)
			done++
		}
	}
	pending := items[done:]
	outer, err := c.setInputs(pending, bound)
	if err != nil {
		return nil, err
	}
	for ; len(pending) > 0; pending = pending[1:] {
		i := nextReady(pending, bound)
		if i < 0 {
			return nil, c.stuck(pending, items, bound, outer)
		}
		moveBack(pending, i, 0)
		item := &pending[0]
		if err := c.scheduleGoal(item); err != nil {
			return nil, err
		}
		for _, v := range item.Computed() {
			bound[v] = true
		}
	}
	return bound, nil
}

// moveBack moves items[from] to the place to, and keeps the order of the rest.
func moveBack(items []Item, from, to int) {
	item := items[from]
	copy(items[to+1:], items[to:from])
	items[to] = item
}

// setInputs decides what each item computes and what it reads from outside. It
// returns the variables that are bound or computed.
func (c *compiler) setInputs(items []Item, bound varSet) (varSet, error) {
	outer := maps.Clone(bound)
	for i := range items {
		item := &items[i]
		computed := slices.DeleteFunc(appendVars(nil, item.Out), func(v Var) bool { return bound[v] })
		if item.Binds, item.Unpacks = len(computed) > 0, nil; item.Out.Shape != nil {
			item.Unpacks = sortedSet(computed[1:])
		}
		for _, v := range item.Computed() {
			if outer[v] {
				out := c.placeOf(v, item)
				return nil, refuse(out, "%s is computed twice; compute a second variable, and compare the two with =", out.Brief())
			}
			outer[v] = true
		}
	}
	for i := range items {
		item := &items[i]
		reads := item.appendReads(nil)
		if item.Goal != nil {
			reads = slices.DeleteFunc(reads, func(v Var) bool { return !outer[v] })
		}
		item.Inputs = sortedSet(reads)
	}
	return outer, nil
}

func sortedSet(vars []Var) []Var {
	slices.Sort(vars)
	return slices.Clip(slices.Compact(vars))
}

// Computed returns the variables that an item computes.
func (item *Item) Computed() []Var {
	if !item.Binds {
		return nil
	}
	return append([]Var{item.Out.Var}, item.Unpacks...)
}

// Vars returns the variables that a literal binds, those within its patterns included. Some may come twice.
func (l *Literal) Vars() []Var { return appendVars(nil, l.Args...) }

// placeOf returns where an item computes a variable.
func (c *compiler) placeOf(v Var, item *Item) *edn.Value {
	return findVariable(&item.Source.Items[1], func(x *edn.Value) bool { return c.places[x] == v })
}

// nextReady returns the first item whose inputs are bound, or -1. A host function
// may be slow, so an item that calls one waits until no other is ready.
func nextReady(items []Item, bound varSet) int {
	host := -1
	for i := range items {
		switch {
		case slices.ContainsFunc(items[i].Inputs, func(v Var) bool { return !bound[v] }):
		case !items[i].CallsHost():
			return i
		case host < 0:
			host = i
		}
	}
	return host
}

// scheduleGoal gives a guard its own ordered copy of its goal, since its inputs
// may differ from branch to branch.
func (c *compiler) scheduleGoal(item *Item) error {
	if item.Goal == nil {
		return nil
	}
	item.Goal = slices.Clone(item.Goal)
	inside, err := c.schedule(item.Goal, item.Inputs)
	if err == nil && item.Of.Var != NoVar && !inside[item.Of.Var] {
		return c.unbound(&item.Source.Items[2], "is aggregated", nil, false)
	}
	return err
}

// appendReads appends the variables of an item, except its own Out.
func (item *Item) appendReads(dst []Var) []Var {
	dst = appendVars(dst, item.Literal.Args...)
	dst = item.Expr.appendReads(item.Right.appendReads(item.Left.appendReads(appendVars(dst, item.Of))))
	for i := range item.Goal {
		dst = appendVars(item.Goal[i].appendReads(dst), item.Goal[i].Out)
	}
	return dst
}

// IsTerm reports whether the expression calls nothing.
func (e *Expr) IsTerm() bool { return e.Func == value.NoFunc && e.Host == "" }

// Vars returns the variables of an expression, ascending.
func (e *Expr) Vars() []Var { return sortedSet(e.appendReads(nil)) }

func (e *Expr) appendReads(dst []Var) []Var {
	for i := range e.Args {
		dst = e.Args[i].appendReads(dst)
	}
	return appendVars(dst, e.Term)
}

// CallsHost reports whether the item, or an item of its goal, calls a host function.
func (item *Item) CallsHost() bool {
	for i := range item.Goal {
		if item.Goal[i].CallsHost() {
			return true
		}
	}
	return item.Expr.callsHost() || item.Left.callsHost() || item.Right.callsHost()
}

func (e *Expr) callsHost() bool {
	return e.Host != "" || slices.ContainsFunc(e.Args, func(arg Expr) bool { return arg.callsHost() })
}

func appendVars(dst []Var, terms ...Term) []Var {
	for _, t := range terms {
		if t.Var != NoVar {
			dst = append(dst, t.Var)
		}
		for _, part := range t.Parts() {
			dst = appendVars(dst, part.To)
		}
	}
	return dst
}

// findUnbound returns the first variable in v that is not in bound, or nil.
func (c *compiler) findUnbound(v *edn.Value, bound varSet) *edn.Value {
	return findVariable(v, func(x *edn.Value) bool { n, read := c.places[x]; return read && !bound[n] })
}

// stuck says why none of the pending items can run: one reads a variable that is
// never bound, or else some of them wait for each other.
func (c *compiler) stuck(pending, all []Item, bound, outer varSet) error {
	computes := map[Var]*Item{}
	for i := range pending {
		item := &pending[i]
		for _, v := range item.Computed() {
			computes[v] = item
		}
		if item.Goal != nil {
			continue
		}
		if v := c.findUnbound(item.Source, outer); v != nil {
			return c.unbound(v, "is read here", all, false)
		}
	}
	// Each pending item waits for another, so that many steps end on a cycle.
	item, awaited := &pending[0], NoVar
	for range pending {
		awaited = item.Inputs[slices.IndexFunc(item.Inputs, func(v Var) bool { return !bound[v] })]
		item = computes[awaited]
	}
	out := c.placeOf(awaited, item)
	return refuse(out, "%s is computed from itself; give the result a new variable, or bind it with a literal", out.Brief())
}

// unbound refuses the variable at v, which the items of a branch do not bind.
func (c *compiler) unbound(v *edn.Value, use string, items []Item, branched bool) error {
	if v.Text == "_" {
		return refuse(v, "_ %s, but it is a fresh variable that nothing binds; write a value or a named variable", use)
	}
	bound := varSet{}
	for i := range items {
		item := &items[i]
		if item.Goal != nil && slices.Contains(item.appendReads(nil), c.places[v]) {
			return refuse(v, "%s %s, but it is local to a guard, which does not bind it; add a literal that does", v.Brief(), use)
		}
		if item.Kind == Match {
			for _, x := range item.appendReads(nil) {
				bound[x] = true
			}
		}
	}
	near, ok := Nearest(v.Text, func(yield func(string) bool) {
		for x := range bound {
			if !yield(c.rule.Vars[x]) {
				return
			}
		}
	})
	switch {
	case ok && len(v.Text) > len("?x1"): // any two short names are near
		return refuse(v, "%s %s, and nothing binds it; did you mean %s?", v.Brief(), use, near)
	case branched:
		return refuse(v, "%s %s, and a branch of the or does not bind it; bind it in every branch", v.Brief(), use)
	}
	return refuse(v, "%s %s, and nothing binds it; add a literal that does, or compute it with evaluate", v.Brief(), use)
}
