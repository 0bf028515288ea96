package ledger

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/premise"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/jtms"
)

// Each of the engine's sources is an origin, whose label is the source's name.
func originOf(source relation.SourceID) premise.OriginID { return premise.OriginID(source) + 1 }
func sourceOf(origin premise.OriginID) relation.SourceID { return relation.SourceID(origin - 1) }

// Directory returns the origins that have had a part in a transaction.
func (l *Ledger) Directory(context.Context) (*premise.Directory, error) {
	var origins []premise.Origin
	add := func(source relation.SourceID, latest int64) {
		o, loaded := l.loads.now.Get(source)
		if name := l.engine.SourceName(source); !loaded {
			o = premise.Origin{ID: originOf(source), Source: name, Label: name}
		}
		o.Latest = latest
		origins = append(origins, o)
	}
	for _, source := range slices.Concat(l.pending, l.touched) {
		add(source, 0)
	}
	for _, source := range slices.Sorted(l.latest.Keys()) {
		if latest := l.latest.At(source); latest > 0 {
			add(source, latest)
		}
	}
	return premise.NewDirectory(origins...), nil
}

// Marks returns the marks of some origins.
func (l *Ledger) Marks(_ context.Context, origins []premise.OriginID) ([]premise.Mark, error) {
	wanted := make(map[premise.OriginID]bool, len(origins))
	for _, id := range origins {
		wanted[id] = true
	}
	return slices.Collect(seq.Filter(l.marks.now.Keys(), func(m premise.Mark) bool { return wanted[m.Origin] })), nil
}

