package kb

// A context is settled when it is first asked about, as one transaction in a layer over the root. The state
// that results is kept with that root, and holds nothing still: whoever reads it has entered the root first.
// When the root changes it lets go of all its contexts, by one store. A base bounds the memory of those of all
// its roots together, and drops the ones that have gone unused for the most settles of others.

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"weak"

	"github.com/tms/tms/internal/contexts"
	"github.com/tms/tms/internal/fault"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/premise/ledger"
	"github.com/tms/tms/internal/rwlock"
	"github.com/tms/tms/internal/tuning"
	"github.com/tms/tms/settle"
)

// ErrNoSuchContext is the cause of the refusal of a context that no premise names.
var ErrNoSuchContext = errors.New("no premise names that context")

// In returns the view of a context, or with no name, of the root.
func (v View) In(context string) View {
	if v.Lens = nil; context != "" || v.pin != nil {
		v.Lens = &contextLens{context, &v.settled}
	}
	return v
}

type contextLens struct {
	name  string
	cache *contextCache
}

func (l *contextLens) Cached(root *State) *State {
	if l.name == "" {
		return root
	} else if f := root.contexts.Load(); f != nil {
		if c, ok := f.members.Load(l.name); ok {
			return c.(*settledContext).use(l.cache)
		}
	}
	return nil
}

// Derive has those who ask at once take turns. If the first is cancelled, the next settles the context itself.
func (l *contextLens) Derive(ctx context.Context, root *State, v View) (*State, error) {
	set := root.Engine.Beliefs.Premises.Contexts.Set
	if !set.Has(l.name) {
		return nil, noSuchContext(set, l.name)
	}
	f := l.cache.familyOf(root)
	member, _ := f.members.LoadOrStore(l.name, &settledContext{turn: rwlock.NewTurn()})
	c := member.(*settledContext)
	if c.turn.Take(ctx) != nil {
		return nil, fault.Cancelled(ctx)
	}
	defer c.turn.End()
	if s := c.use(l.cache); s != nil {
		return s, nil
	}
	s, err := settleContext(ctx, v, l.name, set.Difference(l.name))
	if err == nil {
		l.cache.add(c, s, v.contextBudget())
	}
	return s, err
}

func noSuchContext(set *contexts.Set, name string) error {
	message := "there is no context " + edn.Excerpt(name)
	if near, ok := rule.Nearest(name, slices.Values(slices.AppendSeq([]string{rule.Root}, set.Names()))); ok {
		message += "; did you mean " + near + "?"
	} else {
		message += "; a context exists while some set/in or set/sees names it"
	}
	return fault.List{{Message: message, Err: ErrNoSuchContext}}.Err()
}

func settleContext(ctx context.Context, root View, name string, edits []*contexts.Premise) (*State, error) {
	l, err := root.Layer(ctx)
	if err != nil {
		return nil, err
	}
	defer l.Release()
	if _, err = root.Transact(ctx, Plan{In: l, Stored: true}, func(t *Txn) error { return t.become(name, edits) }); err != nil {
		return nil, inContext(name, err)
	}
	return l.Keep(), nil
}

// become applies some of the edits that turn the root's premises into a context's, each with its own source and line.
func (t *Txn) become(context string, edits []*contexts.Premise) error {
	const together = 512
	told := &t.Engine.Beliefs.Premises
	told.Contexts.Enter(context)
	t.Ledger.Role = ledger.Restoring
	var forms []rule.Form
	var layouts []settle.LaidOut
	for i, p := range edits {
		f := p.Object()
		if f.Retract = p.Verb() == rule.Hides; !f.Retract {
			if forms = append(forms, f); p.Layout != nil {
				layouts = append(layouts, settle.LaidOut{Index: len(forms) - 1, Layout: *p.Layout})
			}
		} else if _, inRoot := told.Find(&f); inRoot {
			forms = append(forms, f)
		}
		if i+1 < len(edits) && edits[i+1].Source == p.Source && len(forms) < together {
			continue
		}
		if err := t.Apply(p.SourceName, forms); err != nil {
			return err
		}
		for _, l := range layouts {
			t.Engine.LayOut(p.Source, &forms[l.Index], l.Layout)
		}
		forms, layouts = forms[:0], layouts[:0]
	}
	return nil
}

