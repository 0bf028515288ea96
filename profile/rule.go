package profile

import (
	"slices"

	"github.com/tms/tms/internal/store/slab"
)

// keptRetracted is how many forgotten rules stay in reports: the slowest.
const keptRetracted = 32

// RuleID names a rule, nogood or declaration. The caller picks ids, small and dense.
type RuleID uint32

// NoRule is the id of no rule.
const NoRule RuleID = 0

// Kind tells what sort of form a [Rule] stands for.
type Kind uint8

// The kinds.
const (
	KindRule Kind = iota
	KindNogood
	KindDeclaration
)

// String returns "rule", "nogood" or "declaration".
func (k Kind) String() string { return [...]string{"rule", "nogood", "declaration"}[k] }

// Rule is the account of one rule, nogood or declaration.
type Rule struct {
	// The profiler fills in these.
	ID        RuleID
	Nanos     int64   // self-time; the sum of ByCentre
	ByCentre  Nanos   // includes ByLiteral
	ByLiteral []Nanos // by the index of the driving literal, up to the last that drove a span
	Retracted bool    // it was forgotten, and its ID may now name another rule
	Context   string  // that a [Branch] merged it under, if any; it then has no ID

	// Options.Describe fills in these.
	Name      string
	Source    string
	Line      int
	Kind      Kind
	Text      string    // the form, as printed
	Literals  []string  // the body literals, by the index that spans give
	Tried     int64     // candidate matches examined
	Fired     int64     // complete matches
	New       int64     // beliefs, or nogoods, that those added
	JoinOrder []string  // the body, in the order that it is joined
	Unjoined  [2]string // two variables that the body never joins, if any
}

// Relation is the size and use of one stored relation.
type Relation struct {
	Name   string
	Rows   int64
	Probes int64 // index lookups
	Bytes  int64
}

// Forget frees an id for another rule. Call it while [Options.Describe] can
// still describe the old one: the slowest forgotten rules stay in reports, and so
// does one that was running when its transaction was stopped and rolled back.
func (p *Profiler) Forget(id RuleID) {
	if p != nil && p.branch != nil {
		p.forgetInBranch(id)
		return
	}
	r := p.known(id)
	if r == nil {
		return
	}
	p.rules[id] = nil
	listed := p.retracted.admits(r.Nanos)
	open := slices.ContainsFunc(p.stack, func(s Span) bool { return s.Rule == r })
	if listed || open || r == p.interrupted || p.trace.size > 0 {
		p.describe(r)
	}
	r.Retracted = true
	if listed {
		p.retracted.add(r.Nanos, r)
	}
}

func (p *Profiler) describe(r *Rule) {
	if p.options.Describe != nil && !r.Retracted {
		p.options.Describe(r)
	}
}

func (p *Profiler) known(id RuleID) *Rule {
	if p != nil && int(id) < len(p.rules) {
		return p.rules[id]
	}
	return nil
}

// account returns the rule that a span is charged to, with room for its literal.
// It returns nil for NoRule.
func (p *Profiler) account(id RuleID, literal int) *Rule {
	if id == NoRule {
		return nil
	}
	if r := p.known(id); r != nil && literal < len(r.ByLiteral) {
		return r
	}
	p.rules = slab.Extended(p.rules, int(id)+1)
	if p.rules[id] == nil {
		p.rules[id] = p.branch.open(id)
	}
	r := p.rules[id]
	r.ByLiteral = slab.Extended(r.ByLiteral, literal+1)
	return r
}

// clone returns a copy that shares no memory with r.
func (r *Rule) clone() *Rule {
	c := *r
	c.ByLiteral = slices.Clone(r.ByLiteral)
	c.Literals = slices.Clone(r.Literals)
	c.JoinOrder = slices.Clone(r.JoinOrder)
	return &c
}
