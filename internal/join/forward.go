package join

import (
	"math"
	"slices"

	"github.com/tms/tms/internal/join/plan"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/internal/tuning"
	"github.com/tms/tms/jtms"
)

// Sink takes the conclusions of the writer's forward joins, and decides what is believed.
type Sink interface {
	// Offer presents conclusions at the class of the join.
	Offer(b *Batch)

	// Settled reports whether Offer, at class c, would do nothing with a row that q's head has already
	// but mark that it has another justification, and would run no join for a new row. Only then can a join be shared.
	Settled(q *Query, c jtms.Class) bool

	// Reindexes reports false only if Offer leaves the indexes of q's head as they are.
	Reindexes(q *Query) bool

	// Postpone presents a conclusion of q whose class c is weaker than the join's, or that comes of a failed match.
	Postpone(q *Query, args []value.ID, c jtms.Class)
}

// Batch is conclusions of one query and class, each with the nodes that it matched.
// The sink may overwrite it.
type Batch struct {
	Query       *Query
	Class       jtms.Class
	Len         int
	Pruned      bool        // the join may have passed over other matches with the same heads
	Args        []value.ID  // Len rows of the head
	Antecedents []jtms.Node // Len times Query.Literals()
}

// Forward is a join in progress whose conclusions go to the writer's sink, in batches, while it runs.
type Forward struct{ x *Match }

// Forward opens a join for the conclusions of class c.
func (q *Query) Forward(r *Runner, c jtms.Class) Forward {
	x := r.open(q, offering)
	x.trust, x.enough, x.lenient = c, c, q.Lenient()
	x.batch.Query, x.batch.Class, x.batch.Pruned, x.head = q, c, false, q.body.Head
	return Forward{x}
}

// All joins everything believed, by a plan that is made for the present sizes.
func (f Forward) All() {
	x, q := f.x, f.x.query
	q.body.Forget(plan.FromNothing)
	if at := slices.IndexFunc(q.Tables[:q.Literals()], mostlyOut); at >= 0 && q.WorthListing(at) {
		x.from(at, q.Tables[at].Beliefs())
	} else {
		x.all()
	}
}

// mostlyOut reports whether a table is as a restart leaves it. A join then starts from its few beliefs.
func mostlyOut(t *relation.Table) bool { return 8*t.Census().Believed < t.Len() }

// WorthListing reports whether starting from all the beliefs at a literal costs no more than a
// full join would. Many queries may read one table, each through an index and for a few of its rows.
func (q *Query) WorthListing(at int) bool {
	t := q.Tables[at]
	return float64(max(t.Len()/tuning.LabelsPerRow, t.Census().Believed)) <= q.body.Cost(q.Tables)
}

// Cost estimates the rows that a full join would examine. It is infinite if the query
// calls the host or a guard, or wants failed matches.
func (q *Query) Cost() float64 {
	if q.Tolerant || slices.ContainsFunc(q.body.Conditions, func(c *plan.Condition) bool { return !c.Plain() }) {
		return math.Inf(1)
	}
	q.body.Forget(plan.FromNothing)
	return q.body.Cost(q.Tables)
}

// Before allows the join to pass over the rows from end on at a literal, until the next call of [Forward.From] returns.
func (f Forward) Before(at int, end relation.Row) { f.x.reads[at].end = end }

// From joins some rows at a literal, or blockers that have gone from an absence, with everything believed.
func (f Forward) From(at int, rows []relation.Row) {
	x, r := f.x, &f.x.reads[at]
	weaker := func(row relation.Row) bool { return x.net.Class(r.table.Node(row)) < x.trust }
	r.verified = r.table.AllAtLeast(x.trust) || !slices.ContainsFunc(rows, weaker)
	x.from(at, rows)
	r.verified = false
	for i := range x.nodes {
		x.reads[i].end = everyRow
	}
}

// Close offers the last conclusions. It returns the number of matches, and the order of the last plan that ran.
func (f Forward) Close() (fired int64, order Order) {
	x := f.x
	x.flush()
	x.runner.close(x)
	return x.fired, Order{x.query.body, x.plan}
}

// Order is the order in which a plan takes the items of its query. The zero Order has none.
type Order struct {
	body *body
	plan *plan.Plan
}

// Items returns the written items, in that order.
func (o Order) Items() (items []*rule.Item) {
	if o.plan == nil {
		return nil
	}
	for s := o.plan.Start; s != nil; s = s.Next {
		var item *rule.Item
		if s.Cond != nil {
			item = s.Cond.Item
		} else if s.At >= 0 {
			item = o.body.Read(s.At).Item
		}
		if item != nil && !slices.Contains(items, item) {
			items = append(items, item)
		}
	}
	return items
}

// offer adds the current match, which is of class c, to the batch. It returns false if the work is to stop.
func (x *Match) offer(c jtms.Class) bool {
	b := &x.batch
	if q := x.concluder(); c < b.Class || q != b.Query {
		if x.worker != nil {
			x.runner.Stop(errNeedsWriter)
			return false
		}
		x.runner.sink.Postpone(q, x.key(q.body.Head), c)
		x.retrust()
		return x.runner.err == nil
	}
	args, antecedents := x.extend(1)
	gather(args[:0], x.regs, x.head)
	copy(antecedents, x.nodes)
	if b.Len >= tuning.BatchLen {
		x.flush()
	}
	return x.runner.err == nil
}

// extend adds room for more conclusions to the batch, and returns it.
func (x *Match) extend(more int) ([]value.ID, []jtms.Node) {
	b := &x.batch
	args, antecedents := len(b.Args), len(b.Antecedents)
	b.Len += more
	b.Args = slices.Grow(b.Args, more*len(x.head))[:b.Len*len(x.head)]
	b.Antecedents = slices.Grow(b.Antecedents, more*len(x.nodes))[:b.Len*len(x.nodes)]
	return b.Args[args:], b.Antecedents[antecedents:]
}

func (x *Match) flush() {
	b := &x.batch
	switch {
	case b.Len == 0 || x.runner.err != nil:
	case x.worker != nil:
		x.worker.keep(b)
	default:
		x.runner.sink.Offer(b)
		x.retrust()
	}
	b.Len, b.Args, b.Antecedents, b.Pruned = 0, b.Args[:0], b.Antecedents[:0], x.plan != nil && x.plan.Prunes
}
