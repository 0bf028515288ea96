package kb

import (
	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/fault"
	"github.com/tms/tms/internal/store/relation"
)

// Edited reports whether the reader's view has, or is over, a transaction that its base has not committed.
func (r *Reader) Edited() bool {
	for l := r.entry.pin; l != nil; l = l.parent {
		if l.own != nil {
			return true
		}
	}
	return false
}

// context returns the name of the one whose premises s has, if any.
func (s *State) context() string { return s.Engine.Beliefs.Premises.Contexts.Context }

// Origins says where the premises of the reader's state come from. It is good while its view is held.
func (r *Reader) Origins() belief.Origins {
	o := belief.Origins{Context: r.context(), Root: r.entry.root.Engine.Beliefs}
	for l := r.entry.pin; l != nil; l = l.parent {
		if l.kept != nil {
			o.Kept = l.kept.Engine.Beliefs
		}
	}
	return o
}

// EditsRoot reports whether the transaction has told or retracted anything that is not about a context.
func (t *Txn) EditsRoot() bool { return t.editsRoot }

// InContext is for an [Observer]. It calls f with the transaction that turns the root, as t has it now, into a context.
func (t *Txn) InContext(name string, f func(*Txn) error) error {
	set := t.Engine.Beliefs.Premises.Contexts.Set
	if !set.Has(name) {
		return fault.List{{Message: "the context " + name + " has ceased to exist, as no premise names it any more", Err: ErrNoSuchContext}}.Err()
	} else if t.givesWay() {
		return relation.ErrGaveWay
	}
	l := t.Layer()
	defer l.Release()
	_, err := t.base.Transact(t.Ctx, Plan{In: l, Stored: true, Compare: true, Settled: f}, func(in *Txn) error { return in.become(name, set.Difference(name)) })
	return inContext(name, err)
}
