package join

import (
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/internal/store/relation"
)

// A Copier copies queries for another store, which has its own tables. The copies have no plans yet.
type Copier struct {
	Table  func(*relation.Table) *relation.Table
	guards map[*Guard]*Guard
}

// Query returns a copy of q, but for what it says of other queries.
func (c *Copier) Query(q *Query) Query {
	copied := *q
	copied.Tables, copied.OnFailure, copied.Ranked = seq.Map(q.Tables, c.Table), nil, nil
	if q.Into != nil {
		copied.Into = c.Table(q.Into)
	}
	if !q.body.Shared {
		copied.body = new(*q.body)
		copied.body.guards = seq.Map(q.body.guards, c.Guard)
		copied.body.Seal()
	}
	return copied
}

// Guard returns the one copy of g, which has no memo.
func (c *Copier) Guard(g *Guard) *Guard {
	if c.guards[g] == nil {
		seq.Put(&c.guards, g, &Guard{Item: g.Item, Inputs: g.Inputs, Goal: c.Query(&g.Goal), of: g.of})
	}
	return c.guards[g]
}
