package belief

import (
	"iter"
	"maps"
	"slices"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/doubt"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
	"github.com/tms/tms/nogood"
)

// The changes of a transaction are read from its log, between its settle and its end,
// when rows, rules and supports exist both as they were and as they are.

// Change is a sentence whose status or class a transaction has changed.
type Change struct {
	Node            jtms.Node
	Relation        *Relation
	Was, Is         Status
	WasClass, Class jtms.Class
}

// TracksDoubt reports whether the doubts are built, and were before any transaction in progress.
func (b *Base) TracksDoubt() bool { return b.doubts.Tracked() }

// Changes yields the net changes of a transaction that has settled and not yet ended, in no particular
// order. Unless the engine tracked doubt from before the transaction, it takes every belief for firm.
func (b *Base) Changes() iter.Seq[Change] {
	return func(yield func(Change) bool) {
		tracked := b.TracksDoubt()
		marked := func(n jtms.Node) doubt.Status {
			if tracked {
				return b.doubts.Status(n)
			}
			return doubt.Firm
		}
		report := func(n jtms.Node, class, barred jtms.Class, was doubt.Status) bool {
			rel, _ := b.program.Locate(n)
			c := Change{n, rel, status(class, barred, was), status(b.Class(n), b.Barred(n), marked(n)), class, b.Class(n)}
			return rel.Role != chain.Sentences || c.Was == c.Is && c.WasClass == c.Class || yield(c)
		}
		remarked := maps.Collect(b.doubts.Changes())
		for old := range b.net.Changes() {
			was, ok := remarked[old.Node]
			if !ok {
				was = marked(old.Node)
			}
			delete(remarked, old.Node)
			if !report(old.Node, old.Class, old.Barred, was) {
				return
			}
		}
		for n, was := range b.doubts.Changes() {
			if _, left := remarked[n]; left && !report(n, b.Class(n), b.Barred(n), was) {
				return
			}
		}
	}
}

// Delta reads what a transaction that has settled and not yet ended has replaced.
type Delta struct {
	view    *View
	former  map[jtms.Node]jtms.Support
	classes map[jtms.Node]jtms.Class
}

// Delta takes one pass over the transaction's log.
func (v *View) Delta() *Delta {
	d := &Delta{v, map[jtms.Node]jtms.Support{}, map[jtms.Node]jtms.Class{}}
	for n, s := range v.net.Former() {
		if !v.Spend(4) {
			break
		}
		d.former[n] = s
	}
	return d
}

// Believed reports whether a node was believed before the transaction.
func (d *Delta) Believed(n jtms.Node) bool { return d.view.net.WasIn(n) }

// Moved reports whether a node has become believed, or has ceased to be.
func (d *Delta) Moved(n jtms.Node) bool { return d.Believed(n) != d.view.Believes(n) }

// Retracted reports whether a sentence rested on its premise, which is gone.
func (d *Delta) Retracted(n jtms.Node) bool {
	return d.former[n].Informant == chain.Told && !d.view.Premises.IsTold(n)
}

// Former returns the justification that a sentence has lost.
func (d *Delta) Former(n jtms.Node) Justification {
	j, _ := d.view.decode(d.former[n])
	return j
}

// FormerWinners returns what a sentence that is no longer defeated lost to, and whether that nogood is retracted.
func (d *Delta) FormerWinners(n jtms.Node) (winners []jtms.Node, retracted bool) {
	_, defeat := d.view.decode(d.former[n])
	return defeat.Winners(), defeat.Premise() != jtms.None && !d.view.Believes(defeat.Premise())
}

// Trouble is a nogood or a failed match that a transaction opens or closes.
type Trouble struct {
	Premise *Premise
	Members []jtms.Node
	Failure jtms.Node // or None
	Opens   bool
}

// Class returns the class of the weakest member of one of the [Delta.Troubles], at the time that it stands.
func (d *Delta) Class(t Trouble) jtms.Class {
	weakest := jtms.Monotonic
	for _, n := range t.Members {
		class, changed := d.classes[n]
		if !changed || t.Opens {
			class = d.view.Class(n)
		}
		weakest = min(weakest, class)
	}
	return weakest
}

// Troubles returns what the transaction opens and closes. One match may only take the place of another.
func (d *Delta) Troubles() (troubles []Trouble) {
	v, seen := d.view, map[string]bool{}
	for old := range v.net.Changes() {
		d.classes[old.Node] = old.Class
		rel, row := v.program.Locate(old.Node)
		switch opens := v.Believes(old.Node); {
		case opens == (old.Class != jtms.Out) || !v.Spend(16):
		case rel.Role == chain.Failures:
			troubles = append(troubles, Trouble{rel.Origin.Premise, nogood.At(v.program, rel, row).Members, old.Node, opens})
		case rel.Role == chain.Nogoods && rel.Origin.Kind == chain.Tie:
			troubles = append(troubles, d.tie(rel.Origin, rel.Args(row), seen)...)
		case rel.Role == chain.Nogoods:
			troubles = append(troubles, Trouble{rel.Origin.Premise, nogood.At(v.program, rel, row).Members, jtms.None, opens})
		default: // a tie can gain and lose values while it stands
			for _, t := range rel.Clashes {
				if t.Rule.Kind == chain.Tie {
					troubles = append(troubles, d.tie(t.Rule, rel.Args(row)[:rel.Arity()-1], seen)...)
				}
			}
		}
	}
	return troubles
}

// tie returns what opens and closes among the values of one functional key, the first time that it is seen.
func (d *Delta) tie(r *Rule, key []value.ID, seen map[string]bool) (troubles []Trouble) {
	name := relation.Key(append([]value.ID{value.ID(r.ID)}, key...))
	row, exists := r.Head.Find(key)
	if seen[name] || !exists {
		return nil
	}
	seen[name] = true
	tie, values := r.Head.Node(row), r.Reads[0]
	for i, believed := range []func(jtms.Node) bool{d.Believed, d.view.Believes} {
		t := Trouble{Premise: r.Premise, Opens: i == 1}
		for row := range values.Like(append(slices.Clone(key), value.None)) {
			if believed(values.Node(row)) {
				t.Members = append(t.Members, values.Node(row))
			}
		}
		if believed(tie) && (d.Moved(tie) || slices.ContainsFunc(t.Members, d.Moved)) {
			troubles = append(troubles, t)
		}
	}
	return troubles
}
