package lint

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/prose"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/jtms"
)

// signature names a relation of sentences.
type signature struct {
	name   string
	arity  int
	denied bool
}

func signatureOf(l *rule.Literal) signature { return signature{l.Pred.String(), len(l.Args), l.Denied} }

func (l *linter) signature(rel *belief.Relation) signature {
	return signature{l.Name(rel.Predicate), rel.Arity(), rel.Denied}
}

func (l *linter) believed(literal *rule.Literal) int {
	if rel := l.RelationOf(literal); rel != nil {
		return rel.Census().Believed
	}
	return 0
}

// mention is the first of some uses, by place.
type mention struct {
	count int
	place belief.Place
}

func (m *mention) merge(other mention) {
	if other.count > 0 && (m.count == 0 || other.place.Compare(m.place) < 0) {
		m.place = other.place
	}
	m.count += other.count
}

// usage is what the premises do with one relation.
type usage struct {
	told, ranked    mention // facts, and those of them that have a priority
	concluded, read mention // by written rules and nogoods

	// Of the first to read it.
	reader  string
	item    *edn.Value
	guarded bool
}

type vocabulary struct {
	uses     map[signature]*usage
	supplied map[string]bool // the names that are told or concluded, at any arity and sign
	general  map[string]bool // the names that a declaration concludes from another
	taxa     map[string]bool // the names at either end of such a declaration

	misshapen   map[signature]bool // the atoms that have had a finding for their arity
	suggestions int
}

func (l *linter) use(s signature) *usage {
	if l.uses[s] == nil {
		l.uses[s] = new(usage)
	}
	return l.uses[s]
}

// hasSource reports whether anything tells or concludes a relation. Symmetry, transitivity
// and inheritance do not count: each starts from a sentence of the relation itself.
func (l *linter) hasSource(s signature) bool {
	u := l.uses[s]
	return u != nil && u.told.count+u.concluded.count > 0 || !s.denied && l.general[s.name]
}

func (l *linter) survey() {
	l.vocabulary = vocabulary{
		uses: map[signature]*usage{}, misshapen: map[signature]bool{},
		supplied: map[string]bool{}, general: map[string]bool{}, taxa: map[string]bool{},
	}
	for rel := range l.Relations() {
		l.surveyFacts(rel)
	}
	for _, w := range l.written {
		for i := range w.Form.Heads {
			s := signatureOf(&w.Form.Heads[i])
			l.use(s).concluded.merge(mention{1, w.at(w.Form.Heads[i].Pred)})
			l.supplied[s.name] = true
		}
		for _, items := range w.Form.Branches {
			l.surveyReads(w, items, false)
		}
	}
	for pr := range l.Premises.Rules() {
		if concludesObject(pr) {
			general := l.Name(pr.Object)
			l.general[general], l.supplied[general], l.taxa[general], l.taxa[l.Name(pr.Subject)] = true, true, true, true
		}
	}
}

// concludesObject reports whether a premise declares, as genl does, that one predicate follows from another.
func concludesObject(pr *belief.Premise) bool {
	head := pr.Declaration.Definition().Head
	return head != nil && head.Object
}

func (l *linter) surveyFacts(rel *belief.Relation) {
	var facts usage
	for row := range rel.Premises() {
		if !l.Spend(1) {
			return
		}
		m := mention{1, l.Premises.PlaceOf(rel.Node(row))}
		facts.told.merge(m)
		if isPriority(rel.Told(row).Strength()) {
			facts.ranked.merge(m)
		}
	}
	if facts.told.count > 0 {
		s := l.signature(rel)
		l.uses[s], l.supplied[s.name] = new(facts), true
	}
}

func (l *linter) surveyReads(w written, items []rule.Item, guarded bool) {
	for i := 0; i < len(items) && l.Spend(16); i++ {
		item := &items[i]
		l.surveyReads(w, item.Goal, true)
		if item.Kind != rule.Match {
			continue
		}
		u, place := l.use(signatureOf(&item.Literal)), w.at(item.Source)
		if u.read.count == 0 || place.Compare(u.read.place) < 0 {
			u.reader, u.item, u.guarded = w.title, item.Source, guarded
		}
		u.read.merge(mention{1, place})
	}
}

