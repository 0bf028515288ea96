package durable

import (
	"hash/fnv"

	"github.com/tms/tms/internal/check/audit"
	"github.com/tms/tms/internal/fault"
	"github.com/tms/tms/internal/kb"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/premise"
)

// An Overlay is premises that hold in one engine and are not stored. The zero value is empty.
type Overlay struct {
	premise.Change
	byKey   map[string][]int // the indexes of its edits
	digest  uint64           // of what it tells, and at what strengths
	audited []audit.Input    // until the engine is first filled
}

// NewOverlay returns the overlay of what some inputs tell. It adds a fault for each other edit.
func NewOverlay(c *premise.Change, audited []audit.Input, found *fault.List) Overlay {
	byKey, digest := map[string][]int{}, fnv.New64a()
	for i, e := range c.Edits {
		if e.Op != premise.Tell {
			found.Add(editPosition(c, i), "an input on top of a database that is being written can only tell; remove the retraction, or load it into the database")
		}
		key := string(c.Key(i))
		byKey[key] = append(byKey[key], i)
		digest.Write(c.Form(i))
		digest.Write([]byte{e.Strength})
	}
	return Overlay{*c, byKey, digest.Sum64(), audited}
}

// replay applies stored changes, and then tells again whatever they have taken from the overlay.
func (o *Overlay) replay(t *kb.Txn, changes ...*premise.Change) error {
	if err := t.Replay(changes...); err != nil || len(o.Edits) == 0 {
		return err
	}
	again := &premise.Change{Inputs: o.Inputs}
	for _, c := range changes {
		for i, e := range c.Edits {
			if e.Op == premise.Tell {
				continue
			}
			for _, j := range o.byKey[string(c.Key(i))] {
				again.Add(o.Edits[j], o.Form(j))
				if e.Op == premise.Retract && len(t.Warnings) < fault.MaxWarnings {
					t.Warn(fault.NotTold, editPosition(c, i), "this stays told here by "+editPosition(&o.Change, j).String()+", which is on top of the database")
				}
			}
		}
	}
	return t.Replay(again)
}

func editPosition(c *premise.Change, i int) fault.Position {
	e := &c.Edits[i]
	return fault.At(c.Inputs[e.Input].Name, edn.Pos{Line: e.Line, Column: e.Column})
}
