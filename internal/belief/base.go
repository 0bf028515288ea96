// Package belief is the one way to read a knowledge base. It shows sentences, their labels and
// justifications, the nogoods and failures that stand, and the premises. It hides the network,
// the relations that hold no sentences, and the layout of a stored support.
//
//   - A [Base] answers by lookups. Any number of readers may share it, and the writer may ask it between edits.
//   - A [View] is a base with one reader's budget, for what takes a search. It is for one goroutine.
//   - A [Prober] runs parts of written rules again, and a [Delta] reads a transaction that has not ended.
//     Each belongs to one view, and is good only while the engine does not change.
//
// Nothing here changes a belief, and nothing that it returns may be changed.
package belief

import (
	"iter"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/contexts"
	"github.com/tms/tms/internal/doubt"
	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/lower"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/internal/store/abridge"
	"github.com/tms/tms/internal/store/slab"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
	"github.com/tms/tms/nogood"
)

// Premise is a told rule, nogood, schema or declaration. Like the next three types, it is a
// handle on the program: what is believed of it is asked of a [Base].
type Premise = chain.Premise

// Rule is one conjunction, with one head, that carries out a premise.
type Rule = chain.Rule

// Predicate is a name, with its relations.
type Predicate = chain.Predicate

// Relation is the sentences of a predicate at one arity and sign.
type Relation = chain.Relation

// Counts are running totals.
type Counts struct {
	Beliefs  int
	Defeated int
	Nogoods  int // matches that stand; several may have the same members
	Failures int // likewise
}

// Troubled reports whether a nogood or a failure stands. If none does, every belief is firm.
func (c *Counts) Troubled() bool { return c.Nogoods+c.Failures > 0 }

// Base is what an engine holds.
type Base struct {
	Premises Premises
	Interned *value.Table // every value that a row holds

	program *chain.Program
	net     *jtms.Network
	doubts  *doubt.Doubts
	counts  *Counts
}

// NewBase returns the base that reads the parts of an engine, which keeps them up to date.
func NewBase(p *chain.Program, in *lower.Installer, doubts *doubt.Doubts, counts *Counts, sources *slab.Shelf[string]) *Base {
	b := &Base{Interned: p.Values, program: p, net: &p.Store.Net, doubts: doubts, counts: counts}
	b.Premises = Premises{Negation: p.Negation, Schemas: &in.Schemas, Layouts: Layouts{undo: &p.Undo}, Contexts: contexts.NewTable(nil), Others: noOthers, base: b, installer: in, sources: sources}
	return b
}

// Counts returns the running totals.
func (b *Base) Counts() Counts { return *b.counts }

// Predicate returns the predicate of a name, or nil.
func (b *Base) Predicate(name value.ID) *Predicate { return b.program.FindPredicate(name) }

// Predicates yields every predicate, including some that nothing mentions any more.
func (b *Base) Predicates() iter.Seq[*Predicate] { return b.program.Predicates() }

// Name returns the name of a predicate, as printed.
func (b *Base) Name(pred *Predicate) string { return b.Interned.String(pred.Name) }

// Relation returns the relation of a pattern, or nil.
func (b *Base) Relation(p Pattern) *Relation {
	return b.program.FindRelation(p.Name, len(p.Args), p.Denied)
}

// RelationOf returns the relation that a literal of a rule names, or nil.
func (b *Base) RelationOf(l *rule.Literal) *Relation {
	return b.program.FindRelation(b.Interned.Lookup(l.Pred), len(l.Args), l.Denied)
}

// RelationAt returns the relation that holds a sentence or a link.
func (b *Base) RelationAt(n jtms.Node) *Relation {
	rel, _ := b.program.Locate(n)
	return rel
}

// RelationRead returns the relation of the first literal of a query.
func (b *Base) RelationRead(q *join.Query) *Relation { return b.program.RelationOf(q.Tables[0]) }

// Compile returns a query that stores nothing, and whose params the caller binds.
// Readers may share it for as long as [Base.Epoch] stays the same.
func (b *Base) Compile(items []rule.Item, variables int, params ...join.Reg) *join.Query {
	return b.program.NewQuery(items, variables, params...)
}

// Epoch changes whenever a relation or a value may have come or gone.
func (b *Base) Epoch() uint64 { return b.program.Epoch() }

// RulesVersion changes whenever one of [Premises.Rules] comes or goes.
func (b *Base) RulesVersion() uint64 { return b.program.Version() }

