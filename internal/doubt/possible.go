package doubt

import (
	"slices"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
	"github.com/tms/tms/nogood"
)

// possible brings the labels of the supposed rows up to date, given the firm sentences. It first takes out
// all that rests on a suspect, and then derives what it can, backwards for those and forwards for the rest.
type possible struct {
	*pass

	suspects []jtms.Node // supposed rows
	retries  []jtms.Node // of the program: sentences that may be possible above their class
	joins    []rerun
	raised   []jtms.Node // supposed rows that are labelled, and not yet joined
	before   changes

	offers    []offer
	guards    memo[value.ID]
	foundSure bool // a guard has had a value that one more possible sentence could take away
}

// A rerun is a join that is to find some matches of a clause again.
type rerun struct {
	clause *clause
	run    func(*join.Supposition) bool
}

// An offer is a sentence that is concluded at a class above any that it has.
type offer struct {
	head  *shadow
	args  []value.ID
	class jtms.Class
	by    jtms.Informant
	facts []join.Fact
}

func (p *possible) pending() bool { return len(p.suspects)+len(p.retries)+len(p.joins) > 0 }

func (p *possible) settle() {
	p.nogoods.NewLevel()
	lost := p.withdraw()
	// A row that comes back as it was is no event, so a guard that was read while it was out must be read again.
	for again := true; again; {
		raised := len(p.raised)
		p.deriveAll(lost)
		again = len(lost) > 0 && p.foundSure && len(p.raised) > raised
	}
	p.retries, p.joins, p.raised = p.retries[:0], nil, p.raised[:0]
	for _, e := range p.before.drain() {
		if n := e.node; p.supposed.store.Net.Class(n) != e.was {
			v, args := p.supposed.locate(n)
			if v.of.HasBest() {
				p.keyChanged(v.of, args)
			}
			p.alert(v, event{fact: join.Fact{Node: n, Supposed: true}, possible: true})
		}
	}
}

// deriveAll seeks support for the rows that were lost and for the retries, and joins whatever that raises.
func (p *possible) deriveAll(lost []jtms.Node) {
	p.guards.forget()
	p.foundSure = false
	for _, n := range lost {
		p.derive(p.supposed.locate(n))
	}
	for _, n := range p.retries {
		rel, row := p.program.Locate(n)
		p.derive(p.supposed.shadow(rel), rel.Args(row))
	}
	for _, j := range p.joins {
		p.run(j)
	}
	for i := 0; i < len(p.raised) && p.runner.Err() == nil; i++ {
		fact := join.Fact{Node: p.raised[i], Supposed: true}
		v, args := p.supposed.locate(fact.Node)
		for _, pl := range v.places {
			if pl.guard == nil && p.concludes(pl.clause) {
				p.run(from(pl, fact, args))
			}
		}
	}
}

// concludes reports whether what a clause concludes is relevant.
func (p *possible) concludes(c *clause) bool {
	return !c.Rule.Removed() && p.supposed.isRelevant(c.Rule.Head)
}

func from(pl place, f join.Fact, args []value.ID) rerun {
	return rerun{pl.clause, func(m *join.Supposition) bool { return m.RunFrom(pl.at, f, args) }}
}

// withdraw takes out the suspects and all that rests on them, and returns those.
func (p *possible) withdraw() (lost []jtms.Node) {
	s := p.supposed
	for i := 0; i < len(p.suspects) && p.runner.Spend(8); i++ {
		if n := p.suspects[i]; s.store.Net.Offered(n) != jtms.Out {
			p.unlabel(n)
			p.suspects, lost = slices.AppendSeq(p.suspects, s.store.Net.Dependents(n)), append(lost, n)
		}
	}
	p.suspects, s.idle = p.suspects[:0], append(s.idle, lost...)
	return lost
}

func (p *possible) unlabel(n jtms.Node) {
	s := p.supposed
	p.before = append(p.before, entry{n, s.store.Net.Class(n)})
	if s.store.Net.Offered(n) != jtms.Out {
		s.store.Net.Clear(n)
		s.onBeliefs.Clear(n)
	}
}

