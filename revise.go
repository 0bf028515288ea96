package tms

import (
	"context"
	"fmt"

	"github.com/tms/tms/internal/rule"
	"github.com/tms/tms/settle"
)

// TransactWithUndo is [Engine.Transact], and also returns the edit that gives each premise
// that it touched back its strength and its source line, or takes it away again.
func (e *Engine) TransactWithUndo(ctx context.Context, edits ...Edit) (Outcome, Edit, error) {
	u := undoLog{base: e.base, seen: map[string]bool{}, undo: Edit{checkedBy: e.base.config}}
	out, err := e.base.transact(ctx, plan{changes: true, applying: u.note, settled: u.compare}, edits)
	if err != nil {
		return Outcome{}, Edit{}, err
	}
	return out, u.undo, nil
}

type undoLog struct {
	*base
	seen    map[string]bool
	touched []touch
	undo    Edit
}

// A touch is a premise that a transaction names, and how it stood before.
type touch struct {
	form    rule.Form
	was     settle.Told
	wasTold bool
}

func (u *undoLog) note(_ string, forms []rule.Form) error {
	for _, f := range forms {
		var key string
		if f.Kind == rule.Fact {
			key = fmt.Sprint(f.Denied, f.Atom)
		} else {
			key = f.Rule.Key
		}
		if !u.seen[key] {
			was, told := u.engine.Premise(&f)
			u.seen[key], u.touched = true, append(u.touched, touch{kept(f), was, told})
		}
	}
	return nil
}

func (u *undoLog) compare(*txn, *Outcome) error {
	for _, t := range u.touched {
		if is, told := u.engine.Premise(&t.form); told {
			is.Form.Retract = true
			u.add(is)
		}
		if t.wasTold {
			u.add(t.was)
		}
	}
	return nil
}

func (u *undoLog) add(t settle.Told) {
	u.undo.parts = append(u.undo.parts, part{u.engine.SourceName(t.Source), []rule.Form{t.Form}})
}
