package tms

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/jtms"
	"github.com/tms/tms/settle"
)

// A Survey is a bounded look at every sentence that is believed or defeated.
type Survey struct {
	Counts map[Status]int

	// Sample is drawn from each status in turn, and within one from each relation in turn,
	// so that any first part of it shows the rare beside the common. Which sentences of a
	// relation it has may depend on the engine's history.
	Sample []Sentence
}

// Survey takes one pass over the sentences, and copies no more than most of them.
func (v View) Survey(ctx context.Context, most int) (Survey, error) {
	r, err := v.borrow(ctx)
	if err != nil {
		return Survey{}, err
	}
	defer r.release()
	var counts [Believed + 1]int
	var byStatus [Believed + 1][][]jtms.Node
	for _, rel := range r.sentenceRelations() {
		var found [Believed + 1][]jtms.Node
		for row := range rel.All() {
			if !r.runner.Spend(1) {
				return Survey{}, r.err()
			}
			status := r.status(rel.Node(row))
			if counts[status]++; len(found[status]) < most {
				found[status] = append(found[status], rel.Node(row))
			}
		}
		for status, nodes := range found {
			if len(nodes) > 0 {
				byStatus[status] = append(byStatus[status], nodes)
			}
		}
	}
	s := Survey{Counts: map[Status]int{}}
	var lists [][]jtms.Node
	for _, status := range []Status{Contested, Doubtful, Defeated, Believed} {
		s.Counts[status], lists = counts[status], append(lists, interleave(byStatus[status], most))
	}
	for _, n := range interleave(lists, most) {
		s.Sample = append(s.Sample, r.sentence(n))
	}
	return s, r.err()
}

// sentenceRelations returns the relations that are not hidden, by name, arity and sign.
func (k *base) sentenceRelations() []*chain.Relation {
	p := k.engine.Program
	all := slices.DeleteFunc(slices.Collect(p.Relations()), func(rel *chain.Relation) bool { return rel.Role != chain.Sentences })
	slices.SortFunc(all, func(a, b *chain.Relation) int {
		return cmp.Or(
			strings.Compare(p.Values.Value(a.Predicate.Name).Text, p.Values.Value(b.Predicate.Name).Text),
			cmp.Compare(a.Arity(), b.Arity()), cmp.Compare(Bool(a.Denied).word, Bool(b.Denied).word))
	})
	return all
}

// interleave takes an element from each list in turn, until it has most or there are no more.
func interleave[T any](lists [][]T, most int) (out []T) {
	for i := 0; len(lists) > 0; i++ {
		lists = slices.DeleteFunc(lists, func(list []T) bool { return i >= len(list) })
		for _, list := range lists {
			if len(out) >= most {
				return out
			}
			out = append(out, list[i])
		}
	}
	return out
}

// A Summary counts each kind of line that a dump would have.
type Summary struct {
	Version uint64 // transactions committed

	Beliefs   int // the contested and doubtful ones included
	Defeated  int
	Dilemmas  int
	Conflicts int
	Failures  int
}

// Summary takes time in proportion to the standing nogoods and failures.
func (v View) Summary(ctx context.Context) (Summary, error) {
	r, err := v.borrow(ctx)
	if err != nil {
		return Summary{}, err
	}
	defer r.release()
	s := r.engine.Summary(r.runner)
	if err := r.err(); err != nil {
		return Summary{}, err
	}
	return Summary{r.version, s.Beliefs, s.Defeated, s.Dilemmas, s.Conflicts, s.Failures}, nil
}

// A Relation is a predicate at one arity, or its denial.
type Relation struct {
	Predicate string
	Arity     int
	Denied    bool
	Beliefs   int
}