// derive offers a sentence what supports it. If it is defeated, its strongest offer among the beliefs is one.
func (p *possible) derive(v *shadow, args []value.ID) {
	if v.of.HasBest() && p.doubtedValue(v.of, args) != jtms.None {
		p.accept(offer{head: v, args: openKey(args), class: jtms.Monotonic, by: chain.Told})
	} else if c := p.net.Barred(nodeOf(v.of, args)); c != jtms.Out && p.runner.Spend(4) {
		p.accept(offer{head: v, args: args, class: c, by: chain.Told})
	}
	for _, c := range v.concluders {
		if p.concludes(c) {
			p.run(rerun{c, func(m *join.Supposition) bool { return concluding(m, c.Rule, args).Run() }})
		}
	}
}

// run offers the heads of some matches.
func (p *possible) run(j rerun) {
	r := j.clause.Rule
	head := p.supposed.shadow(r.Head)
	var args []value.ID
	seen := map[string]jtms.Class{}
	guard := p.guardOf(r)
	guardOnce := func(g *join.Clause, inputs []value.ID) value.ID {
		v := p.guards.get(g, inputs, guard)
		p.foundSure = p.foundSure || v != value.Failed && (g.Aggregate() || r.Head.HasBest())
		return v
	}
	j.run(j.clause.Suppose(p.runner, join.Supposing{Tables: p.supposed.tableOf, Class: p.possibly, Guard: guardOnce, Visit: func(m *join.Supposition) bool {
		var concludes bool
		c := r.Confers(m.Strength())
		if args, concludes = conclusion(args[:0], r, m); !concludes || c < r.Floor || c <= p.held(head, args) {
			return true
		}
		if key := relation.Key(args); c > seen[key] {
			seen[key], p.offers = c, append(p.offers, offer{head, slices.Clone(args), c, r.ID, slices.Clone(m.Facts())})
			p.runner.Hold()
		}
		return true
	}}))
	for _, o := range p.offers {
		p.accept(o)
	}
	p.offers = slices.Delete(p.offers, 0, len(p.offers))
	p.supposed.store.Quiesce()
}

// held returns the class that an offer of a sentence must pass to make any difference.
func (p *possible) held(v *shadow, args []value.ID) jtms.Class {
	return max(p.net.Class(nodeOf(v.of, args)), p.supposed.store.Net.Offered(v.find(args)))
}

// accept labels a sentence with its offer, or bars it if firm sentences defeat it.
func (p *possible) accept(o offer) {
	s := p.supposed
	if o.class <= p.held(o.head, o.args) || p.staysDefeated(nodeOf(o.head.of, o.args), o.class) {
		return
	}
	n := s.add(o.head, o.args)
	supposed, believed := make([]jtms.Node, len(o.facts)), make([]jtms.Node, 0, len(o.facts))
	for i, f := range o.facts {
		if f.Supposed {
			supposed[i] = f.Node
		} else {
			believed = append(believed, f.Node)
		}
	}
	p.unlabel(n)
	if defeat := p.defeat(n, o); defeat != nil {
		believed = append(believed, defeat...)
		s.store.Net.Bar(n, o.class, jtms.Support{Informant: o.by, Antecedents: supposed})
	} else {
		s.store.Net.Believe(n, o.class, jtms.Support{Informant: o.by, Antecedents: supposed})
		p.raised = append(p.raised, n)
	}
	if len(believed) > 0 {
		s.onBeliefs.Bar(n, o.class, jtms.Support{Informant: o.by, Antecedents: believed}) // a bar may be of any length
	}
}

// staysDefeated reports whether the defeat that the program has recorded for n is by firm sentences above class c.
func (b *bounds) staysDefeated(n jtms.Node, c jtms.Class) bool {
	if c == jtms.Monotonic || b.net.Barred(n) == jtms.Out {
		return false
	}
	return nogood.Recorded(b.program, n).All(func(winner jtms.Node) bool { return b.marks.class(winner) > c })
}

func (p *possible) defeat(n jtms.Node, o offer) nogood.Defeat {
	if o.class == jtms.Monotonic || slices.Contains(o.args, value.Failed) {
		return nil
	}
	_, row := p.supposed.store.Locate(n)
	stronger := func(_ int, winner jtms.Node) bool { return p.marks.class(winner) > o.class }
	var defeat [1]nogood.Defeat
	p.nogoods.DefeatsAmong(p.runner, stronger, o.head.of, o.class, o.head.rows, []relation.Row{row}, defeat[:], nil)
	return defeat[0]
}
