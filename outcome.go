package tms

import (
	"context"
	"slices"
	"strings"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/jtms"
	"github.com/tms/tms/settle"
)

// An Outcome is what a transaction did.
type Outcome struct {
	Version  uint64         // the number of the transaction, from 1
	Changes  []Change       // sorted as printed; nil unless they were asked for
	Omitted  int            // changes left out for [Options.MaxChanges]
	Inputs   []InputSummary // of the edits that read one; a load has them in [Loaded]
	Sources  []SourceChange // those that it loaded again or forgot, or that retracted by pattern from a database
	Warnings []Warning
}

// A Change is a sentence whose status or class differs from before a transaction.
// What came and went within the transaction is no change.
type Change struct {
	Sentence        Sentence
	Was, Is         Status
	WasClass, Class Class // zero where it is not believed
}

// String returns a line such as "(flies Opus): believed → defeated".
func (c Change) String() string {
	was, is := c.Was.String(), c.Is.String()
	if c.WasClass != c.Class && min(c.WasClass, c.Class) != jtms.Out {
		was, is = was+" "+c.WasClass.String(), is+" "+c.Class.String()
	}
	return c.Sentence.String() + ": " + was + " → " + is
}

// A Warning is something that did not stop a transaction, but may not be as meant.
type Warning struct {
	Kind     WarningKind
	Position Position
	Message  string
}

// A WarningKind says what a [Warning] is about.
type WarningKind uint8

// The kinds of warning.
const (
	WarnNotTold  WarningKind = iota + 1 // a retraction changed nothing
	WarnInput                           // an input was read by the rules, but perhaps not as meant
	WarnFailures                        // failed matches stand; [View.Failures] lists them
	WarnMore                            // there were more warnings than are listed
)

// String returns the position and the message.
func (w Warning) String() string { return w.Position.prefix(w.Message) }

// maxWarnings bounds the retractions that one transaction, or one load, warns of.
const maxWarnings = 100

var (
	moreWarnings   = Warning{Kind: WarnMore, Message: "more retractions changed nothing, and are not listed"}
	failureWarning = Warning{Kind: WarnFailures, Message: "failed matches stand, so conclusions may be missing or in doubt"}
)

func (t *txn) warnings() (all []Warning, _ error) {
	all = t.unmatched
	for i, u := range t.engine.Untold() {
		if i == maxWarnings {
			all = append(all, moreWarnings)
			break
		}
		grounds, err := t.grounds(&u)
		if err != nil {
			return nil, err
		}
		all = append(all, Warning{WarnNotTold, t.position(u.Place), u.Form.Brief() + " is not told, so retracting it changes nothing" + grounds})
	}
	if t.engine.Counts().Failures > 0 {
		all = append(all, failureWarning)
	}
	return all, nil
}

// grounds says what a sentence that was retracted in vain rests on, if it is believed.
func (t *txn) grounds(u *settle.Untold) (string, error) {
	var fact rule.Form
	if isSentence := u.Fact && rule.CheckSentence(&u.Form, &t.check, &fact) == nil; !isSentence {
		return "", nil
	}
	if _, told := t.engine.Premise(&fact); told {
		return "; it is told later in the transaction", nil
	}
	premises, err := explaining(t.ctx, t.view(), explain.Options{}, func(x *explain.Explainer) (string, error) {
		return x.RestsOn(fact.Denied, fact.Atom)
	})
	if premises == "" {
		return "", err
	}
	return "; it is still believed, and rests on " + premises, nil
}

// eachChange visits the changes to sentences, until the context ends.
func (t *txn) eachChange(visit func(settle.Change)) error {
	for c := range t.engine.Changes() {
		if t.ctx.Err() != nil {
			return cancelled(t.ctx)
		}
		if c.Relation.Role == chain.Sentences {
			visit(c)
		}
	}
	return nil
}

func (t *txn) change(c settle.Change) Change {
	return Change{t.sentence(c.Node), Status(c.Was), Status(c.Is), c.WasClass, c.Class}
}

func (t *txn) listChanges() (listed []Change, omitted int, err error) {
	var changes []settle.Change
	total := 0
	err = t.eachChange(func(c settle.Change) {
		if total++; t.MaxChanges <= 0 || total <= t.MaxChanges {
			changes = append(changes, c)
		}
	})
	if err == nil && total > len(changes) {
		changes, err = t.sampleChanges()
	}
	if err != nil {
		return nil, 0, err
	}
	listed, err = t.sortChanges(changes)
	return listed, total - len(changes), err
}

// sortChanges returns changes in the order of their printed sentences, which unlike
// the order of the engine's log does not depend on history.
func (t *txn) sortChanges(changes []settle.Change) ([]Change, error) {
	if len(changes) == 0 {
		return nil, nil
	}
	type keyed struct {
		text  string
		index int
	}
	r, err := t.view().borrow(t.ctx)
	if err != nil {
		return nil, err
	}
	defer r.release()
	keys, sorted := make([]keyed, len(changes)), make([]Change, len(changes))
	for i := 0; i < len(keys) && len(keys) > 1 && r.hold(); i++ {
		keys[i] = keyed{t.engine.Text(changes[i].Node), i}
	}
	sortUntilDone(t.ctx, keys, func(a, b keyed) int { return strings.Compare(a.text, b.text) })
	if r.runner.Poll() == nil {
		r.runner.Begin(t.ctx) // the same rows are counted again
	}
	for i := 0; i < len(keys) && r.hold(); i++ {
		sorted[i] = t.change(changes[keys[i].index])
	}
	return sorted, r.err()
}

// hold counts a row that is copied out of the engine, and reports whether the limits and the context allow more.
func (r *reader) hold() bool {
	r.runner.Hold()
	return r.runner.Spend(8)
}

// sortUntilDone sorts s, unless ctx ends first: from then on all elements compare
// equal, which ends the sort in one more pass.
func sortUntilDone[T any](ctx context.Context, s []T, compare func(a, b T) int) {
	slices.SortFunc(s, func(a, b T) int {
		if ctx.Err() != nil {
			return 0
		}
		return compare(a, b)
	})
}