// Tellings visits the tellings of each premise as of the last settle, in no order. Readers may call it at once.
func (l *Ledger) Tellings(ctx context.Context, visit func([]premise.Telling) error) error {
	var tellings []premise.Telling
	var text []byte
	each := func(key, form []byte, first belief.Told, others []belief.Told) error {
		tellings = tellings[:0]
		for _, t := range append([]belief.Told{first}, others...) {
			if t.Form.Rule != nil && premise.KeyOf(&t.Form) != "" {
				form = premise.AppendForm(nil, &t.Form)
			}
			tellings = append(tellings, premise.Telling{
				Key: key, Form: form, Origin: originOf(t.Source), Line: t.Form.Pos.Line, Column: t.Form.Pos.Column, Strength: uint8(t.Form.Strength),
			})
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		return visit(tellings)
	}
	for told := range l.engine.Beliefs.Premises.All() {
		if told.Form.Rule == nil { // the facts of the root come last, and are quicker to print from their rows
			break
		}
		key, form := []byte(premise.KeyOf(&told.Form)), []byte(nil)
		if len(key) == 0 {
			key, form = premise.FactKey([]byte(told.Form.Rule.Key))
		}
		if err := each(key, form, told, l.Others(jtms.None, told.Form.Rule)); err != nil {
			return err
		}
	}
	for rel, row := range l.toldRows {
		n := rel.Node(row)
		text = l.engine.Beliefs.AppendText(text[:0], n)
		key, form := premise.FactKey(text)
		if err := each(key, form, belief.ToldAt(rel.Told(row)), l.Others(n, nil)); err != nil {
			return err
		}
	}
	return nil
}

func (l *Ledger) toldRows(yield func(*chain.Relation, relation.Row) bool) {
	for rel := range l.engine.Beliefs.Relations() {
		for row := range rel.Premises() {
			if !yield(rel, row) {
				return
			}
		}
	}
}

// Update works out a transaction before any edit of it is applied, at the cost of a pass over
// the premises. The caller is then to take the engine through the result's effect.
func (l *Ledger) Update(ctx context.Context, c *premise.Change, number int64) (premise.Result, error) {
	var full error
	d, _ := l.Directory(ctx)
	u := premise.NewUpdate(d, func(label string) premise.OriginID {
		source, err := l.engine.Source(label)
		full = cmp.Or(err, full)
		return originOf(source)
	})
	if err := u.Add(c, number); err != nil || full != nil {
		return premise.Result{}, cmp.Or(err, full)
	}
	marks, _ := l.Marks(ctx, u.Replaced())
	u.Begin(ctx, marks, func(int, *premise.Step) {})
	var concerned []premise.Telling
	err := l.Tellings(ctx, func(told []premise.Telling) error {
		if u.Concerns(told) {
			concerned = append(concerned, premise.Clone(told)...)
		}
		return nil
	})
	if err != nil {
		return premise.Result{}, err
	}
	slices.SortStableFunc(concerned, func(a, b premise.Telling) int { return bytes.Compare(a.Key, b.Key) })
	u.Merge(concerned, nil, func(*premise.Telling) {})
	l.Role = Restoring
	r, err := u.Finish()
	if err == nil {
		l.keep(ctx, &r)
	}
	return r, err
}

// keep stores what an update has changed of the sources.
func (l *Ledger) keep(ctx context.Context, r *premise.Result) {
	for _, o := range r.Edited {
		l.touched = append(l.touched, sourceOf(o.ID))
		if o.State == premise.Adding {
			l.loads.set(sourceOf(o.ID), premise.Origin{})
		} else {
			l.loads.set(sourceOf(o.ID), o)
		}
	}
	for id := range r.Touched {
		l.touched = append(l.touched, sourceOf(id))
	}
	stale, _ := l.Marks(ctx, r.Unmarked)
	for _, m := range stale {
		l.marks.set(m, false)
	}
	for _, m := range r.Marked {
		l.marks.set(m, true)
	}
}

// Enter makes a file, which the directory does not know, a source of its name that is loaded as a
// whole. Its forms may then be applied as they are, in the role Loading. It may be entered again.
func (l *Ledger) Enter(name string, file premise.File) error {
	source, err := l.engine.Source(name)
	if err == nil {
		l.loads.set(source, premise.Origin{ID: originOf(source), Source: name, Label: name, File: file, State: premise.Loaded})
		l.Touch(source)
	}
	return err
}

// Adopt takes the origins and marks of a keeper whose premises the engine has been told.
func (l *Ledger) Adopt(d *premise.Directory, marks []premise.Mark) error {
	ids := map[premise.OriginID]premise.OriginID{}
	for _, o := range d.All() {
		if o.State == premise.Retired {
			continue
		}
		source, err := l.engine.Source(o.Label)
		if err != nil {
			return err
		}
		ids[o.ID], o.ID = originOf(source), originOf(source)
		l.latest.Set(source, o.Latest)
		if o.State == premise.Loaded {
			l.loads.set(source, o)
		}
	}
	for _, m := range marks {
		m.Origin = ids[m.Origin]
		l.marks.set(m, true)
	}
	return nil
}

// Expand gives apply the retractions of the told facts that match a pattern, a few at a time, and
// reports whether there were any. It costs a pass over the facts of the pattern's predicate.
func (l *Ledger) Expand(source relation.SourceID, pattern *rule.Form, apply func([]rule.Form) error) (matched bool, _ error) {
	if l.Role == Loading {
		l.mark(source, pattern, jtms.Out)
	}
	l.expanding = true
	defer func() { l.expanding = false }()
	if pattern.Statement() != nil {
		return l.expandIn(pattern, apply)
	}
	for some := range slices.Chunk(l.engine.Beliefs.Premises.Matching(pattern.Denied, pattern.Atom), 512) {
		forms := make([]rule.Form, len(some))
		for i, n := range some {
			forms[i] = l.engine.Beliefs.Premises.Fact(n).Form
			forms[i].Retract, forms[i].Pos = true, pattern.Pos
		}
		if err := apply(forms); err != nil {
			return false, err
		}
		matched = true
	}
	return matched, nil
}

// expandIn is [Ledger.Expand] for a pattern of what a context tells or hides.
func (l *Ledger) expandIn(pattern *rule.Form, apply func([]rule.Form) error) (matched bool, _ error) {
	said := pattern.Statement()
	p, err := premise.NewPattern([]byte(said.Object))
	if err != nil {
		return false, err
	}
	var forms []rule.Form
	for told := range l.engine.Beliefs.Premises.Contexts.Facts(said.Context, said.Verb, p.Prefix) {
		if f := told.Form(); p.Matches(f.Statement().Form.Atom) {
			f.Retract, f.Pos = true, pattern.Pos
			forms = append(forms, f)
		}
	}
	return len(forms) > 0, apply(forms)
}
