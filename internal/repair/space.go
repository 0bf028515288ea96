package repair

import (
	"slices"

	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/repair/cut"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/internal/tuning"
	"github.com/tms/tms/jtms"
)

// An edit tells or retracts one premise. Answers are sets of them.
type edit struct {
	belief.Told // at the strength that trials give it
	tells       bool
	odd         bool // it has a value that its column has never had, and that no rule has asked for but because of another such
	weight      int
	key         string // that orders it
	text        string // the whole of a fact, or the name of a rule

	fact belief.Pattern  // unless it is a rule
	node jtms.Node       // of a fact that the base tells, or None
	rule *belief.Premise // the base's
}

// A supply is the edits of facts that a problem may make.
type supply interface {
	// covers reports false only if no sentence of a pattern's predicate may be edited.
	covers(p belief.Pattern) bool

	// offer gives a space the edits in one direction whose facts fit a pattern, and reports whether that is all of them.
	offer(p belief.Pattern, tells bool) (all bool)
}

// A space is the edits that a search has met. There may be far too many to list, so each is made when a cut first has it.
// Its view is of the base, and its patterns are in that view's values.
type space struct {
	*belief.View
	supply supply

	edits      []edit
	structural []int                 // those of rules, nogoods and declarations, which are all made at the start
	byFact     map[string]int        // by direction and fact
	groups     map[string]*group     // by direction and pattern
	open       map[value.ID][]*group // the same, by predicate
	revised    bool                  // a lesson has gained an edit
	farFetched bool                  // the last trial has an odd edit, so what it asks for is not worth trying in full

	key []byte
}

// A group is the edits in one direction that fit a pattern with variables.
type group struct {
	belief.Pattern
	tells   bool
	whole   bool // it has been offered all there are, but for those with values that only a rule supplies
	edits   []int
	lessons []*lesson // that would be met by one that it has yet to get
}

func newSpace(base *belief.View) *space {
	return &space{View: base, byFact: map[string]int{}, groups: map[string]*group{}, open: map[value.ID][]*group{}}
}

func (s *space) keyOf(p belief.Pattern, tells bool) []byte {
	if s.key = append(s.key[:0], '-'); tells {
		s.key[0] = '+'
	}
	s.key = p.AppendKey(s.key)
	return s.key
}

// has reports whether the edit of a fact has been made.
func (s *space) has(fact belief.Pattern, tells bool) bool {
	_, ok := s.byFact[string(s.keyOf(fact, tells))]
	return ok
}

// add takes a new edit.
func (s *space) add(e edit) {
	i := len(s.edits)
	if s.edits = append(s.edits, e); e.Form.Kind != rule.Fact || e.Form.Declaration != rule.NoDeclaration {
		s.structural = append(s.structural, i)
	}
	if e.Form.Kind != rule.Fact {
		return
	}
	s.byFact[string(s.keyOf(e.fact, e.tells))] = i
	for _, g := range s.open[e.fact.Name] {
		if g.takes(&e) {
			g.edits, s.revised = append(g.edits, i), s.revised || len(g.lessons) > 0
			for _, l := range g.lessons {
				if !slices.Contains(l.With, i) {
					l.With = append(slices.Clip(l.With), i)
				}
			}
		}
	}
}

// told returns the edit of a fact that the base tells, but for its order.
func (s *space) told(n jtms.Node, tells bool) edit {
	return edit{Told: s.Premises.Fact(n), tells: tells, text: s.Text(n), fact: s.Literal(n), node: n}
}

func (g *group) takes(e *edit) bool { return e.tells == g.tells && fits(g.Pattern, e.fact) }

// fits reports whether a sentence is an instance of a pattern.
func fits(p, sentence belief.Pattern) bool {
	return p.Name == sentence.Name && p.Denied == sentence.Denied && len(p.Args) == len(sentence.Args) && p.Fits(sentence.Args)
}

// group returns that of a pattern with variables.
func (s *space) group(p belief.Pattern, tells bool) *group {
	g := s.groups[string(s.keyOf(p, tells))]
	if g != nil {
		return g
	}
	g = &group{Pattern: p, tells: tells}
	for i := range s.edits {
		if g.takes(&s.edits[i]) {
			g.edits = append(g.edits, i)
		}
	}
	s.groups[string(s.keyOf(p, tells))], s.open[p.Name] = g, append(s.open[p.Name], g)
	g.whole = s.supply.offer(p, tells)
	return g
}

// room returns how many edits a pattern may be offered.
func (s *space) room() int {
	if s.farFetched && len(s.edits) > tuning.FewCandidates {
		return tuning.SampledInstances
	}
	return max(tuning.SampledInstances, min(tuning.MostInstances, tuning.MostCandidates-len(s.edits)))
}