// A family is the contexts of one root, as that is now.
type family struct {
	members sync.Map // of *settledContext, by name
	dropped atomic.Bool
}

// A settledContext has no state until it has settled, and again once it has been dropped.
type settledContext struct {
	turn  rwlock.Turn // to settle it
	state atomic.Pointer[State]
	used  atomic.Int64 // the cache's clock
	bytes int64        // under the cache's lock
}

func (c *settledContext) use(cache *contextCache) *State {
	if now := cache.clock.Load(); c.used.Load() != now { // so that readers seldom write
		c.used.Store(now)
	}
	return c.state.Load()
}

// changed notes that the data of s may change, or has. Nobody may be reading it.
func (s *State) changed() {
	if s.generation++; s.contexts.Load() != nil {
		s.contexts.Swap(nil).dropped.Store(true)
	}
}

// A contextCache bounds the memory of the settled contexts of a base.
type contextCache struct {
	clock atomic.Int64 // counts settles

	mu       sync.Mutex
	families []weak.Pointer[family] // so that they go with their roots
	bytes    int64                  // no less than they take
	due      int                    // how many families there may be before the next survey
}

// familyOf is for a root that is being kept still.
func (cache *contextCache) familyOf(root *State) *family {
	cache.mu.Lock()
	defer cache.mu.Unlock()
	f := root.contexts.Load()
	if f == nil {
		if len(cache.families) > cache.due {
			cache.survey()
		}
		f = new(family)
		root.contexts.Store(f)
		cache.families = append(cache.families, weak.Make(f))
	}
	return f
}

// survey returns the contexts that are in memory, and brings the totals up to date.
func (cache *contextCache) survey() (all []*settledContext) {
	cache.bytes = 0
	cache.families = slices.DeleteFunc(cache.families, func(w weak.Pointer[family]) bool {
		f := w.Value()
		if f == nil || f.dropped.Load() {
			return true
		}
		for _, member := range f.members.Range {
			if c := member.(*settledContext); c.state.Load() != nil {
				all, cache.bytes = append(all, c), cache.bytes+c.bytes
			}
		}
		return false
	})
	cache.due = 2*len(cache.families) + 16
	return all
}

// add gives a context its state. Over budget, it drops others until an eighth of that is free, so that few settles pay for a survey.
func (cache *contextCache) add(c *settledContext, s *State, budget int64) {
	cache.mu.Lock()
	defer cache.mu.Unlock()
	c.bytes = s.Bytes() + tuning.LayerBytes + tuning.RuleBytes*int64(s.Engine.Program.PremiseCount())
	c.used.Store(cache.clock.Add(2) - 1)
	c.state.Store(s)
	if cache.bytes += c.bytes; cache.bytes <= budget {
		return
	}
	all := cache.survey()
	if cache.bytes <= budget {
		return
	}
	used := make(map[*settledContext]int64, len(all)) // since readers go on
	for _, other := range all {
		used[other] = other.used.Load()
	}
	slices.SortFunc(all, func(a, b *settledContext) int { return cmp.Compare(used[a], used[b]) })
	for _, other := range all {
		if other != c && cache.bytes > budget-budget/8 {
			other.state.Store(nil)
			cache.bytes -= other.bytes
		}
	}
}

// contextBudget returns the bytes that settled contexts may take.
func (k *Base) contextBudget() int64 {
	const usual = 512 << 20
	if memory := k.Settling.Limits.Memory; memory > 0 {
		return cmp.Or(k.Contexts, min(usual, memory/4))
	}
	return cmp.Or(k.Contexts, usual)
}

// SettledContexts counts the contexts that are in memory, and estimates their bytes. It waits for no transaction.
func (k *Base) SettledContexts() (count int, bytes int64) {
	k.settled.mu.Lock()
	defer k.settled.mu.Unlock()
	return len(k.settled.survey()), k.settled.bytes
}
