package load

import (
	"cmp"
	"context"
	"hash/maphash"
	"slices"
	"strings"

	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/durable"
	"github.com/tms/tms/internal/fault"
	"github.com/tms/tms/internal/input/entity"
	"github.com/tms/tms/internal/kb"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/premise"
)

// attributeFacts are the [entity.Premises] of the engine that a load goes into. They are for the
// goroutine that fills the stream.
type attributeFacts struct {
	*loader
	stream     *stream
	opened     bool
	attributes []string
	err        error // why an answer was left empty

	live  bool                     // the forms come straight to the engine
	bound map[string]bool          // otherwise, the labels of the sources that can be loaded again
	marks map[premise.Digest]uint8 // and the greatest strength among the marks of those that this load replaces

	standIn func(context.Context) (*kb.Base, error) // unless nil, gives the engine to read in place of the loader's
	reads   []factRead                              // of the first maxReads, for a write to a database
}

// A factRead is a question that was asked of the premises, and a hash of the answer.
type factRead struct {
	attributes      []string
	subject, object *edn.Value
	answer          uint64
}

// maxReads bounds the memory of the questions that are asked again before a write commits.
const maxReads = 1 << 14

// errOvertaken refuses a write whose entities were read in the light of premises that have changed since.
var errOvertaken = fault.Refusef("another writer changed the entities of this transaction while it was being read; send it again")

// streamInto returns a stream whose entities are read in the light of the loader's engine.
func (l *loader) streamInto(inputs []Input, retract, live bool) *stream {
	s := newStream(l.ctx, l.Config, inputs, &l.intake, retract)
	if l.intake.facts == nil {
		l.intake.facts = &attributeFacts{loader: l, live: live}
		l.intake.scope.Premises = l.intake.facts
	}
	l.intake.facts.stream = s
	return s
}

func (a *attributeFacts) Live() bool { return a.live }

// readSources fills in bound and marks, and brings the engine up to date.
func (a *attributeFacts) readSources(ctx context.Context) error {
	a.bound, a.marks = map[string]bool{}, map[premise.Digest]uint8{}
	marks, err := durable.AskKeeper(ctx, a.view(), a.Store, func(ctx context.Context, k premise.Keeper) ([]premise.Mark, error) {
		d, err := k.Directory(ctx)
		if err != nil {
			return nil, err
		}
		for _, o := range d.All() {
			a.bound[o.Label] = a.bound[o.Label] || o.State == premise.Loaded
		}
		return k.Marks(ctx, a.intake.last.origins)
	})
	for _, m := range marks {
		a.marks[m.Digest] = max(a.marks[m.Digest], m.Strength)
	}
	if err != nil {
		return err
	}
	return a.Store.Sync(ctx)
}

// read calls f with the premises, once the engine has been given every earlier chunk.
func (a *attributeFacts) read(f func(*belief.Premises)) {
	if a.err != nil {
		return
	}
	if a.err = a.stream.awaitSink(); a.err != nil {
		return
	}
	if a.txn != nil {
		f(&a.txn.Engine.Beliefs.Premises)
		return
	}
	r, err := a.view().Borrow(a.stream.ctx)
	if a.err = err; err == nil {
		defer r.Release()
		f(&r.Beliefs.Premises)
	}
}

func (a *attributeFacts) Attributes() []string {
	if a.standIn != nil {
		k, err := a.standIn(a.stream.ctx)
		if a.loader, a.err, a.standIn = (&loader{Target: Target{Base: k}}), err, nil; err != nil {
			return nil
		}
	}
	a.opened = true
	if !a.live {
		a.err = a.readSources(a.stream.ctx)
	}
	a.read(func(told *belief.Premises) { a.attributes = told.Attributes() })
	return a.attributes
}

func (a *attributeFacts) Gone(attribute string, e, v *edn.Value) (gone, withheld bool) {
	if len(a.marks) == 0 {
		return false, false
	}
	return a.gone(datomText(attribute, e, v))
}

// gone is for a premise whose text is its identity.
func (a *attributeFacts) gone(text string) (gone, withheld bool) {
	key, _ := premise.FactKey([]byte(text))
	strength, gone := a.marks[premise.DigestOf(key)]
	return gone, strength > 0
}

func (a *attributeFacts) Match(attribute string, subject, object *edn.Value) (facts []entity.Fact) {
	attributes := a.attributes
	if attribute != "" {
		attributes = []string{strings.Clone(attribute)}
	}
	var answer uint64
	a.read(func(told *belief.Premises) {
		for d := range told.Datoms(attributes, subject, object) {
			if a.Store != nil {
				answer += hashDatom(&d)
			}
			input, stale := a.intake.last.inputs[d.Source]
			facts = append(facts, entity.Fact{Entity: d.Entity, Value: d.Value, Source: cmp.Or(input, d.Source), Pending: !d.Settled, Stale: stale, Bound: a.bound[d.Source]})
		}
	})
	if a.err == nil && a.Store != nil && len(a.reads) < maxReads {
		a.reads = append(a.reads, factRead{attributes, cloned(subject), cloned(object), answer})
	}
	return facts
}

func cloned(v *edn.Value) *edn.Value {
	if v == nil {
		return nil
	}
	return new(v.Clone())
}

var datomSeed = maphash.MakeSeed()

func hashDatom(d *belief.Datom) uint64 {
	return maphash.Bytes(datomSeed, edn.AppendValue(append(edn.AppendValue(nil, &d.Entity), ' '), &d.Value))
}

// validate fails if the engine of a transaction would give other answers than those that were read.
func (a *attributeFacts) validate(t *kb.Txn) error {
	if !slices.Equal(t.Engine.Beliefs.Premises.Attributes(), a.attributes) {
		return errOvertaken
	}
	for _, r := range a.reads {
		var answer uint64
		for d := range t.Engine.Beliefs.Premises.Datoms(r.attributes, r.subject, r.object) {
			answer += hashDatom(&d)
		}
		if answer != r.answer {
			return errOvertaken
		}
	}
	return nil
}
