package audit

// Two sides of a join are compared only if they hold more than one kind of value between
// them. Then each value is read as the other side's kinds, by its text, and a twin that the
// other side holds is a near miss, unless either side holds both.

import (
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/schema"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/value"
)

// A joinCheck compares the values on the two sides of each join.
type joinCheck struct {
	*pass
	done  map[[2]*side]bool
	twins map[twinning]map[value.ID][]int
}

// A twinning is the reading of a side's values as some kind.
type twinning struct {
	*side
	as schema.Kind
}

// twinsOf returns the values of a kind, among all that the engine has, that the side's other values
// spell. With each is the index of every distinct value that does.
func (p *joinCheck) twinsOf(s *side, kind schema.Kind) map[value.ID][]int {
	if twins, ok := p.twins[twinning{s, kind}]; ok {
		return twins
	}
	twins, seen := map[value.ID][]int{}, map[value.ID]bool{}
	var twin edn.Value
	for i, id := range s.values(1) {
		if text, ok := spelling(p.told.values, id, kind); ok && !seen[id] && kind.Read(&twin, text) {
			if found := p.told.values.Lookup(&twin); found != value.None {
				twins[found], seen[id] = append(twins[found], i), true
			}
		}
	}
	p.twins[twinning{s, kind}] = twins
	return twins
}

// spelling returns the text of a value that may have a twin of some kind. Of the two ways
// between two kinds it takes the one in which several texts may lead to one twin.
func spelling(values *value.Table, id value.ID, to schema.Kind) (string, bool) {
	if values.Parts(id).Len() > 0 { // which has no twin, and would have to be printed
		return "", false
	}
	from, word, text := values.Flat(id)
	switch f := math.Float64frombits(word); {
	case from == edn.String, from == edn.Symbol && to != schema.Symbol, from == edn.Decimal && to != schema.Decimal && to.IsNumeric():
		return text, true
	case from == edn.Float && to == schema.Int && f == math.Trunc(f), from == edn.Int && to == schema.Boolean && word <= 1:
		return values.String(id), true
	}
	return "", false
}

// A nearMiss is two values, on the two sides of a join, that differ only in kind.
type nearMiss struct {
	sides  [2]*side
	values [2]occurrence
	by     *belief.Premise // nil if one side is constants
}

func (p *joinCheck) findNearMiss(from, to *side, by *belief.Premise) (nearMiss, bool) {
	var inFrom, inTo map[value.ID]bool // by need
	for kind := schema.Symbol; kind < schema.Any; kind++ {
		if kind == schema.Number || p.told.kindsOf(to)&kind.Admits() == 0 || p.told.kindsOf(from)&^kind.Admits() == 0 {
			continue
		}
		twins := p.twinsOf(from, kind)
		if len(twins) == 0 {
			continue
		}
		for j, id := range to.values(1) {
			for _, i := range twins[id] {
				if inFrom == nil {
					inFrom, inTo = setOf(from), setOf(to)
				}
				m := nearMiss{sides: [2]*side{from, to}, values: [2]occurrence{p.told.occurrence(from, i), p.told.occurrence(to, j)}, by: by}
				if !inFrom[id] && !inTo[m.values[0].id] && (p.isData(from, m.values[0]) || p.isData(to, m.values[1])) && p.hasPartIn(m) {
					return m, true
				}
			}
		}
	}
	return nearMiss{}, false
}

// hasPartIn reports whether the load gave one of the values, the rule that joins them, or a rule
// that takes one onwards. Any other load is not to be refused for what was there before.
func (p *joinCheck) hasPartIn(m nearMiss) bool {
	for i, s := range m.sides {
		if p.sources[m.values[i].place.Source] || slices.ContainsFunc(p.graph.readBy[s.name], p.isLoaded) {
			return true
		}
	}
	return m.by != nil && m.by != p.base.Premises.Negation && p.isLoaded(m.by)
}

// holdsData reports whether any source of a sample of a side's values is data.
func (p *joinCheck) holdsData(s *side) bool {
	last := relation.SourceID(relation.MaxSources)
	for i := range s.values(p.told.stepFor(s.rel)) {
		if source := s.rel.Told(relation.Row(i)).Source(); source != last {
			if last = source; p.isData(s, p.told.occurrence(s, i)) {
				return true
			}
		}
	}
	return false
}

