package chain

import (
	"slices"

	"github.com/tms/tms/internal/invariants"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/slab"
	"github.com/tms/tms/internal/store/value"
)

// A hundred thousand rules may read, guard or conclude one relation, and only a few of them fit any
// one row. A directory finds those few. It files each place where a rule names the relation:
//
//   - under its constants, if it has any;
//   - under its partner, if another literal has the same arguments, as in a genl edge or a
//     disjoint pair. The [holders] of a row say which partners have it;
//   - or else as open to every row.
//
// Where that would crowd it in with many others, a literal goes under a [route] through a sibling.
// A directory may list too much, so it outlives a rollback and the removal of a rule.

// manyPlaces is the number of places from which their partners may be worth looking up.
const manyPlaces = max(2, 32/invariants.Shrink)

type directory struct {
	places  []Trigger // oldest first
	filings []filing  // by place
	latest  map[uint64]int32
	routes  []*route

	open, paired []int32
	partners     []*Relation // of the paired places
	listing      *holders    // that has every partner; until then, the paired places are as if open

	hits, fits []uint64 // scratch: the pairs (latest place of a key, row) and (place, its first hit)
	fit        Fit
}

type filing struct {
	earlier int32 // the place before it under the same key, or -1
	crowd   int32 // the places under that key, up to this one
}

// literal returns the registers at a place in a list, and what they hold at the start of a join.
func (t Trigger) literal(l list) ([]reg, []value.ID) {
	r := t.Rule
	if l == concluding {
		return r.body.head, r.regs
	}
	if l == watching && r.Kind == Fold {
		r = r.Head.Guard.goal
	}
	return r.body.read(t.At).args, r.regs
}

// constants appends the columns in which a place has a constant.
func (t Trigger) constants(l list, columns []int) []int {
	args, regs := t.literal(l)
	for column, reg := range args {
		if reg != noReg && regs[reg] != value.None {
			columns = append(columns, column)
		}
	}
	return columns
}

// partner returns another relation that must have a row for it to match at a place of rel, or nil.
func (t Trigger) partner(l list, rel *Relation) *Relation {
	if l == watching {
		return nil
	}
	args, _ := t.literal(l)
	for at, literal := range t.Rule.body.literals {
		if other := t.Rule.Reads[at]; other != rel && slices.Equal(literal.args, args) {
			return other
		}
	}
	return nil
}

// mixed adds a word to a key. Keys that collide only make a lookup find too much.
func mixed[T ~uint32](key uint64, word T) uint64 {
	return (key + uint64(word) + 1) * 0x9e3779b97f4a7c15
}

func partnerKey(id relation.TableID) uint64 { return mixed(0, id) }

// add files a place in a list of rel.
func (d *directory) add(rel *Relation, l list, t Trigger) {
	place := int32(len(d.places))
	d.places, d.filings = append(d.places, t), append(d.filings, filing{earlier: -1})
	var key uint64
	var partner *Relation
	own, crowd := t.constants(l, nil), len(d.open)
	if len(own) > 0 {
		key = t.withConstants(d.route(&route{own: own}).seed, l, own)
		crowd = d.crowd(key)
	} else if partner = t.partner(l, rel); partner != nil {
		key = partnerKey(partner.ID())
		crowd = d.crowd(key)
	}
	switch by, siblingKey := d.leastCrowdedSibling(l, t, crowd); {
	case by != nil:
		key, by.keys = siblingKey, append(by.keys, siblingKey)
	case partner != nil:
		d.paired, d.partners = append(d.paired, place), append(d.partners, partner)
		if d.listing != nil && !d.listing.dropped() {
			d.listing.enrol(partner)
		}
	case len(own) == 0:
		d.open = append(d.open, place)
		return
	}
	if before, ok := d.latest[key]; ok {
		d.filings[place].earlier = before
	}
	d.filings[place].crowd, d.latest[key] = int32(d.crowd(key)+1), place
}

