// Package lint finds likely mistakes in a knowledge base. It reads the premises and what
// is believed now, and no counter or left-over relation, so history makes no difference.
// It takes one pass over the rules and the rows, and one join of each rule, up to its first match,
// with one more for each defeated sentence that a monotonic rule might conclude. Any reader may call it.
package lint

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/lang/edn"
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

	UncalledFunction   Kind = "uncalled-function"
	DefeatedConclusion Kind = "defeated-conclusion"
)

// Finding is one likely mistake.
type Finding struct {
	Kind            Kind
	Place           belief.Place
	Subject         string // the rule's name, or the predicate
	Message, Advice string
}

// written is a rule or a nogood.
type written struct {
	*belief.Premise
	name  string // for [Finding.Subject]
	title string // for a message
	place belief.Place
}

// at returns the place of a part of the form.
func (w written) at(part *edn.Value) belief.Place {
	if part.Pos.Line == 0 {
		return w.place
	}
	return belief.Place{Source: w.place.Source, Line: int(part.Pos.Line), Column: int(part.Pos.Column)}
}

type linter struct {
	*belief.View

	written []written // by place
	vocabulary
	found []Finding
}

// Run returns the findings, by place. They are incomplete if the view has been stopped.
func Run(v *belief.View) []Finding {
	l := &linter{View: v}
	for pr := range l.Premises.Rules() {
		if !pr.HasBody() {
			continue
		}
		label := v.Premises.Label(pr)
		w := written{pr, label.Name, label.Name, label.Place}
		if !label.Named && pr.IsNogood() {
			w.title = "this nogood"
		} else if !label.Named {
			w.title = "this rule"
		}
		l.written = append(l.written, w)
	}
	slices.SortFunc(l.written, func(a, b written) int {
		return cmp.Or(a.place.Compare(b.place), strings.Compare(a.Form.Key, b.Form.Key))
	})
	l.survey()
	for i := 0; i < len(l.written) && v.Spend(256); i++ {
		l.singletons(l.written[i])
		l.crossProduct(l.written[i])
		l.uncalledFunctions(l.written[i])
	}
	l.arities()
	l.undefined()
	l.undeclared()
	l.neverFires()
	l.unusedPriorities()
	l.defeatedConclusions()
	slices.SortFunc(l.found, func(a, b Finding) int {
		return cmp.Or(a.Place.Compare(b.Place), cmp.Compare(a.Kind, b.Kind), strings.Compare(a.Message, b.Message))
	})
	return l.found
}

func (l *linter) add(kind Kind, place belief.Place, subject, message, advice string) {
	l.found = append(l.found, Finding{kind, place, subject, message, advice})
}
