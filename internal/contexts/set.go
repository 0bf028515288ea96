// Package contexts keeps the premises of contexts, and says what each context has and lacks of
// the root's. It knows nothing of belief. The premises are texts in one B-tree, apart from the
// engine's rows and rules, so no question about the root meets them and no layer copies them.
//
// A [Set] that its [Table] has committed never changes, and any goroutine may read it. A table
// is for the engine's writer, and each transaction copies only the paths of the tree that it edits.
package contexts

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"strings"

	"github.com/google/btree"

	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/layout"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/jtms"
)

// A section is the premises of one kind in a context. Rules stands for all that is not a plain fact.
type section uint8

const (
	toldRules section = iota
	hiddenRules
	toldFacts
	hiddenFacts
	sees
	seenBy // the mirror of sees, which nobody tells
	sections
)

// A Key names a fact or a rule, whichever context has it.
type Key struct {
	text  string
	plain bool // a fact, and no declaration
}

// KeyOf returns the key of a form of the root, or of the object of a statement.
func KeyOf(f *rule.Form) Key { return Key{f.Key(), isPlain(f)} }

func isPlain(f *rule.Form) bool { return f.Rule == nil && f.Declaration == rule.NoDeclaration }

// A slot is a place in the tree.
type slot struct {
	context string
	object  string
	section section
}

func (k Key) in(context string, verb rule.Verb) slot {
	s := slot{context, k.text, toldRules}
	if k.plain {
		s.section = toldFacts
	}
	if verb == rule.Hides {
		s.section++
	}
	return s
}

func slotOf(s *rule.Statement) slot {
	if s.Verb == rule.Sees {
		return slot{s.Context, s.Object, sees}
	}
	return Key{s.Object, isPlain(&s.Form)}.in(s.Context, s.Verb)
}

// A Premise is a statement, with the telling of it that counts. It never changes.
type Premise struct {
	slot
	form *rule.Form // of the object, unless that is a plain fact, whose text is all that is kept, or a context

	Strength   jtms.Class
	Source     relation.SourceID
	SourceName string
	Pos        edn.Pos
	Layout     *layout.Layout // of a document, if its input gave one
}

func before(a, b *Premise) bool {
	if a.context != b.context {
		return a.context < b.context
	}
	return a.section < b.section || a.section == b.section && a.object < b.object
}

// Context returns the name of the context whose premise it is.
func (p *Premise) Context() string { return p.context }

// Key returns that of the fact or rule that the premise tells or hides.
func (p *Premise) Key() Key { return Key{p.object, p.form == nil} }

// Verb returns what the context does with it.
func (p *Premise) Verb() rule.Verb {
	return [...]rule.Verb{toldRules: rule.Tells, hiddenRules: rule.Hides, toldFacts: rule.Tells, hiddenFacts: rule.Hides, sees: rule.Sees}[p.section]
}

// Object returns the fact or rule that the premise tells or hides, as a form of the root.
func (p *Premise) Object() (f rule.Form) {
	if p.form != nil {
		f = *p.form
	} else if p.section != sees {
		f = readFact(p.object)
	}
	f.Strength, f.Pos = p.Strength, p.Pos
	return f
}

func readFact(text string) rule.Form {
	values, err := edn.Parse(text, edn.Limits{Depth: math.MaxInt32, ValueBytes: math.MaxInt32})
	if err != nil {
		panic("a printed fact does not read back: " + err.Error())
	}
	if strings.HasPrefix(text, denial) {
		return rule.Form{Denied: true, Atom: &values[0].Items[1]}
	}
	return rule.Form{Atom: &values[0]}
}

const denial = "(not "

// predicate returns that of a plain fact.
func (p *Premise) predicate() string {
	atom := strings.TrimPrefix(p.object, denial)
	return atom[1:strings.IndexAny(atom, " )")]
}

// Form returns the form that would tell the premise again.
func (p *Premise) Form() rule.Form {
	return rule.Statement{Context: p.context, Verb: p.Verb(), Object: p.object, Form: p.Object()}.Told()
}

