package audit

import (
	"cmp"
	"slices"

	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/store/value"
)

// A signature names a relation of sentences.
type signature struct {
	name   string // as printed
	arity  int
	denied bool
}

func signatureOf(l *rule.Literal) signature { return signature{l.Pred.String(), len(l.Args), l.Denied} }

// A column is one argument of a relation, or at the index wholeRow all of them.
type column struct {
	signature
	index int
}

const wholeRow = -1

func (c column) named(name string) column {
	c.name = name
	return c
}

// A constant is a value that a rule writes.
type constant struct {
	value *edn.Value
	in    *belief.Premise
}

// A comparison is the columns and constants that a premise compares with one another.
type comparison struct {
	columns   []column
	constants []constant
	by        *belief.Premise
}

// A graph says where the premises of a program take the values of each column. It is made from no rows.
type graph struct {
	base    *belief.Base
	version uint64          // of its rules
	query   *belief.Premise // that has been added to them, or nil

	to, from  map[column][]column   // a rule copies values, or whole rows, from one to the other
	computes  map[column][]column   // a rule computes the other from it
	constants map[column][]constant // that heads give
	joins     map[column][]*comparison

	generals, specifics map[string][]string          // by genl
	declarations        map[string][]*belief.Premise // that compare columns, by each predicate they name

	readers map[string]map[int]*belief.Premise // the first to read a predicate at each arity
	readBy  map[string][]*belief.Premise       // all that do, at any arity or by genl
	tallies map[column]tally                   // the first to add up a column, or to count whole rows

	partnersOf map[column]*partners // by need
	sides      map[column]*side     // likewise
}

// A tally is an aggregate whose result depends on how often a row occurs.
type tally struct {
	fold value.Fold
	by   *belief.Premise
}

func newGraph(base *belief.Base) *graph {
	g := &graph{
		base: base, version: base.RulesVersion(),
		to: map[column][]column{}, from: map[column][]column{}, computes: map[column][]column{},
		constants: map[column][]constant{}, joins: map[column][]*comparison{},
		generals: map[string][]string{}, specifics: map[string][]string{}, declarations: map[string][]*belief.Premise{},
		readers: map[string]map[int]*belief.Premise{}, readBy: map[string][]*belief.Premise{}, tallies: map[column]tally{},
		partnersOf: map[column]*partners{}, sides: map[column]*side{},
	}
	for pr := range base.Premises.Rules() {
		if pr.Form != nil {
			g.addWritten(pr)
		} else if pr.Subject != nil {
			g.addDeclaration(pr)
		}
	}
	return g
}

// namedBy returns the first and last predicates that a declaration names, which may be the same.
func (g *graph) namedBy(pr *belief.Premise) (subject, object string) {
	return g.base.Name(pr.Subject), g.base.Name(cmp.Or(pr.Object, pr.Subject))
}

// addDeclaration adds one of a fixed arity as the rule that it stands for. The others are followed by name, at any arity.
func (g *graph) addDeclaration(pr *belief.Premise) {
	subject, object := g.namedBy(pr)
	literal := func(t rule.Template) rule.Literal {
		l := rule.Literal{Pred: &edn.Value{Kind: edn.Symbol, Text: subject}}
		if t.Object {
			l.Pred.Text = object
		}
		for _, v := range t.Vars {
			l.Args = append(l.Args, rule.Term{Var: rule.Var(v)})
		}
		return l
	}
	switch def := pr.Declaration.Definition(); {
	case def.Generalises():
		g.readBy[subject] = append(g.readBy[subject], pr)
		g.generals[subject], g.specifics[object] = append(g.generals[subject], object), append(g.specifics[object], subject)
	case def.Body != nil && def.Body[0].Vars != nil:
		var items []rule.Item
		var heads []rule.Literal
		for _, t := range def.Body {
			items = append(items, rule.Item{Kind: rule.Match, Literal: literal(t)})
		}
		if def.Head != nil {
			heads = append(heads, literal(*def.Head))
		}
		g.addBranch(pr, items, heads)
	case pr.Object != nil:
		g.declarations[subject], g.declarations[object] = append(g.declarations[subject], pr), append(g.declarations[object], pr)
	}
}

func (g *graph) addCopy(from, to column) {
	g.to[from], g.from[to] = append(g.to[from], to), append(g.from[to], from)
}

func (g *graph) addJoin(j *comparison) {
	if len(j.columns)+len(j.constants) > 1 {
		for _, c := range j.columns {
			g.joins[c] = append(g.joins[c], j)
		}
	}
}

// A scope has, for each variable of a conjunction, the columns that bind it and those that it is computed from.
type scope struct{ bound, computed map[rule.Var][]column }

