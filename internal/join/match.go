package join

import (
	"github.com/tms/tms/internal/join/plan"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// purpose says what a join does with its matches.
type purpose uint8

const (
	offering    purpose = iota // hand the heads to the sink
	seeking                    // keep the strongest
	repairing                  // keep the first that can rank before x.before
	visiting                   // call visit
	prefetching                // only load the memory that a repair would read
)

// moment says which beliefs close an absence.
type moment uint8

const (
	now moment = 1 << iota
	before
)

// Match is the state of a join. A visitor sees it at a complete match, and must not keep it.
type Match struct {
	runner *Runner
	worker *worker // if it joins parts for the writer
	net    *jtms.Network
	query  *Query
	plan   *plan.Plan

	purpose  purpose
	visit    func(*Match) bool
	admit    func(at int, n jtms.Node) bool // which rows count; nil means those that rank before limit
	limit    jtms.Rank
	before   jtms.Rank
	trust    jtms.Class // a relation that is all of this class needs no labels read
	enough   jtms.Class // a match of this class need not be bettered; Out to have every match
	blockers moment
	lenient  bool // failed matches are wanted
	noHost   bool
	inParts  bool // it is within [bulk.runParts]
	assumed  assumption

	regs        []value.ID
	reads       []read
	nodes       []jtms.Node // by literal; None for the assumed
	stack       []value.ID  // keys and arguments
	readsLabels bool        // some read is not trusted
	failed      int         // failures on the way to here
	fault       Fault       // the first of them

	fired, failures int64
	best            jtms.Class
	bestNodes       []jtms.Node
	batch           Batch
	head            []Reg
	folded          map[foldKey]folded
	supposition     Supposition
	bulk            bulk
}

type read struct {
	table    *relation.Table
	trusted  bool
	ordered  bool       // the index of its bounds is up to date
	verified bool       // the join is entered with rows of it that are all to be trusted
	class    jtms.Class // of the current row, or of all of them if trusted
	probes   int64
	end      relation.Row    // the rows from here on may be left out
	one      [1]relation.Row // memory for a probe that finds one row
}

const everyRow = ^relation.Row(0)

// trim drops the rows at the end of a bucket that may be left out.
func (r *read) trim(rows []relation.Row) []relation.Row {
	for r.end != everyRow && len(rows) > 0 && rows[len(rows)-1] >= r.end {
		rows = rows[:len(rows)-1]
	}
	return rows
}

// assumption is a sentence that counts as believed, whether or not it has a row.
type assumption struct {
	table *relation.Table
	args  []value.ID
}

// Fault is an item that failed, and why. Err is nil if it only read a failure.
type Fault struct {
	Item *rule.Item
	Err  error
}

// Nodes returns the node that each literal matched.
func (x *Match) Nodes() []jtms.Node { return x.nodes }

// Value returns what a written variable is bound to: value.None or a stale value if
// this branch does not bind it, and value.Failed if computing it failed.
func (x *Match) Value(v rule.Var) value.ID { return x.regs[v] }

// Head returns the values that the match gives to its query's head. They are good until the join goes on.
func (x *Match) Head() []value.ID { return x.key(x.query.body.Head) }

// Failed reports whether this is a failed match, and its first fault.
func (x *Match) Failed() (Fault, bool) { return x.fault, x.failed > 0 }

// Informant returns the ID of the query that matched.
func (x *Match) Informant() jtms.Informant { return x.query.ID }

// Conclusion returns the node of the head, or of the failed match, if it has a row, and the query that concludes it.
func (x *Match) Conclusion() (jtms.Node, jtms.Informant) {
	q := x.concluder()
	row, ok := q.Into.Find(x.key(q.body.Head))
	if !ok {
		return jtms.None, q.ID
	}
	return q.Into.Node(row), q.ID
}

func (x *Match) concluder() *Query {
	if x.failed > 0 && x.query.OnFailure != nil {
		return x.query.OnFailure
	}
	return x.query
}

// key returns the values of some registers, good until the next call.
func (x *Match) key(regs []Reg) []value.ID {
	x.stack = gather(x.stack[:0], x.regs, regs)
	return x.stack
}