// Relations returns those that have a belief, or that a rule concludes or reads, sorted by predicate.
func (v View) Relations(ctx context.Context) (all []Relation, err error) {
	r, err := v.borrow(ctx)
	if err != nil {
		return nil, err
	}
	defer r.release()
	p := r.engine.Program
	for _, rel := range r.sentenceRelations() {
		if believed := rel.Census().Believed; believed > 0 || rel.Used() {
			all = append(all, Relation{p.Values.String(rel.Predicate.Name), rel.Arity(), rel.Denied, believed})
		}
	}
	return all, nil
}

// Dump writes a line for every belief, defeat, doubt, standing nogood and failure, sorted
// bytewise. The lines are made first, so a slow w holds up no transaction.
func (v View) Dump(ctx context.Context, w io.Writer) error {
	r, err := v.borrow(ctx)
	if err != nil {
		return err
	}
	out := &dumpWriter{ctx, w, r}
	defer out.release()
	if err = r.engine.Dump(r.runner, out); out.reader != nil && err != nil {
		return r.err()
	}
	return err
}

// A dumpWriter releases the reader at the first write, when the dump is done with the engine.
type dumpWriter struct {
	ctx    context.Context
	w      io.Writer
	reader *reader
}

func (d *dumpWriter) Write(p []byte) (int, error) {
	if d.release(); d.ctx.Err() != nil {
		return 0, cancelled(d.ctx)
	}
	return d.w.Write(p)
}

func (d *dumpWriter) release() {
	if d.reader != nil {
		d.reader.release()
		d.reader = nil
	}
}

// A Failure is a failed match of a rule, nogood or query: one that has no false item,
// and an item that could not be computed.
type Failure struct {
	Rule      string     // its name; empty for a query
	Position  Position   // of the rule, or of the item in the query
	Sentences []Sentence // that it matched, sorted as printed
	Item      string     // the first item that failed, as written
	Reason    string
}

// String returns one line that says all of it.
func (f Failure) String() string {
	text := f.Item + " failed"
	if len(f.Sentences) > 0 {
		text += " on " + joinSentences(f.Sentences)
	}
	if f.Reason != "" {
		text += ": " + f.Reason
	}
	return (&StopError{Err: errors.New(text), Position: f.Position, Rule: f.Rule}).Error()
}

// Failures returns the failed matches of rules and nogoods that stand, sorted by their
// sentences as printed: the first most of them, or all if most is negative.
func (v View) Failures(ctx context.Context, most int) ([]Failure, error) {
	r, err := v.borrow(ctx)
	if err != nil {
		return nil, err
	}
	defer r.release()
	type keyed struct {
		key string
		settle.Failure
	}
	var found []keyed
	for f := range r.engine.Failures() {
		if !r.runner.Spend(64) {
			break
		}
		found = append(found, keyed{joinSentences(r.sentences(f.Members)) + " " + r.engine.PremiseText(f.Rule.Premise), f})
	}
	sortUntilDone(ctx, found, func(a, b keyed) int { return strings.Compare(a.key, b.key) })
	var failures []Failure
	x := r.explainer(explain.Options{})
	for _, f := range slices.CompactFunc(found, func(a, b keyed) bool { return a.key == b.key }) {
		if len(failures) == most || r.runner.Poll() != nil {
			break
		}
		failures = append(failures, r.standingFailure(x, f.Failure))
	}
	if r.runner.Poll() != nil {
		return nil, r.err()
	}
	return failures, nil
}

func (r *reader) standingFailure(x *explain.Explainer, f settle.Failure) Failure {
	label := r.engine.Label(f.Rule.Premise)
	failure := Failure{Rule: label.Name, Position: Position{label.Source, label.Line, label.Column}, Sentences: r.sentences(f.Members)}
	failure.describe(x.Fault(f.Rule.Premise.Form, f.Rule.Items, r.engine.Program.Store.Net.Support(f.Node).Antecedents, nil))
	return failure
}

func (f *Failure) describe(item *rule.Item, cause string) {
	if item != nil {
		f.Item, f.Reason = item.Source.Brief(), edn.Printable(cause)
	}
}
