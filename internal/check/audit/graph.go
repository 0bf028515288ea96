package audit

import (
	"slices"

	"github.com/tms/tms/chain"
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
	in    *chain.Premise
}

// A comparison is the columns and constants that a premise compares with one another.
type comparison struct {
	columns   []column
	constants []constant
	by        *chain.Premise
}

// A graph says where the premises of a program take the values of each column. It is made from no rows.
type graph struct {
	to, from  map[column][]column   // a rule copies values, or whole rows, from one to the other
	computes  map[column][]column   // a rule computes the other from it
	constants map[column][]constant // that heads give
	joins     map[column][]*comparison

	generals, specifics map[string][]string         // by genl
	declarations        map[string][]*chain.Premise // that compare columns, by each predicate they name
	names               map[*chain.Predicate]string

	readers map[string]map[int]*chain.Premise // the first to read a predicate at each arity
	readBy  map[string][]*chain.Premise       // all that do, at any arity or by genl
	tallies map[column]tally                  // the first to add up a column, or to count whole rows

	partnersOf map[column]*partners // by need
	sides      map[column]*side     // likewise
}

// A tally is an aggregate whose result depends on how often a row occurs.
type tally struct {
	fold value.Fold
	by   *chain.Premise
}

func newGraph(p *chain.Program) *graph {
	g := &graph{
		to: map[column][]column{}, from: map[column][]column{}, computes: map[column][]column{},
		constants: map[column][]constant{}, joins: map[column][]*comparison{},
		generals: map[string][]string{}, specifics: map[string][]string{},
		declarations: map[string][]*chain.Premise{}, names: map[*chain.Predicate]string{},
		readBy:  map[string][]*chain.Premise{},
		sides:   map[column]*side{},
		readers: map[string]map[int]*chain.Premise{}, tallies: map[column]tally{}, partnersOf: map[column]*partners{},
	}
	for pr := range p.Premises() {
		if pr.Form != nil {
			g.addWritten(pr)
		} else if pr.Subject != nil {
			g.addDeclaration(p, pr)
		}
	}
	return g
}

func (g *graph) addDeclaration(p *chain.Program, pr *chain.Premise) {
	for _, pred := range []*chain.Predicate{pr.Subject, pr.Object} {
		if pred != nil && g.names[pred] == "" {
			g.names[pred] = p.Values.String(pred.Name)
		}
	}
	subject, object := g.names[pr.Subject], g.names[pr.Object]
	first, second := column{signature{name: subject, arity: 2}, 0}, column{signature{name: subject, arity: 2}, 1}
	switch pr.Declaration {
	case rule.Genl:
		g.readBy[subject] = append(g.readBy[subject], pr)
		g.generals[subject], g.specifics[object] = append(g.generals[subject], object), append(g.specifics[object], subject)
	case rule.Disjoint, rule.TransitiveInArg, rule.TransitiveInArgInverse:
		g.declarations[subject], g.declarations[object] = append(g.declarations[subject], pr), append(g.declarations[object], pr)
	case rule.Symmetric:
		g.addCopy(first, second)
		g.addCopy(second, first)
		g.noteReader(pr, first.signature)
	case rule.Transitive, rule.Irreflexive, rule.Asymmetric, rule.AntiTransitive:
		g.addJoin(&comparison{columns: []column{first, second}, by: pr})
		g.noteReader(pr, first.signature)
	case rule.NoDeclaration, rule.Functional:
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

func (g *graph) noteReader(pr *chain.Premise, s signature) {
	g.readBy[s.name] = append(g.readBy[s.name], pr)
	if g.readers[s.name] == nil {
		g.readers[s.name] = map[int]*chain.Premise{}
	}
	if g.readers[s.name][s.arity] == nil {
		g.readers[s.name][s.arity] = pr
	}
}

// A scope has, for each variable of a conjunction, the columns that bind it and those that it is computed from.
type scope struct{ bound, computed map[rule.Var][]column }

func newScope() scope { return scope{map[rule.Var][]column{}, map[rule.Var][]column{}} }

func (s scope) sources(v rule.Var) []column { return slices.Concat(s.bound[v], s.computed[v]) }

func (g *graph) addWritten(pr *chain.Premise) {
	for _, items := range pr.Form.Branches {
		g.addBranch(pr, items)
	}
}

func (g *graph) addBranch(pr *chain.Premise, items []rule.Item) {
	s := newScope()
	g.addConjunction(pr, items, s)
	for i := range pr.Form.Heads {
		head := &pr.Form.Heads[i]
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

func (g *graph) addConjunction(pr *chain.Premise, items []rule.Item, s scope) {
	var vars []rule.Var
	for i := range items {
		switch item := &items[i]; item.Kind {
		case rule.Match:
			vars = g.addLiteral(pr, &item.Literal, s, vars)
		case rule.Test:
			if item.Test == value.Equal || item.Test == value.NotEqual {
				g.addComparison(pr, s, item.Left, item.Right)
			}
		case rule.Evaluate:
			for _, v := range item.Inputs {
				if item.Binds {
					s.computed[item.Out.Var] = distinct(append(s.computed[item.Out.Var], s.sources(v)...))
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
func (g *graph) addLiteral(pr *chain.Premise, l *rule.Literal, s scope, vars []rule.Var) []rule.Var {
	read := signatureOf(l)
	g.noteReader(pr, read)
	for i, arg := range l.Args {
		if arg.Const != nil {
			g.addJoin(&comparison{[]column{{read, i}}, []constant{{arg.Const, pr}}, pr})
			continue
		}
		if s.bound[arg.Var] = append(s.bound[arg.Var], column{read, i}); !slices.Contains(vars, arg.Var) {
			vars = append(vars, arg.Var)
		}
	}
	return vars
}

func (g *graph) addComparison(pr *chain.Premise, s scope, terms ...rule.Term) {
	j := &comparison{by: pr}
	for _, t := range terms {
		if j.columns = append(j.columns, s.bound[t.Var]...); t.Const != nil {
			j.constants = append(j.constants, constant{t.Const, pr})
		}
	}
	g.addJoin(j)
}

func (g *graph) addGuard(pr *chain.Premise, guard *rule.Item, outer scope) {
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