// Relations yields every relation of sentences, including some that are no longer in use.
func (b *Base) Relations() iter.Seq[*Relation] {
	return seq.Filter(b.program.Relations(), func(rel *Relation) bool { return rel.Role == chain.Sentences })
}

// Sentences yields every sentence that is believed or defeated.
func (b *Base) Sentences() iter.Seq[jtms.Node] {
	return func(yield func(jtms.Node) bool) {
		for rel := range b.Relations() {
			for row := range rel.All() {
				if n := rel.Node(row); b.isHeld(n) && !yield(n) {
					return
				}
			}
		}
	}
}

// Find returns the node of a ground sentence, or None. A sentence that was told since the last settle has one too.
func (b *Base) Find(denied bool, atom *edn.Value) jtms.Node {
	args := make([]value.ID, 0, 8)
	for i := range atom.Items[1:] {
		args = append(args, b.Interned.Lookup(&atom.Items[i+1]))
	}
	return b.Node(b.Interned.Lookup(&atom.Items[0]), denied, args)
}

// Lookup returns the node of a pattern that is a believed or defeated sentence, or None.
func (b *Base) Lookup(p Pattern) jtms.Node {
	if n := b.Node(p.Name, p.Denied, p.Args); b.isHeld(n) {
		return n
	}
	return jtms.None
}

// Node returns the node of a sentence, whatever its label, or None. No sentence has value.None as an argument.
func (b *Base) Node(name value.ID, denied bool, args []value.ID) jtms.Node {
	if rel := b.program.FindRelation(name, len(args), denied); rel != nil {
		if row, ok := rel.Find(args); ok {
			return rel.Node(row)
		}
	}
	return jtms.None
}

// isHeld reports whether a node is believed or defeated.
func (b *Base) isHeld(n jtms.Node) bool { return b.net.Offered(n) != jtms.Out }

// Class returns the class at which a node is believed, or Out.
func (b *Base) Class(n jtms.Node) jtms.Class { return b.net.Class(n) }

// Barred returns the class at which a defeated node was offered, or Out for any other.
func (b *Base) Barred(n jtms.Node) jtms.Class { return b.net.Barred(n) }

// Believes reports whether a node is believed, firmly or not.
func (b *Base) Believes(n jtms.Node) bool { return b.net.Class(n) != jtms.Out }

// Weakest returns the least class among some nodes. A standing nogood is a
// conflict if that of its members is monotonic, and otherwise a dilemma.
func (b *Base) Weakest(nodes []jtms.Node) jtms.Class {
	return nogood.Nogood{Members: nodes}.Class(b.program)
}

// Literal returns the sentence of a node, as a ground pattern.
func (b *Base) Literal(n jtms.Node) Pattern {
	rel, row := b.program.Locate(n)
	return Pattern{Name: rel.Predicate.Name, Denied: rel.Denied, Args: rel.Args(row)}
}

// Atom returns the sentence of a node, without its denial.
func (b *Base) Atom(n jtms.Node) edn.Value {
	l := b.Literal(n)
	return edn.NewList(seq.Map(append(append(make([]value.ID, 0, 8), l.Name), l.Args...), b.Interned.Value)...)
}

// Signed returns an atom, or its denial.
func Signed(denied bool, atom edn.Value) edn.Value {
	if denied {
		return edn.NewList(edn.Value{Kind: edn.Symbol, Text: "not"}, atom)
	}
	return atom
}

// AppendText appends the printed sentence of a node.
func (b *Base) AppendText(dst []byte, n jtms.Node) []byte {
	return printer(whole).literal(dst, b.Interned, new(b.Literal(n)))
}

// Text returns the printed sentence of a node.
func (b *Base) Text(n jtms.Node) string { return string(b.AppendText(make([]byte, 0, 64), n)) }

// AppendBrief is [Base.AppendText] with large values abridged.
func (b *Base) AppendBrief(dst []byte, n jtms.Node) []byte {
	return printer(abridge.Append).literal(dst, b.Interned, new(b.Literal(n)))
}

// Brief is likewise [Base.Text], for an explanation or a message.
func (b *Base) Brief(n jtms.Node) string { return string(b.AppendBrief(make([]byte, 0, 64), n)) }

// Briefs returns that of each of some nodes.
func (b *Base) Briefs(nodes []jtms.Node) []string { return seq.Map(nodes, b.Brief) }
