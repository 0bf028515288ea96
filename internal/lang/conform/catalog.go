// Package conform holds facts and rules to the schemas of their predicates, and to their best values.
//
// A transaction is judged by the premises that it leaves, so the order of its forms makes no
// difference. It pays for what it tells: one look at each argument of a fact that has a
// schema, and one pass over each rule. A new schema is checked against all that is told of
// its predicate, and against every rule. With no schema nothing is done.
//
// A [Catalog] is changed by the engine's writer, and read under its lock.
package conform

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/schema"
	"github.com/tms/tms/internal/store/relation"
)

// A Catalog is the schemas that are told. The zero Catalog is empty.
type Catalog struct {
	// By predicate, with :closed under "". Only a transaction that is to be refused has two for one.
	told map[string][]*chain.Premise

	best int // premises of best values

	snapshot *Snapshot // nil if it is out of date
}

// File enters a premise or takes it out, if it is a schema or gives best values.
func (c *Catalog) File(pr *chain.Premise, present bool) {
	if best := pr.Form != nil && pr.Form.Best != nil; best && present {
		c.best++
	} else if best {
		c.best--
	}
	if !pr.IsSchema() {
		return
	}
	if c.told == nil {
		c.told = map[string][]*chain.Premise{}
	}
	name := pr.Form.Schema.Predicate
	c.snapshot = nil
	if present {
		c.told[name] = append(c.told[name], pr)
	} else if c.told[name] = slices.DeleteFunc(c.told[name], func(other *chain.Premise) bool { return other == pr }); len(c.told[name]) == 0 {
		delete(c.told, name)
	}
}

// Of returns the schema of a predicate, given as printed, or nil.
func (c *Catalog) Of(predicate string) *schema.Schema {
	if pr := c.Premise(predicate); pr != nil {
		return pr.Form.Schema
	}
	return nil
}

// Premise returns the premise that is that schema, or nil.
func (c *Catalog) Premise(predicate string) *chain.Premise {
	if told := c.told[predicate]; len(told) > 0 {
		return told[0]
	}
	return nil
}

// All yields the premises that are schemas, in no order.
func (c *Catalog) All() iter.Seq[*chain.Premise] {
	return func(yield func(*chain.Premise) bool) {
		for _, told := range c.told {
			if !yield(told[0]) {
				return
			}
		}
	}
}

// A Snapshot is the schemas at one time, for any goroutine to read. A nil Snapshot has none.
type Snapshot struct{ all []Told }

// Told is a schema and the name of its source.
type Told struct {
	Schema *schema.Schema
	Source string
}

// All returns the schemas, in no order.
func (s *Snapshot) All() []Told {
	if s == nil {
		return nil
	}
	return s.all
}

// Snapshot returns the same snapshot until the catalog changes. It is given the name of each source.
func (c *Catalog) Snapshot(sourceName func(relation.SourceID) string) *Snapshot {
	if c.snapshot == nil && len(c.told) > 0 {
		c.snapshot = new(Snapshot)
		for pr := range c.All() {
			c.snapshot.all = append(c.snapshot.all, Told{pr.Form.Schema, sourceName(pr.Source)})
		}
	}
	return c.snapshot
}

// A Fault is a premise that does not fit.
type Fault struct {
	Source  relation.SourceID
	Pos     edn.Pos
	Message string
}

// An Error refuses a transaction.
type Error struct{ Faults []Fault }

func (e *Error) Error() string { return e.Faults[0].Message }

// A Change is what a transaction has done to a program, whose agenda has yet to be scheduled.
type Change struct {
	Program        *chain.Program
	Added, Retired []*chain.Premise
	SourceName     func(relation.SourceID) string
}

const maxFaults = 20

type checker struct {
	*Catalog
	Change
	faults    []Fault
	concluded map[string]bool // by need
}

// Check returns an [*Error] if the change leaves a premise that does not fit.
func (c *Catalog) Check(change Change) error {
	if len(c.told)+c.best == 0 {
		return nil
	}
	k := checker{Catalog: c, Change: change}
	if len(c.told) > 0 {
		k.check()
	}
	k.checkBest()
	if len(k.faults) == 0 {
		return nil
	}
	slices.SortStableFunc(k.faults, func(a, b Fault) int {
		return cmp.Or(cmp.Compare(a.Source, b.Source), cmp.Compare(a.Pos.Line, b.Pos.Line))
	})
	return &Error{k.faults}
}

func (k *checker) check() {
	var fresh []*chain.Premise
	for _, pr := range k.Added {
		if !pr.IsSchema() {
			continue
		}
		s := pr.Form.Schema
		if first := k.told[s.Predicate][0]; first != pr {
			k.refuse(pr, nil, "%s has another schema at %s; keep one, or put (retract %s) before this", s.Predicate, k.place(first), first.Form.Schema)
		}
		fresh = append(fresh, pr)
	}
	if len(k.faults) > 0 {
		return
	}
	k.checkFacts(fresh)
	premises := slices.Values(k.Added)
	if len(fresh) > 0 || len(k.Retired) > 0 && k.isClosed() {
		premises = k.Program.Premises()
	}
	for pr := range premises {
		k.checkPremise(pr)
	}
}

func (c *Catalog) isClosed() bool { return c.Of("") != nil }

func (k *checker) name(pred *chain.Predicate) string { return k.Program.Values.String(pred.Name) }

func (k *checker) place(pr *chain.Premise) string {
	return fmt.Sprintf("%s:%d", k.SourceName(pr.Source), pr.Line)
}

// cite names a schema in a message.
func (k *checker) cite(s *schema.Schema) string {
	return fmt.Sprintf("the schema of %s (%s)", s.Predicate, k.place(k.told[s.Predicate][0]))
}

// refuse adds a fault of a premise, at a part of it if that is given.
func (k *checker) refuse(pr *chain.Premise, part *edn.Value, format string, args ...any) {
	pos := edn.Pos{Line: pr.Line, Column: pr.Column}
	if part != nil && part.Pos.Line > 0 {
		pos = part.Pos
	}
	k.add(Fault{pr.Source, pos, fmt.Sprintf(format, args...)})
}

func (k *checker) add(f Fault) {
	if len(k.faults) < maxFaults && !slices.Contains(k.faults, f) { // the branches of an or share their items
		k.faults = append(k.faults, f)
	}
}
