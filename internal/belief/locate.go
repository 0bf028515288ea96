package belief

import (
	"slices"

	"github.com/tms/tms/internal/lang/builtin"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// A value does not record where it was taken from. That is read off the rule: from each literal's
// sentence through the patterns, get, get-in, entries and each, in the order of the items.

// A Location is where a value lies within an argument of a sentence.
type Location struct {
	Node   jtms.Node // None if the path starts at a value that was computed
	Column int
	Path   value.Path
	Aspect Aspect
	Value  value.ID // for Entries, the collection itself

	skipped int // the elements before a Rest
}

// Aspect says how a value stands to what its path leads to.
type Aspect uint8

// The aspects.
const (
	Itself  Aspect = iota
	Rest           // the elements of that list but the first few
	Entries        // the entries of that collection
	Entry          // the last key of the path, and that value
	Key            // the last key of the path
)

// Contains reports whether the path to m goes through l.
func (l Location) Contains(m Location) bool {
	return l.Node == m.Node && l.Column == m.Column && len(l.Path) <= len(m.Path) && slices.Equal(l.Path, m.Path[:len(l.Path)])
}

// A Locator has the locations of the values of one match, which may be partial.
type Locator struct {
	Read []Location // the parts of sentences that its items name, as written

	b  Bindings
	of map[rule.Var]Location
}

// Locate follows some items. The literals have matched some sentences, with None for one that has not.
// If none of those has a collection, there is nothing to follow.
func (b Bindings) Locate(items []rule.Item, nodes []jtms.Node) *Locator {
	l := &Locator{b: b}
	if !slices.ContainsFunc(nodes, b.prober.view.HasCollection) {
		return l
	}
	for i := range items {
		switch item := &items[i]; {
		case item.Kind == rule.Match && nodes[i] != jtms.None:
			for column, v := range b.prober.view.Literal(nodes[i]).Args {
				l.term(item.Literal.Args[column], Location{Node: nodes[i], Column: column, Value: v})
			}
		case item.Kind == rule.Test:
			l.expr(&item.Left)
			l.expr(&item.Right)
		case item.Kind == rule.Evaluate && !item.Implicit:
			at, ok := l.expr(&item.Expr)
			if ok && item.Each {
				at, ok = l.element(at, b.Value(item.Out))
			}
			if ok && (at.Value == b.Value(item.Out) || at.Aspect == Entries) {
				l.term(item.Out, at)
			}
		}
	}
	return l
}

// HasCollection reports whether a node is that of a sentence with a collection that is not empty.
func (b *Base) HasCollection(n jtms.Node) bool {
	return n != jtms.None && slices.ContainsFunc(b.Literal(n).Args, func(v value.ID) bool { return b.Interned.Parts(v).Len() > 0 })
}

// Of returns the location of a variable's value.
func (l *Locator) Of(v rule.Var) (Location, bool) {
	at, ok := l.of[v]
	return at, ok
}

// Source returns the location of the value of an evaluate's expression.
func (l *Locator) Source(item *rule.Item) (Location, bool) {
	return (&Locator{b: l.b, of: l.of}).expr(&item.Expr)
}

// term notes that a term has matched the value at a location.
func (l *Locator) term(t rule.Term, at Location) {
	l.bind(t, at)
	for _, part := range t.Parts() {
		if from, ok := l.of[part.From]; ok {
			if to, ok := l.step(from, &part); ok {
				l.bind(part.To, to)
			}
		}
	}
}

func (l *Locator) bind(t rule.Term, at Location) {
	if l.of == nil {
		l.of = map[rule.Var]Location{}
	}
	if _, known := l.of[t.Var]; !known && t.Var != rule.NoVar {
		l.of[t.Var] = at
	}
}

// step returns where a step of a pattern leads.
func (l *Locator) step(at Location, part *rule.Part) (Location, bool) {
	v := part.Take(l.b.table, at.Value)
	switch {
	case v == value.None || at.Aspect == Entries || at.Aspect == Key || at.Aspect == Entry && part.Func == value.After:
		return at, false
	case part.Func == value.After:
		at.Aspect, at.skipped = Rest, at.skipped+int(part.Args[0].Const.Int)
	case part.Func != value.AsMap:
		return l.child(at, l.b.Value(part.Args[0]))
	}
	at.Value = v
	return at, true
}

// child returns the location of what a collection has at a key or an index, and notes that it is read.
func (l *Locator) child(at Location, key value.ID) (Location, bool) {
	values := l.b.table
	step, parts := value.Step{Func: value.AtKey, Args: [2]value.ID{key}}, values.Parts(at.Value)
	switch kind := values.Kind(at.Value); {
	case at.Aspect == Entries || at.Aspect == Key:
		return at, false
	case kind == edn.Map:
		at.Value = values.Get(at.Value, key)
	case kind != edn.List && kind != edn.Vector || values.Kind(key) != edn.Int:
		return at, false
	default:
		i := values.Value(key).Int
		if i < 0 || i >= int64(parts.Len()) {
			return at, false
		}
		if at.Value = parts.At(int(i)); at.Aspect == Entry {
			at.Aspect = [...]Aspect{Key, Itself}[i]
			return at, true
		}
		i += int64(at.skipped)
		step = value.Step{Func: value.AtIndex, Args: [2]value.ID{values.Int(i), values.Int(-1 - i)}}
	}
	if at.Path, at.Aspect, at.skipped = append(slices.Clip(at.Path), step), Itself, 0; at.Value != value.None {
		l.Read = append(l.Read, at)
	}
	return at, at.Value != value.None
}

// element returns the location of the first element of a list that is v.
func (l *Locator) element(list Location, v value.ID) (Location, bool) {
	values := l.b.table
	if pair := values.Parts(v); list.Aspect == Entries && pair.Len() == 2 {
		list.Aspect = Itself
		at, ok := l.child(list, pair.At(0))
		at.Aspect, at.Value = Entry, v
		return at, ok
	}
	for i, parts := 0, values.Parts(list.Value); i < parts.Len() && values.Kind(list.Value) != edn.Map; i++ {
		if parts.At(i) == v {
			return l.child(list, values.Int(int64(i)))
		}
	}
	return list, false
}

// expr returns the location of an expression's value, and notes what it reads on the way.
func (l *Locator) expr(e *rule.Expr) (at Location, ok bool) {
	if e.IsTerm() {
		return l.Of(e.Term.Var)
	}
	for i := range slices.Backward(e.Args) {
		at, ok = l.expr(&e.Args[i])
	}
	if !ok || e.Host != "" {
		return at, false
	}
	switch builtin.Funcs.Of(e.Func).Name {
	case "get":
		return l.child(at, l.b.evaluate(&e.Args[1]))
	case "get-in":
		keys := l.b.table.Parts(l.b.evaluate(&e.Args[1]))
		for i := 0; i < keys.Len() && ok; i++ {
			at, ok = l.child(at, keys.At(i))
		}
		return at, ok && keys.Len() > 0
	case "entries":
		ok, at.Aspect = at.Aspect == Itself, Entries
		return at, ok
	}
	return at, false
}

// evaluate returns the value of an expression, or value.None if it fails or reads what is unbound.
func (b Bindings) evaluate(e *rule.Expr) value.ID {
	if e.IsTerm() {
		return b.Value(e.Term)
	}
	item := b.prober.expressions[e]
	if item == nil {
		item = &rule.Item{Kind: rule.Evaluate, Expr: *e, Inputs: e.Vars()}
		b.prober.expressions[e] = item
	}
	if !b.Ready(item) {
		return value.None
	}
	return b.runAlone(item).Value
}

// Origin follows a location back through the rules that have passed its value on, to a told sentence if it can.
// The view must have been asked the status of a belief before.
func (p *Prober) Origin(at Location) Location {
	const mostRules = 64 // or a long proof that passes a document along would be quadratic
	for range mostRules {
		if at.Node == jtms.None {
			break
		}
		from, ok := p.passedOn(at)
		if !ok {
			break
		}
		at.Node, at.Column, at.Path = from.Node, from.Column, from.Path
	}
	if at.Node != jtms.None {
		at.Node = p.view.SentenceOf(at.Node)
	}
	return at
}

// passedOn returns the location of the same value in an antecedent of a sentence.
func (p *Prober) passedOn(at Location) (Location, bool) {
	j, sentence := p.Justification(at.Node), p.view.Literal(at.Node)
	if j.Rule == nil {
		return at, false
	}
	if !IsWritten(j.Rule) {
		for _, n := range j.Antecedents {
			if column := slices.Index(p.view.Literal(n).Args, sentence.Args[at.Column]); column >= 0 {
				return Location{Node: n, Column: column, Path: at.Path}, true
			}
		}
		return at, false
	}
	if p.locators[at.Node] == nil {
		p.locators[at.Node] = p.Bind(True, j, sentence).Computed(j.Rule.Items).Locate(j.Rule.Items, j.Antecedents)
	}
	built, path := headOf(j.Rule).Args[at.Column], at.Path
	v := built.Var
	for _, part := range built.Parts() {
		if len(path) > 0 && part.From == v && part.Func == path[0].Func && part.Args[0].Value(p.view.Values, nil) == path[0].Args[0] {
			v, path = part.To.Var, path[1:]
		}
	}
	from, ok := p.locators[at.Node].Of(v)
	from.Path = slices.Concat(from.Path, path)
	return from, ok && from.Aspect == Itself
}