func newScope() scope { return scope{map[rule.Var][]column{}, map[rule.Var][]column{}} }

func (s scope) sources(v rule.Var) []column { return slices.Concat(s.bound[v], s.computed[v]) }

func (g *graph) addWritten(pr *belief.Premise) {
	for _, items := range pr.Form.Branches {
		g.addBranch(pr, items, pr.Form.Heads)
	}
}

func (g *graph) addBranch(pr *belief.Premise, items []rule.Item, heads []rule.Literal) {
	s := newScope()
	g.addConjunction(pr, items, s)
	for i := range heads {
		head := &heads[i]
		for j, arg := range head.Args {
			to := column{signatureOf(head), j}
			if arg.Const != nil {
				g.constants[to] = append(g.constants[to], constant{arg.Const, pr})
			}
			for _, from := range s.bound[arg.Var] {
				g.addCopy(from, to)
			}
			for _, from := range s.computed[arg.Var] {
				g.computes[from] = append(g.computes[from], to)
			}
		}
		for j := range items {
			if l := &items[j].Literal; items[j].Kind == rule.Match && keeps(head, l) {
				g.addCopy(column{signatureOf(l), wholeRow}, column{signatureOf(head), wholeRow})
			}
		}
	}
}

// keeps reports whether a head has every variable of a literal, and so a row for each of the literal's.
func keeps(head, l *rule.Literal) bool {
	return !slices.ContainsFunc(l.Args, func(t rule.Term) bool { return t.Var != rule.NoVar && !slices.Contains(head.Args, t) })
}

func (g *graph) addConjunction(pr *belief.Premise, items []rule.Item, s scope) {
	var vars []rule.Var
	for i := range items {
		switch item := &items[i]; item.Kind {
		case rule.Match:
			vars = g.addLiteral(pr, &item.Literal, s, vars)
		case rule.Test:
			if item.Test == value.Equal || item.Test == value.NotEqual {
				g.addComparison(pr, s, item.Left.Term, item.Right.Term)
			}
		case rule.Evaluate:
			for _, v := range item.Inputs {
				for _, from := range s.sources(v) {
					if item.Binds && !slices.Contains(s.computed[item.Out.Var], from) {
						s.computed[item.Out.Var] = append(s.computed[item.Out.Var], from)
					}
				}
			}
		case rule.Unknown, rule.Aggregate:
			g.addGuard(pr, item, s)
		}
	}
	for _, v := range vars {
		g.addJoin(&comparison{columns: s.bound[v], by: pr})
	}
}

// addLiteral returns vars with those of the literal that it lacked.
func (g *graph) addLiteral(pr *belief.Premise, l *rule.Literal, s scope, vars []rule.Var) []rule.Var {
	read := signatureOf(l)
	g.readBy[read.name] = append(g.readBy[read.name], pr)
	if g.readers[read.name] == nil {
		g.readers[read.name] = map[int]*belief.Premise{}
	}
	g.readers[read.name][read.arity] = cmp.Or(g.readers[read.name][read.arity], pr)
	for i, arg := range l.Args {
		if arg.Const != nil {
			g.addJoin(&comparison{[]column{{read, i}}, []constant{{arg.Const, pr}}, pr})
			continue
		}
		s.bound[arg.Var] = append(s.bound[arg.Var], column{read, i})
		if !slices.Contains(vars, arg.Var) {
			vars = append(vars, arg.Var)
		}
	}
	return vars
}

func (g *graph) addComparison(pr *belief.Premise, s scope, terms ...rule.Term) {
	j := &comparison{by: pr}
	for _, t := range terms {
		j.columns = append(j.columns, s.bound[t.Var]...)
		if t.Const != nil {
			j.constants = append(j.constants, constant{t.Const, pr})
		}
	}
	g.addJoin(j)
}

func (g *graph) addGuard(pr *belief.Premise, guard *rule.Item, outer scope) {
	s := newScope()
	for _, v := range guard.Inputs {
		s.bound[v], s.computed[v] = slices.Clone(outer.bound[v]), slices.Clone(outer.computed[v])
	}
	g.addConjunction(pr, guard.Goal, s)
	if guard.Kind != rule.Aggregate || !guard.Fold.CountsRepeats() {
		return
	}
	tallied := s.sources(guard.Of.Var)
	for i := range guard.Goal {
		if guard.Goal[i].Kind == rule.Match {
			tallied = append(tallied, column{signatureOf(&guard.Goal[i].Literal), wholeRow})
		}
	}
	for _, c := range tallied {
		if _, ok := g.tallies[c]; !ok {
			g.tallies[c] = tally{guard.Fold, pr}
		}
	}
}