func checkJoins(of *pass) {
	p := &joinCheck{of, map[[2]*side]bool{}, map[twinning]map[value.ID][]int{}}
	var misses []nearMiss
	for rel := range p.base.Relations() {
		if rel.Denied || rel.Arity() == 0 || !p.hasFile && !p.newRules && !rel.Changed() || !isTold(rel) || p.ctx.Err() != nil {
			continue
		}
		s := signature{name: p.base.Name(rel.Predicate), arity: rel.Arity()}
		if !p.holdsData(p.told.sideOf(column{s, 0})) {
			continue
		}
		for i := 0; i < s.arity && len(misses) < maxFaults; i++ {
			if m, ok := p.checkColumn(p.told.sideOf(column{s, i})); ok {
				misses = append(misses, m)
			}
		}
	}
	p.refuseNearMisses(misses)
}

func (p *joinCheck) checkColumn(s *side) (nearMiss, bool) {
	for other, by := range p.told.partnersOf(s.column) {
		changed := p.newRules || s.rel.Changed() || other.rel != nil && other.rel.Changed()
		if !changed || p.done[[2]*side{other, s}] || p.mayDiffer(s, other) {
			continue
		}
		p.done[[2]*side{s, other}] = true
		if p.graph.query == nil { // which gets no warnings
			p.checkLookalikes(s, other, by)
		}
		if bits.OnesCount32(uint32(p.told.kindsOf(s)|p.told.kindsOf(other))) <= 1 {
			continue
		}
		p.byConstants = p.byConstants || slices.ContainsFunc(other.constants, func(k constant) bool { return k.in == p.graph.query })
		for _, pair := range [][2]*side{{s, other}, {other, s}} {
			if m, ok := p.findNearMiss(pair[0], pair[1], by); ok {
				return m, true
			}
		}
	}
	return nearMiss{}, false
}

// mayDiffer reports whether schemas say that two sides are meant to hold different kinds: each
// column has one, and at least one is of the kind :any.
func (p *joinCheck) mayDiffer(sides ...*side) (meant bool) {
	for _, s := range sides {
		if s.rel == nil {
			continue
		}
		declared := p.base.Premises.Schemas.Of(s.name)
		if declared == nil {
			return false
		}
		meant = meant || s.index < len(declared.Columns) && declared.Columns[s.index].Kind == schema.Any
	}
	return meant
}

// refuseNearMisses words the faults, with one schema for all those that one table can mend.
func (p *joinCheck) refuseNearMisses(misses []nearMiss) {
	mended, tables := map[string]*schema.Schema{}, make([]*table, len(misses))
	for i := range misses {
		m := &misses[i]
		if !p.canMend(m) {
			m.swap()
		}
		if !p.canMend(m) {
			if !p.isData(m.sides[0], m.values[0]) {
				m.swap()
			}
			continue
		}
		t := p.tableOf(m.sides[0].name, m.values[0].place.Source)
		tables[i] = t
		if mended[t.predicate] == nil {
			mended[t.predicate] = p.schemaOf(t)
		}
		mended[t.predicate].Columns[m.sides[0].index].Kind = m.values[1].columnKind()
	}
	for i, m := range misses {
		here, there := p.told.brief(m.values[0].id), p.told.brief(m.values[1].id)
		fix := fmt.Sprintf("write %s there too, or, if they are not the same, give each predicate a set/schema with :any for that column", here)
		if t := tables[i]; t != nil {
			fix = declare(t, mended[t.predicate])
		}
		p.refuse(m.values[0].place, "%s joins %s here with %s at %s, which differs only in kind, so they never match; %s",
			p.cite(m.by), here, there, m.values[1].place, fix)
	}
}

func (m *nearMiss) swap() {
	slices.Reverse(m.sides[:])
	slices.Reverse(m.values[:])
}

// canMend reports whether the first side is a table that would give the second side's value, were it read as that kind.
func (p *joinCheck) canMend(m *nearMiss) bool {
	s, values, wanted := m.sides[0], p.told.values, m.values[1].columnKind()
	t := p.tableOf(s.name, m.values[0].place.Source)
	if t == nil || t.isAttribute() || t.Arity != s.arity || !p.told.canRead(s.column, wanted) {
		return false
	}
	var v edn.Value
	return m.values[0].kind == edn.Float && wanted == schema.String || // a float has lost its text
		wanted.Read(&v, schema.Spelling(new(values.Value(m.values[0].id)))) && values.Lookup(&v) == m.values[1].id
}