// Tells reports whether the premise is just what a form of its statement tells from a source.
func (p *Premise) Tells(source relation.SourceID, f *rule.Form) bool {
	if r := f.Statement().Form.Rule; r != nil && (r.Name != p.form.Rule.Name || !edn.Equal(&r.Source, &p.form.Rule.Source)) {
		return false
	}
	return p.Source == source && p.Pos == f.Pos && p.Strength == f.Strength
}

// A Set is the premises of all contexts. The zero Set is empty.
type Set struct {
	tree *btree.BTreeG[*Premise]

	// By predicate, the schemas and the choices of best values that some context tells. A list never changes.
	constraints map[string][]constraint
}

// Len returns the number of premises, with each set/sees counted twice.
func (s *Set) Len() int {
	if s.tree == nil {
		return 0
	}
	return s.tree.Len()
}

func (s *Set) get(at slot) *Premise {
	if s.tree == nil {
		return nil
	}
	p, _ := s.tree.Get(&Premise{slot: at})
	return p
}

// Find returns the premise that makes a statement, or nil.
func (s *Set) Find(said *rule.Statement) *Premise { return s.get(slotOf(said)) }

// from yields the premises from a slot on, for as long as they are within some range.
func (s *Set) from(start slot, within func(*Premise) bool) iter.Seq[*Premise] {
	return func(yield func(*Premise) bool) {
		if s.tree != nil {
			s.tree.AscendGreaterOrEqual(&Premise{slot: start}, func(p *Premise) bool { return within(p) && yield(p) })
		}
	}
}

// starting yields the premises of a section whose objects start with the object of a slot.
func (s *Set) starting(at slot) iter.Seq[*Premise] {
	return s.from(at, func(p *Premise) bool {
		return p.section == at.section && p.context == at.context && strings.HasPrefix(p.object, at.object)
	})
}

func (s *Set) section(context string, of section) iter.Seq[*Premise] {
	return s.starting(slot{context, "", of})
}

// Facts yields the facts, declarations included, that a context itself tells or hides, and whose texts start with a prefix.
func (s *Set) Facts(context string, verb rule.Verb, prefix string) iter.Seq[*Premise] {
	return func(yield func(*Premise) bool) {
		for _, plain := range [...]bool{false, true} {
			for p := range s.starting(Key{prefix, plain}.in(context, verb)) {
				if (plain || p.form.Rule == nil) && !yield(p) {
					return
				}
			}
		}
	}
}

// All yields every premise, by context.
func (s *Set) All() iter.Seq[*Premise] {
	return seq.Filter(s.from(slot{}, anywhere), func(p *Premise) bool { return p.section != seenBy })
}

func anywhere(*Premise) bool { return true }

func first(premises iter.Seq[*Premise]) *Premise {
	for p := range premises {
		return p
	}
	return nil
}

// Names yields the contexts that some premise names, in order.
func (s *Set) Names() iter.Seq[string] {
	return func(yield func(string) bool) {
		for p := first(s.from(slot{}, anywhere)); p != nil && yield(p.context); {
			p = first(s.from(slot{p.context, "", sections}, anywhere))
		}
	}
}

// Has reports whether some premise names a context.
func (s *Set) Has(context string) bool {
	return first(s.from(slot{context: context}, func(p *Premise) bool { return p.context == context })) != nil
}

// A Census counts what one context says for itself.
type Census struct {
	Sees         []string
	Told, Hidden int
}

// Census takes a pass over the context's own premises.
func (s *Set) Census(context string) Census {
	c := Census{Sees: []string{}}
	for p := range s.from(slot{context: context}, func(p *Premise) bool { return p.context == context && p.section != seenBy }) {
		switch p.Verb() {
		case rule.Tells:
			c.Told++
		case rule.Hides:
			c.Hidden++
		case rule.Sees:
			c.Sees = append(c.Sees, p.object)
		}
	}
	return c
}