// untried returns the groups that are not whole, as edits, but for those that lie within others.
func (s *space) untried() (forms []string) {
	for _, g := range s.groups {
		wider := func(h *group) bool { return h != g && !h.whole && h.tells == g.tells && covers(h.Pattern, g.Pattern) }
		if g.whole || slices.ContainsFunc(s.open[g.Name], wider) {
			continue
		}
		if g.tells {
			forms = append(forms, s.Print(g.Pattern))
		} else {
			forms = append(forms, "(retract "+s.Print(g.Pattern)+")")
		}
	}
	slices.Sort(forms)
	return forms
}

// covers reports whether a plain pattern has every instance of another.
func covers(p, q belief.Pattern) bool {
	both, ok := meet(p, q)
	return ok && slices.Equal(both.Args, q.Args)
}

// meet returns p with the values of another pattern too, unless they cannot agree.
func meet(p, q belief.Pattern) (belief.Pattern, bool) {
	ok := p.Name == q.Name && p.Denied == q.Denied && len(p.Args) == len(q.Args)
	for column := 0; ok && column < len(q.Args); column++ {
		if v := q.Args[column]; v != value.None {
			ok, p = p.Args[column] == v || p.Args[column] == value.None, p.With(column, v)
		}
	}
	return p, ok
}

// A reading turns the cuts of one trial into lessons.
type reading struct {
	*space
	*cut.Finder
	made []int // the trial's edits, ascending
}

// read returns the reading of a trial that made some edits.
func (s *space) read(trial *belief.View, made []int) *reading {
	s.farFetched = slices.ContainsFunc(made, func(i int) bool { return s.edits[i].odd })
	r := &reading{space: s, made: slices.Sorted(slices.Values(made))}
	r.Finder = cut.New(trial, func(p belief.Pattern) bool { return s.supply.covers(r.inBase(p)) })
	return r
}

// inBase returns a pattern of the trial in the values of the base.
func (r *reading) inBase(p belief.Pattern) belief.Pattern {
	same := func(v value.ID) value.ID {
		if v == value.None {
			return v
		}
		return r.space.Values.Intern(new(r.Finder.Values.Value(v)))
	}
	return belief.Pattern{Name: same(p.Name), Denied: p.Denied, Args: seq.Map(p.Args, same)}
}

func (r *reading) isMade(i int) bool { return among(r.made)(i) }

// lesson says that one of the edits of a cut must be made or, if the trial has made its opposite, that this must not be.
func (r *reading) lesson(c cut.Cut) *lesson {
	l := new(lesson)
	for _, p := range c.Retract {
		r.ask(l, r.inBase(p), false)
	}
	for _, p := range c.Tell {
		r.ask(l, r.inBase(p), true)
	}
	for _, i := range r.structural {
		e := &r.edits[i]
		named := func(pr *belief.Premise) bool { return e.rule != nil && pr.Form.Key == e.Form.Rule.Key }
		if (c.AnyRule || slices.ContainsFunc(c.Rules, named)) && r.isMade(i) {
			l.Without = append(l.Without, i)
		} else if c.AnyRule || slices.ContainsFunc(c.Rules, named) {
			l.With = append(l.With, i)
		}
	}
	slices.Sort(l.With)
	slices.Sort(l.Without)
	l.With, l.Without = slices.Compact(l.With), slices.Compact(l.Without)
	return l
}

// ask adds to a lesson the ways for a fact that fits a pattern to be told, or to be retracted.
func (r *reading) ask(l *lesson, p belief.Pattern, tells bool) {
	if !p.Ground() {
		g := r.group(p, tells)
		g.lessons, l.With = append(g.lessons, l), append(l.With, seq.Where(g.edits, func(i int) bool { return !r.isMade(i) })...)
		l.Without = append(l.Without, seq.Where(r.made, func(i int) bool { return r.edits[i].tells != tells && fits(p, r.edits[i].fact) })...)
		return
	}
	if !r.has(p, tells) {
		r.supply.offer(p, tells)
	}
	if i, ok := r.byFact[string(r.keyOf(p, tells))]; ok && !r.isMade(i) {
		l.With = append(l.With, i)
	}
	if i, ok := r.byFact[string(r.keyOf(p, !tells))]; ok && r.isMade(i) {
		l.Without = append(l.Without, i)
	}
}

// A Literal is an atom or its denial, which has been checked and may have variables.
type Literal struct {
	Denied bool
	Atom   *edn.Value
}

func (s *space) parse(literals []Literal) []belief.Pattern {
	return seq.Map(literals, func(l Literal) belief.Pattern { return s.Parse(l.Denied, l.Atom) })
}

// isDeclaration reports whether the sentences of a pattern are declarations.
func (s *space) isDeclaration(p belief.Pattern) bool {
	return rule.DeclarationOf(s.Values.String(p.Name)) != rule.NoDeclaration
}

// mayMeet reports whether one of some patterns has the predicate of another.
func mayMeet(patterns []belief.Pattern, p belief.Pattern) bool {
	return slices.ContainsFunc(patterns, func(q belief.Pattern) bool { return q.Name == p.Name && q.Denied == p.Denied })
}
