package explain

import (
	"slices"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
	"github.com/tms/tms/nogood"
	"github.com/tms/tms/settle"
)

// shift is a nogood or a failed match that a transaction opens or closes.
type shift struct {
	rule    *chain.Rule
	members []jtms.Node // ascending
	failure jtms.Node   // or None
	opens   bool
}

// troubles returns what the changes open and close. A set of members comes once for
// each rule, and not at all if one match of it only takes the place of another.
func (d differ) troubles(changes []settle.Change) (opened, closed List[Trouble]) {
	var shifts []shift
	keys := map[string]bool{} // of the ties that have been seen to
	for _, c := range changes {
		rel, row := d.p.Locate(c.Node)
		opens := c.Class != jtms.Out
		switch {
		case opens == (c.WasClass != jtms.Out) || !d.r.Spend(16):
		case rel.Role == chain.Failures:
			f := settle.FailureAt(rel, row)
			shifts = append(shifts, shift{f.Rule, f.Members, f.Node, opens})
		case rel.Role == chain.Nogoods && rel.Origin.Kind == chain.Tie:
			shifts = append(shifts, d.tie(rel.Origin, rel.Args(row), keys)...)
		case rel.Role == chain.Nogoods:
			shifts = append(shifts, shift{rel.Origin, nogood.At(d.p, rel, row).Members, jtms.None, opens})
		default: // a tie can gain and lose values while it stands
			for _, t := range rel.Clashes {
				if t.Rule.Kind == chain.Tie {
					shifts = append(shifts, d.tie(t.Rule, rel.Args(row)[:rel.Arity()-1], keys)...)
				}
			}
		}
	}
	byKey := map[bool]map[string]shift{true: {}, false: {}}
	for _, s := range shifts {
		key := string(d.key(d.inOrder(s.members)...)) + " " + d.premise(s.rule.Premise).Form
		if s.failure != jtms.None {
			key += " fails"
		}
		if byKey[s.opens][key] = s; !d.r.Spend(32) {
			break
		}
	}
	list := func(opens bool) List[Trouble] {
		first := newLeast[shift](d.limit)
		for key, s := range byKey[opens] {
			if _, replaced := byKey[!opens][key]; !replaced {
				first.offer([]byte(key), func() shift { return s })
			}
		}
		return listOf(d.Explainer, first, d.trouble)
	}
	return list(true), list(false)
}

// tie returns how the values of one functional key shift.
func (d differ) tie(r *chain.Rule, key []value.ID, seen map[string]bool) (shifts []shift) {
	name := relation.Key(append([]value.ID{value.ID(r.ID)}, key...))
	if seen[name] {
		return nil
	}
	seen[name] = true
	var was, is []jtms.Node
	for row := range r.Reads[0].Like(append(slices.Clone(key), value.None)) {
		n := r.Reads[0].Node(row)
		if d.net.WasIn(n) {
			was = append(was, n)
		}
		if d.net.Class(n) != jtms.Out {
			is = append(is, n)
		}
	}
	row, ok := r.Head.Find(key)
	if !ok {
		return nil
	}
	stood, stands := d.net.WasIn(r.Head.Node(row)), d.net.Class(r.Head.Node(row)) != jtms.Out
	if stood && (!stands || slices.ContainsFunc(was, func(n jtms.Node) bool { return d.net.Class(n) == jtms.Out })) {
		shifts = append(shifts, shift{r, was, jtms.None, false})
	}
	if stands && (!stood || slices.ContainsFunc(is, func(n jtms.Node) bool { return !d.net.WasIn(n) })) {
		shifts = append(shifts, shift{r, is, jtms.None, true})
	}
	return shifts
}

func (d differ) trouble(s shift) Trouble {
	room, _ := d.room(10)
	members := d.first(room, s.members)
	t := Trouble{Kind: Conflict, Members: d.sentences(members.sorted()), Omitted: members.omitted()}
	if s.rule.Premise != d.p.Negation {
		t.Rule = d.premise(s.rule.Premise)
	}
	var moved []jtms.Node
	for _, n := range s.members {
		class := d.net.Class(n)
		if c, changed := d.changes[n]; changed && !s.opens {
			class = c.WasClass
		}
		if class < jtms.Monotonic {
			t.Kind = Dilemma
		}
		if d.net.WasIn(n) != (d.net.Class(n) != jtms.Out) {
			moved = append(moved, n)
		}
	}
	verb := " are "
	if len(moved) == 1 {
		verb = " is "
	}
	switch {
	case s.opens && s.failure != jtms.None:
		f := d.faultOf(s.rule, d.net.Support(s.failure).Antecedents)
		t.Cause = f.item + " fails: " + f.cause
	case s.opens && len(moved) > 0:
		t.Cause = d.together(moved) + verb + "newly believed"
	case s.opens:
		t.Cause = "the nogood is new"
	case s.rule.Premise.Removed():
		t.Cause = t.Rule.Label + " is retracted"
	case len(moved) > 0:
		t.Cause = d.together(moved) + verb + "no longer believed"
	default:
		t.Cause = "its guard no longer fails"
	}
	if s.failure != jtms.None {
		t.Kind = Failure
	}
	return t
}
