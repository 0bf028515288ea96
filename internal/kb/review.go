package kb

import (
	"cmp"
	"context"
	"slices"

	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/check/audit"
	"github.com/tms/tms/internal/check/nearmiss"
	"github.com/tms/tms/internal/explainer"
	"github.com/tms/tms/internal/fault"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/premise"
	"github.com/tms/tms/internal/query"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/settle"
)

// review looks over a transaction that has settled, for what should refuse it or be warned of.
// It returns what the auditor is to remember if it commits, or nil.
func (t *Txn) review() (*audit.Report, error) {
	if err := t.refuseNearMisses(); err != nil {
		return nil, err
	}
	if err := t.checkContexts(); err != nil {
		return nil, err
	}
	if err := t.warnOfNearMisses(); err != nil {
		return nil, err
	}
	for i, u := range t.Engine.Untold() {
		if i == fault.MaxWarnings {
			t.Warnings = append(t.Warnings, fault.MoreWarnings)
			break
		}
		grounds, err := t.grounds(&u)
		if err != nil {
			return nil, err
		}
		t.Warn(fault.NotTold, t.position(u.Place), u.Form.Brief()+" is not told, so retracting it changes nothing"+grounds)
	}
	if t.Engine.Beliefs.Counts().Failures > 0 {
		t.Warnings = append(t.Warnings, fault.FailureWarning)
	}
	inputs := seq.Where(t.Audited, func(in audit.Input) bool { return in.Context == "" })
	if len(inputs) == 0 {
		return nil, nil
	}
	report := t.auditor().Check(t.Ctx, t.Engine.Beliefs, inputs, len(t.Engine.Rules.Added()) > 0)
	return report, t.heed(report)
}

// heed takes the warnings of an auditor's report, which may be nil, and returns its refusal.
func (t *Txn) heed(report *audit.Report) error {
	if report != nil {
		for _, w := range report.Warnings {
			t.Warn(fault.Input, fault.At(w.Source, w.Pos), w.Message)
		}
	}
	return Refusal(t.Ctx, report)
}

// Warn adds a warning to the outcome.
func (t *Txn) Warn(kind uint8, p fault.Position, message string) {
	t.Warnings = append(t.Warnings, fault.Warning{Kind: kind, Position: p, Message: message})
}

func (t *Txn) refuseNearMisses() (err error) {
	var misses []nearmiss.Miss
	if !t.Stored {
		misses = t.base.Functions.Misses(t.Engine.Beliefs, t.Engine.Rules.Added())
	}
	if len(misses) == 0 && t.Final {
		misses, err = Ask(t.Ctx, t.View(), func(r *Reader) ([]nearmiss.Miss, error) { return nearmiss.Final(r.Beliefs), nil })
	}
	return cmp.Or(err, query.RefuseMisses(t.Engine.Beliefs, misses))
}

func (t *Txn) warnOfNearMisses() error {
	added := t.Engine.Rules.Added()
	if !t.Wary || len(added) == 0 {
		return nil
	}
	misses, err := Ask(t.Ctx, t.View(), func(r *Reader) ([]nearmiss.Miss, error) { return nearmiss.Among(r.Beliefs, slices.Values(added)), nil })
	for _, m := range misses[:min(len(misses), fault.MaxWarnings)] {
		t.Warn(fault.NearMiss, query.MissAt(t.Engine.Beliefs, m), m.Message+"; "+m.Advice)
	}
	return err
}

// grounds says what a sentence that was retracted in vain rests on, if it is believed.
func (t *Txn) grounds(u *settle.Untold) (string, error) {
	if u.Statement != nil {
		return t.inheritance(u.Statement), nil
	}
	var fact rule.Form
	if isSentence := u.Fact && rule.CheckSentence(&u.Form, &t.base.Checking, &fact) == nil; !isSentence {
		return "", nil
	}
	if _, told := t.Engine.Beliefs.Premises.Find(&fact); told {
		return "; it is told later in the transaction", nil
	}
	premises, err := Ask(t.Ctx, t.View(), func(r *Reader) (string, error) {
		return explainer.New(r.Beliefs, explain.Options{}).In(explainer.Setting{Origins: r.Origins()}).RestsOn(fact.Denied, fact.Atom)
	})
	if premises == "" {
		return "", err
	}
	return "; it is still believed, and rests on " + premises, nil
}

// Refusal returns the error of an auditor's report, which may be nil.
func Refusal(ctx context.Context, report *audit.Report) error {
	if report == nil {
		return nil
	} else if ctx.Err() != nil {
		return fault.Cancelled(ctx)
	}
	var found fault.List
	for _, f := range report.Faults {
		found.Add(fault.At(f.Source, f.Pos), f.Message)
	}
	return found.Err()
}

// Recall gives the auditor what a database keeps of its tables, whichever process read them.
func (t *Txn) Recall(d *premise.Directory) {
	if d == t.recalled {
		return
	}
	for _, o := range d.All() {
		if o.State != premise.Retired {
			t.auditor().Recall(o.Label, o.Evidence)
		}
	}
	t.recalled = d
}
