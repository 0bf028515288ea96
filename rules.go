package tms

import (
	"context"
	"errors"
	"sync"

	"github.com/tms/tms/internal/lang/conform"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/profile"
	"github.com/tms/tms/settle"
)

// Rules are premises that have been read and checked once, with the options of the
// engines that are to start from them. They never change, and goroutines may share them.
type Rules struct {
	config   *config
	parts    []part
	warnings []Warning
	schemas  *conform.Snapshot
	idle     sync.Pool // of *base that hold just the rules, for With
}

// Compile reads inputs as one transaction of rules, nogoods, declarations and facts.
// It settles them once, so it makes every refusal that [Engine.Load] would.
func Compile(ctx context.Context, o Options, inputs ...Input) (*Rules, error) {
	c, err := newConfig(o)
	if err != nil {
		return nil, err
	}
	r := &Rules{config: c}
	var found faults
	var in intake
	in.start(nil, inputs)
	if err := c.newStream(ctx, inputs, &in, false).drain(compiler{r}, &found); err != nil {
		return nil, err
	}
	if err := found.err(); err != nil {
		return nil, err
	}
	k := c.newEngine().base
	out, err := k.transact(ctx, plan{begun: r.tell, audited: in.take()}, nil)
	if err != nil {
		return nil, err
	}
	r.warnings, r.schemas = append(r.warnings, out.Warnings...), k.schemas.Load()
	return r, nil
}

// Warnings returns those of the inputs, and of settling them.
func (r *Rules) Warnings() []Warning { return append([]Warning(nil), r.warnings...) }

// New returns an engine whose first transaction is the rules and then the edits.
func (r *Rules) New(ctx context.Context, edits ...Edit) (*Engine, error) {
	e := r.config.newEngine()
	e.base.schemas.Store(r.schemas)
	if _, err := e.base.transact(ctx, plan{begun: r.tell}, edits); err != nil {
		return nil, err
	}
	return e, nil
}

// ErrViewExpired says that a view was used after the call of [Rules.With] that lent it had returned.
var ErrViewExpired = errors.New("the view was lent by Rules.With, which has returned")

// With calls f with a view of an engine that holds the rules and the edits, and nothing
// else, and returns its error. It is [Rules.New] for one request, at a fraction of the
// cost: the engine has the rules compiled already, and is rolled back and kept for the next
// call. Any number of goroutines may call With at once. The view expires when f returns.
func (r *Rules) With(ctx context.Context, f func(View) error, edits ...Edit) error {
	k, ok := r.idle.Get().(*base)
	if !ok {
		e, err := r.New(ctx)
		if err != nil {
			return err
		}
		k = e.base
	}
	_, err := k.transact(ctx, plan{discard: true, settled: func(t *txn, _ *Outcome) error {
		v := t.view()
		v.lent = true
		defer v.pin.Release() // a goroutine that f has left running may be in the middle of a question
		return f(v)
	}}, edits)
	r.idle.Put(k)
	return err
}

// NewQuery is [View.NewQuery] for the engines that the rules make.
func (r *Rules) NewQuery(body string, params ...string) (*Query, error) {
	return r.config.newQuery(body, params)
}

func (r *Rules) tell(t *txn) error { return t.applyParts(r.parts) }

// compiler is the sink that keeps a stream.
type compiler struct{ *Rules }

func (compiler) stage(profile.Stage) {}

func (compiler) boundary() error { return nil }

func (c compiler) ended(_ InputSummary, notes []Warning) { c.warnings = append(c.warnings, notes...) }

func (c compiler) take(source string, run settle.Run) error {
	forms := run.Forms()
	p := part{source, make([]rule.Form, len(forms))}
	for i, f := range forms {
		p.forms[i] = kept(f)
	}
	c.parts = append(c.parts, p)
	return nil
}