func (d *directory) crowd(key uint64) int {
	if place, ok := d.latest[key]; ok {
		return int(d.filings[place].crowd)
	}
	return 0
}

// route returns the directory's route that is like r. If there is none, r becomes it.
func (d *directory) route(r *route) *route {
	if i := slices.IndexFunc(d.routes, r.same); i >= 0 {
		return d.routes[i]
	}
	r.seed, d.routes = mixed(0, ^uint32(len(d.routes))), append(d.routes, r)
	return r
}

// leastCrowdedSibling returns a route and a key that give a place less company than crowd, or nil.
func (d *directory) leastCrowdedSibling(l list, t Trigger, crowd int) (best *route, bestKey uint64) {
	const mostRoutes = 16 // each costs every row a probe
	if l != reading || crowd < worthRouting {
		return nil, 0
	}
	for at := range t.Rule.Literals() {
		r := t.siblingRoute(at)
		if r == nil || len(d.routes) >= mostRoutes && !slices.ContainsFunc(d.routes, r.same) {
			continue
		}
		r = d.route(r)
		key := Trigger{t.Rule, at}.withConstants(t.withConstants(r.seed, l, r.own), l, r.fixed)
		if d.crowd(key) < crowd {
			best, bestKey, crowd = r, key, d.crowd(key)
		}
	}
	return best, bestKey
}

// begin starts a lookup of count rows. It has the partners enrolled once trying places has cost
// as much. All directories run up one bill, since they often share their partners.
func (d *directory) begin(p *Program, count int) {
	d.hits = slab.Emptied(d.hits)
	for _, r := range d.routes {
		r.prepare()
	}
	if d.listing != nil && d.listing.dropped() {
		d.listing = nil
	}
	if d.listing != nil || len(d.paired) < manyPlaces {
		return
	}
	const rowCost = 4 / invariants.Shrink // of listing, in places tried
	rows := 0
	for _, partner := range d.partners {
		if rows++; partner.listing == nil || partner.listing.dropped() {
			rows += partner.Len()
		}
	}
	if p.tried += count * len(d.paired); p.tried >= rowCost*rows {
		p.tried -= rowCost * rows
		d.listPartners(p)
	}
}

func (d *directory) listPartners(p *Program) {
	d.listing = p.currentHolders()
	for _, partner := range d.partners {
		d.listing.enrol(partner)
	}
}

// look notes the keys of the i'th row of a lookup.
func (d *directory) look(i int, args []value.ID) {
	for _, r := range d.routes {
		r.follow(args, func(key uint64) { d.hit(key, i) })
	}
	if d.listing != nil {
		for id := range d.listing.of(args) {
			d.hit(partnerKey(id), i)
		}
	}
}

func (d *directory) hit(key uint64, i int) {
	if place, ok := d.latest[key]; ok {
		d.hits = append(d.hits, uint64(place)<<32|uint64(i))
	}
}

// found yields the places that a lookup has found, oldest first, each with its hits. A
// place that is open to every row has none.
func (d *directory) found(yield func(Trigger, []uint64) bool) {
	slices.Sort(d.hits)
	hits, fits := slices.Compact(d.hits), d.fits[:0]
	for _, place := range d.open {
		fits = append(fits, uint64(place)<<32|uint64(len(hits)))
	}
	for i := 0; d.listing == nil && i < len(d.paired); i++ {
		fits = append(fits, uint64(d.paired[i])<<32|uint64(len(hits)))
	}
	for i, hit := range hits {
		if i == 0 || hit>>32 != hits[i-1]>>32 {
			for place := int32(hit >> 32); place >= 0; place = d.filings[place].earlier {
				fits = append(fits, uint64(place)<<32|uint64(i))
			}
		}
	}
	slices.Sort(fits)
	d.fits = fits
	for _, fit := range fits {
		own, n := hits[uint32(fit):], 0
		for n < len(own) && own[n]>>32 == own[0]>>32 {
			n++
		}
		if t := d.places[fit>>32]; !t.Rule.removed && !yield(t, own[:n]) {
			return
		}
	}
}