// reach returns a context, and then those that sees or seenBy lead to from it, nearest first.
func (s *Set) reach(context string, along section) []string {
	return seq.Reach(context, func(from string, to func(string)) {
		for p := range s.section(from, along) {
			to(p.object)
		}
	})
}

// Lineage returns a context, and then those that it inherits from, nearest first.
func (s *Set) Lineage(context string) []string { return s.reach(context, sees) }

// A Descent is how one fact or rule comes down to a context, or fails to.
type Descent struct {
	Told     []*Premise // the tellings by contexts that reach it: the strongest first, and of those the nearest
	FromRoot bool       // the root's telling reaches it, if there is one
	Hidden   []*Premise // the set/without premises that cut a line of inheritance, nearest first
}

// Descent follows a fact or rule up from a context.
func (s *Set) Descent(context string, k Key) (d Descent) {
	seq.Reach(context, func(c string, to func(string)) {
		if p := s.get(k.in(c, rule.Tells)); p != nil {
			d.Told = append(d.Told, p)
		}
		if p := s.get(k.in(c, rule.Hides)); p != nil {
			d.Hidden = append(d.Hidden, p)
			return
		}
		seesRoot := true
		for p := range s.section(c, sees) {
			seesRoot = false
			to(p.object)
		}
		d.FromRoot = d.FromRoot || seesRoot
	})
	slices.SortStableFunc(d.Told, func(a, b *Premise) int { return cmp.Compare(b.Strength, a.Strength) })
	return d
}

// Difference returns the edits that turn the root's premises into a context's: first the premises that
// hide what the root may have, and then those that tell. Several may tell one thing, the nearest first.
func (s *Set) Difference(context string) []*Premise {
	return s.difference(context, func(c string, of section) iter.Seq[*Premise] { return s.section(c, of) })
}

// difference is for only the premises that pick yields of each section.
func (s *Set) difference(context string, pick func(string, section) iter.Seq[*Premise]) (edits []*Premise) {
	lineage := s.Lineage(context)
	var hidden map[Key][]*Premise // with the tellings that reach the context even so
	for _, c := range lineage {
		for _, of := range [...]section{hiddenRules, hiddenFacts} {
			for p := range pick(c, of) {
				if _, seen := hidden[p.Key()]; seen {
					continue
				}
				d := s.Descent(context, p.Key())
				if seq.Put(&hidden, p.Key(), d.Told); !d.FromRoot {
					edits = append(edits, p)
				}
			}
		}
	}
	for _, c := range lineage {
		for _, of := range [...]section{toldRules, toldFacts} {
			for p := range pick(c, of) {
				if reaching, isHidden := hidden[p.Key()]; !isHidden || slices.Contains(reaching, p) {
					edits = append(edits, p)
				}
			}
		}
	}
	return edits
}

// Defines reports whether some context tells a fact of a predicate, or a premise that concludes it or gives it a schema.
func (s *Set) Defines(predicate string) bool {
	defines := func(p *Premise) bool {
		if p.form.Rule == nil {
			return slices.ContainsFunc(p.form.Atom.Items[1:], func(arg edn.Value) bool { return arg.Text == predicate })
		}
		return slices.ContainsFunc(p.form.Rule.Heads, func(head rule.Literal) bool { return head.Pred.Text == predicate })
	}
	return s.constraints[predicate] != nil || seq.Some(s.Names(), func(c string) bool {
		return first(s.factsOf(slot{c, predicate, toldFacts})) != nil || seq.Some(s.section(c, toldRules), defines)
	})
}

// factsOf yields the plain facts of a section whose predicate is the object of a slot.
func (s *Set) factsOf(at slot) iter.Seq[*Premise] {
	return func(yield func(*Premise) bool) {
		for _, start := range [...]string{"(%s ", "(%s)", denial + "(%s ", denial + "(%s)"} {
			for p := range s.starting(slot{at.context, strings.Replace(start, "%s", at.object, 1), at.section}) {
				if !yield(p) {
					return
				}
			}
		}
	}
}
