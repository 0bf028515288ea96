package explain

import (
	"slices"
	"strings"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// goal is a literal that is asked about, and need have no row nor even a relation.
type goal struct {
	name   value.ID
	denied bool
	args   []value.ID // value.None for a variable
	vars   []string   // by argument, the names of those
}

func (x *Explainer) parse(denied bool, atom *edn.Value) *goal {
	g := anything(x.r.Values.Intern(&atom.Items[0]), denied, len(atom.Items)-1)
	for i := range g.args {
		if arg := &atom.Items[i+1]; isVariable(arg) {
			g.vars[i] = arg.Text
		} else {
			g.args[i] = x.r.Values.Intern(arg)
		}
	}
	return g
}

func isVariable(v *edn.Value) bool {
	return v.Kind == edn.Symbol && (v.Text == "_" || strings.HasPrefix(v.Text, "?"))
}

// anything returns the goal that every sentence of a relation matches.
func anything(name value.ID, denied bool, arity int) *goal {
	return &goal{name, denied, make([]value.ID, arity), slices.Repeat([]string{"_"}, arity)}
}

// rowGoal returns the sentence of a row, which may be that of a link or claim.
func rowGoal(rel *chain.Relation, row relation.Row) *goal {
	return &goal{rel.Predicate.Name, rel.Denied, rel.Args(row), make([]string, rel.Arity())}
}

// goalOf returns a literal of a rule under some bindings.
func (x *Explainer) goalOf(l *rule.Literal, b bindings) *goal {
	g := anything(x.r.Values.Intern(l.Pred), l.Denied, len(l.Args))
	for i, t := range l.Args {
		if g.args[i] = x.valueOf(t, b); g.args[i] == value.None {
			g.vars[i] = b.names[t.Var]
		}
	}
	return g
}

// with returns g with another value for one argument.
func (g *goal) with(i int, v value.ID) *goal {
	other := *g
	other.args = slices.Clone(g.args)
	other.args[i] = v
	return &other
}

// named returns g with another predicate.
func (g *goal) named(name value.ID) *goal { return &goal{name, g.denied, g.args, g.vars} }

func (g *goal) ground() bool { return !slices.Contains(g.args, value.None) }

// fits reports whether args are an instance of g. What failed to compute fits anything.
func (g *goal) fits(args []value.ID) bool {
	for i, v := range args {
		want := g.args[i]
		if want == value.None && g.vars[i] != "_" {
			want = args[slices.Index(g.vars, g.vars[i])]
		}
		if v != want && v != value.Failed && want != value.None && want != value.Failed {
			return false
		}
	}
	return true
}

func (x *Explainer) relation(g *goal) *chain.Relation {
	return x.p.FindRelation(g.name, len(g.args), g.denied)
}

// find returns the node of a goal that is a believed or defeated sentence, or None.
func (x *Explainer) find(g *goal) jtms.Node {
	if rel := x.relation(g); rel != nil && g.ground() {
		if row, ok := rel.Find(g.args); ok && x.net.Offered(rel.Node(row)) != jtms.Out {
			return rel.Node(row)
		}
	}
	return jtms.None
}

// each visits the believed and defeated sentences that match a goal, and reports whether it got to the end.
func (x *Explainer) each(g *goal, visit func(n jtms.Node, args []value.ID) bool) bool {
	rel := x.relation(g)
	if rel == nil {
		return true
	}
	if g.ground() {
		n := x.find(g)
		return n == jtms.None || visit(n, g.args)
	}
	for row := range rel.Like(g.args) {
		if !x.r.Spend(1) || x.offered(0, rel.Node(row)) && g.fits(rel.Args(row)) && !visit(rel.Node(row), rel.Args(row)) {
			return false
		}
	}
	return true
}

// offered admits the defeated to a search, as well as the believed.
func (x *Explainer) offered(_ int, n jtms.Node) bool { return x.net.Offered(n) != jtms.Out }

// matching returns the first k of those.
func (x *Explainer) matching(g *goal, k int) *least[jtms.Node] {
	matches := newLeast[jtms.Node](k)
	x.each(g, func(n jtms.Node, _ []value.ID) bool {
		matches.offer(x.key(n), func() jtms.Node { return n })
		return true
	})
	return matches
}

// occurs reports whether there is any.
func (x *Explainer) occurs(g *goal) bool {
	return !x.each(g, func(jtms.Node, []value.ID) bool { return false })
}

func (x *Explainer) goalText(g *goal) string {
	text := x.r.Values.Append([]byte("("), g.name)
	for i, v := range g.args {
		if text = append(text, ' '); v == value.None {
			text = append(text, g.vars[i]...)
		} else {
			text = x.r.Values.Append(text, v)
		}
	}
	if g.denied {
		return "(not " + string(text) + "))"
	}
	return string(text) + ")"
}
