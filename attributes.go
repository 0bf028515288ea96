package tms

import (
	"context"

	"github.com/tms/tms/internal/edn"
	"github.com/tms/tms/internal/entity"
	"github.com/tms/tms/settle"
)

// attributeFacts are the [entity.Premises] of the engine that a load goes into. They are for the
// goroutine that fills the stream.
type attributeFacts struct {
	*loader
	stream     *stream
	attributes []string
	err        error // why an answer was left empty

	// replaced is nil unless the forms go to a database before they come to the engine. It returns
	// whether each source that can be replaced is by this load, and brings the engine up to date.
	replaced func(context.Context) (map[string]bool, error)
	sources  map[string]bool
}

// streamInto returns a stream whose entities are read in the light of the loader's engine.
func (l *loader) streamInto(ctx context.Context, inputs []Input, retract bool, replaced func(context.Context) (map[string]bool, error)) *stream {
	s := l.newStream(ctx, inputs, &l.intake, retract)
	if l.intake.facts == nil {
		l.intake.facts = &attributeFacts{loader: l, replaced: replaced}
		l.intake.scope.Premises = l.intake.facts
	}
	l.intake.facts.stream = s
	return s
}

func (a *attributeFacts) Live() bool { return a.replaced == nil }

// read calls f with the engine, once that has been given every earlier chunk.
func (a *attributeFacts) read(f func(*settle.Engine)) {
	if a.err != nil {
		return
	}
	if a.err = a.stream.awaitSink(); a.err != nil {
		return
	}
	if a.txn != nil {
		f(a.engine)
		return
	}
	r, err := View{base: a.base}.borrow(a.stream.ctx)
	if a.err = err; err == nil {
		defer r.release()
		f(r.engine)
	}
}

func (a *attributeFacts) Attributes() []string {
	if !a.Live() {
		a.sources, a.err = a.replaced(a.stream.ctx)
	}
	a.read(func(e *settle.Engine) { a.attributes = e.Attributes() })
	return a.attributes
}

func (*attributeFacts) Gone(string, *edn.Value, *edn.Value) (gone, withheld bool) {
	return false, false
}

func (a *attributeFacts) Match(attribute string, subject, object *edn.Value) (facts []entity.Fact) {
	attributes := a.attributes
	if attribute != "" {
		attributes = []string{attribute}
	}
	a.read(func(e *settle.Engine) {
		for d := range e.Datoms(attributes, subject, object) {
			stale, bound := a.sources[d.Source]
			facts = append(facts, entity.Fact{Entity: d.Entity, Value: d.Value, Source: d.Source, Pending: !d.Settled, Stale: stale, Bound: bound})
		}
	})
	return facts
}