// arities reports each arity of a name but the one with the most uses.
func (l *linter) arities() {
	type shape struct {
		arity    int
		supplied int
		mention
	}
	byName := map[string][]shape{}
	for s, u := range l.uses {
		i := slices.IndexFunc(byName[s.name], func(sh shape) bool { return sh.arity == s.arity })
		if i < 0 {
			i, byName[s.name] = len(byName[s.name]), append(byName[s.name], shape{arity: s.arity})
		}
		sh := &byName[s.name][i]
		sh.supplied += u.told.count + u.concluded.count
		for _, m := range []mention{u.told, u.concluded, u.read} {
			sh.merge(m)
		}
	}
	for name, shapes := range byName {
		slices.SortFunc(shapes, func(a, b shape) int {
			return cmp.Or(cmp.Compare(b.supplied, a.supplied), cmp.Compare(b.count, a.count), a.place.Compare(b.place), cmp.Compare(a.arity, b.arity))
		})
		for _, odd := range shapes[1:] {
			usual := shapes[0]
			l.misshapen[signature{name: name, arity: odd.arity}] = true
			l.add(Arity, odd.place, name,
				fmt.Sprintf("%s has %s here and %d at %s:%d, which are different relations",
					name, prose.Count(odd.arity, "argument"), usual.arity, usual.place.Source, usual.place.Line),
				"add or drop an argument, or give each relation a name of its own")
		}
	}
}

// undefined reports each relation that a rule or nogood reads and that has no source, where it is first read.
func (l *linter) undefined() {
	var missing []signature
	for s, u := range l.uses {
		mayBeEmpty := !s.denied && l.Premises.Schemas.Of(s.name) != nil
		if u.read.count > 0 && !l.hasSource(s) && !mayBeEmpty && !l.misshapen[signature{name: s.name, arity: s.arity}] {
			missing = append(missing, s)
		}
	}
	slices.SortFunc(missing, func(a, b signature) int {
		return cmp.Or(l.uses[a].read.place.Compare(l.uses[b].read.place), cmp.Compare(a.name, b.name))
	})
	for _, s := range missing {
		u, what, advice := l.uses[s], s.name, l.spelling(s.name)
		if s.denied {
			what = "a denial of " + s.name
		}
		if s.denied && l.hasSource(signature{s.name, s.arity, false}) {
			advice = fmt.Sprintf("not matches a denial; for what is not believed, write (unknown %s)", u.item.Items[1].Brief())
		}
		message := fmt.Sprintf("%s reads %s, but nothing tells or concludes %s", u.reader, u.item.Brief(), what)
		if u.guarded {
			message += ", so the guard never finds a match"
		}
		l.add(Undefined, u.read.place, s.name, message, advice)
	}
}

// undeclared reports the declarations that govern nothing. A class in a taxonomy may well be empty.
func (l *linter) undeclared() {
	absent := func(pred *belief.Predicate) bool {
		return pred != nil && !l.supplied[l.Name(pred)] && !l.taxa[l.Name(pred)]
	}
	isIdle := func(pr *belief.Premise) bool {
		return pr.Form == nil && pr.Node != jtms.None && !concludesObject(pr) && (absent(pr.Subject) || absent(pr.Object))
	}
	idle := slices.SortedFunc(seq.Filter(l.Premises.Rules(), isIdle), func(a, b *belief.Premise) int {
		return cmp.Or(l.Premises.Label(a).Compare(l.Premises.Label(b).Place), cmp.Compare(l.Premises.Text(a), l.Premises.Text(b)))
	})
	for _, pr := range idle {
		name := l.Name(pr.Subject)
		if !absent(pr.Subject) {
			name = l.Name(pr.Object)
		}
		l.add(Undefined, l.Premises.Label(pr).Place, name, fmt.Sprintf("%s has no effect, as nothing tells or concludes %s", l.Premises.Text(pr), name),
			l.spelling(name))
	}
}

// spelling returns the advice for a name that nothing supplies: the one that may have been
// meant, if any. Each try reads every name, so only the first findings get one.
func (l *linter) spelling(name string) string {
	const most = 50
	if l.suggestions++; l.suggestions <= most && l.Spend(len(l.supplied)) {
		if near, ok := rule.Nearest(name, maps.Keys(l.supplied)); ok {
			return "did you mean " + near + "?"
		}
	}
	return "tell it, or load the file that does"
}
