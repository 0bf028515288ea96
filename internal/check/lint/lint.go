// Package lint finds likely mistakes in a knowledge base. It reads the premises and what
// is believed now, and no counter or left-over relation, so history makes no difference.
// It takes one pass over the rules and the rows, and one join of each rule, up to its first match,
// with one more for each defeated sentence that a monotonic rule might conclude.
package lint

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/settle"
)

// Kind names a lint.
type Kind string

// The lints.
const (
	Singleton      Kind = "singleton"
	Undefined      Kind = "undefined"
	Arity          Kind = "arity"
	CrossProduct   Kind = "cross-product"
	NeverFires     Kind = "never-fires"
	UnusedPriority Kind = "unused-priority"

	DefeatedConclusion Kind = "defeated-conclusion"
)

// Place is where a finding is. Column is 0 for a fact.
type Place struct {
	Source       string
	Line, Column int
}

func (p Place) compare(q Place) int {
	return cmp.Or(strings.Compare(p.Source, q.Source), cmp.Compare(p.Line, q.Line), cmp.Compare(p.Column, q.Column))
}

// at returns the place of a part of the form at p.
func (p Place) at(part *edn.Value) Place {
	if part.Pos.Line == 0 {
		return p
	}
	return Place{p.Source, int(part.Pos.Line), int(part.Pos.Column)}
}

// Finding is one likely mistake.
type Finding struct {
	Kind            Kind
	Place           Place
	Subject         string // the rule's name, or the predicate
	Message, Advice string
}

// written is a rule or a nogood.
type written struct {
	*chain.Premise
	name  string // for [Finding.Subject]
	title string // for a message
	place Place
}

type linter struct {
	e *settle.Engine
	p *chain.Program
	r *join.Runner

	written []written // by place
	vocabulary
	found []Finding
}

// Run returns the findings, by place. They are incomplete if r, a reader, has been stopped.
func Run(e *settle.Engine, r *join.Runner) []Finding {
	l := &linter{e: e, p: e.Program, r: r}
	for pr := range l.p.Premises() {
		if pr.Form == nil || pr.IsSchema() {
			continue
		}
		label := e.Label(pr)
		w := written{pr, label.Name, label.Name, l.placeOf(pr)}
		if !label.Named && pr.IsNogood() {
			w.title = "this nogood"
		} else if !label.Named {
			w.title = "this rule"
		}
		l.written = append(l.written, w)
	}
	slices.SortFunc(l.written, func(a, b written) int {
		return cmp.Or(a.place.compare(b.place), strings.Compare(a.Form.Key, b.Form.Key))
	})
	l.survey()
	for i := 0; i < len(l.written) && r.Spend(256); i++ {
		l.singletons(l.written[i])
		l.crossProduct(l.written[i])
	}
	l.arities()
	l.undefined()
	l.undeclared()
	l.neverFires()
	l.unusedPriorities()
	l.defeatedConclusions()
	slices.SortFunc(l.found, func(a, b Finding) int {
		return cmp.Or(a.Place.compare(b.Place), cmp.Compare(a.Kind, b.Kind), strings.Compare(a.Message, b.Message))
	})
	return l.found
}

func (l *linter) placeOf(pr *chain.Premise) Place {
	return Place{l.e.SourceName(pr.Source), int(pr.Line), int(pr.Column)}
}

func (l *linter) add(kind Kind, place Place, subject, message, advice string) {
	l.found = append(l.found, Finding{kind, place, subject, message, advice})
}
