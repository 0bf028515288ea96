package input

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/tms/tms/internal/edn"
)

// A Scope is the span within which equal #db/id temporary ids are one entity. The
// sources that share it are read one after another. The zero Scope is ready to use.
type Scope struct {
	names map[string]string // by the text of the id
}

// forms reads EDN. Lists go through as they are, and the rest is expanded.
type forms struct {
	expander
	reader  *edn.Reader
	limits  edn.Limits
	pending []edn.Value

	scope      *Scope
	digest     []byte // of the file from its first temporary id on; nil until one is met
	unnumbered int    // temporary ids met that have no number
}

// A file with temporary ids is held in memory, up to so many times the limit on a value.
const heldValues = 64

func newForms(in edn.Window, opts *Options, summary *Summary) *forms {
	f := &forms{expander: expander{summary: summary}, reader: edn.NewWindowReader(in, opts.Limits), limits: opts.Limits, scope: opts.Scope}
	f.reader.StreamVectors = true
	if f.scope == nil {
		f.scope = new(Scope)
	}
	return f
}

func (f *forms) report(*Summary) {}

func (f *forms) fill(b *edn.Batch) error {
	if err := f.reader.Fill(b); err != nil {
		return err
	}
	plain := 0
	for plain < len(b.Forms) && b.Forms[plain].Kind == edn.List && !hasTempID(b.Forms[plain].Items) {
		plain++
	}
	f.pending = append(f.pending[:0], b.Forms[plain:]...)
	b.Forms = b.Forms[:plain]
	for i := range f.pending {
		if form := f.pending[i : i+1]; hasTempID(form) {
			if err := f.takeDigest(f.pending[i:]); err != nil {
				return err
			}
			f.nameTempIDs(form)
		}
		if err := f.record(b, &f.pending[i]); err != nil {
			return err
		}
	}
	return nil
}

func isTempID(v *edn.Value) bool { return v.Kind == edn.Tagged && v.Text == "db/id" }

func hasTempID(items []edn.Value) bool {
	for i := range items {
		if v := &items[i]; len(v.Items) > 0 && (isTempID(v) || hasTempID(v.Items)) {
			return true
		}
	}
	return false
}

// takeDigest hashes the forms in hand and all that follow them, once. A name that
// depends on everything its file says about the entity is the same when the file is
// loaded again, and differs from the name that any other content gives that id.
func (f *forms) takeDigest(inHand []edn.Value) error {
	if f.digest != nil {
		return nil
	}
	most := min(f.limits.ValueBytes, math.MaxInt/heldValues) * heldValues
	ahead, err := f.reader.Lookahead(most)
	if errors.Is(err, edn.ErrTooFarAhead) {
		e := edn.Errorf(inHand[0].Pos, "a file with #db/id is held in memory, and this one passes %d bytes; "+
			"split it into files of one load, or raise the limit on the size of a value", most)
		e.Limit, e.Passed = true, edn.ValueBytesBound
		return e
	} else if err != nil {
		return err
	}
	sum := sha256.New()
	var b edn.Batch
	for more := true; more; inHand = b.Forms {
		for i := range inHand {
			f.content = append(edn.Append(f.content[:0], &inHand[i]), '\n')
			sum.Write(f.content)
		}
		more = ahead.Fill(&b) == nil // f.reader reports a fault when it gets there
	}
	f.digest = sum.Sum(nil)
	return nil
}

func (f *forms) nameTempIDs(items []edn.Value) {
	for i := range items {
		if v := &items[i]; isTempID(v) {
			v.Set(edn.Symbol, v.Pos, f.nameTempID(&v.Items[0]))
		} else {
			f.nameTempIDs(v.Items)
		}
	}
}

func (f *forms) nameTempID(id *edn.Value) string {
	if id.Kind == edn.Vector && len(id.Items) == 1 && id.Items[0].Kind == edn.Keyword {
		f.unnumbered++ // #db/id[:db.part/user] is a new entity each time
		return entityName(fmt.Append(slices.Clip(f.digest), "#", f.unnumbered))
	}
	text := string(edn.AppendValue(nil, id))
	name, ok := f.scope.names[text]
	if !ok {
		if f.scope.names == nil {
			f.scope.names = map[string]string{}
		}
		name = entityName(append(slices.Clip(f.digest), text...))
		f.scope.names[text] = name
	}
	return name
}
