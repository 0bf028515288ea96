package tms

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/belief/dump"
	"github.com/tms/tms/internal/durable"
	"github.com/tms/tms/internal/explainer"
	"github.com/tms/tms/internal/fault"
	"github.com/tms/tms/internal/feed"
	"github.com/tms/tms/internal/kb"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/query"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/internal/store/abridge"
	"github.com/tms/tms/jtms"
)

// A View reads an engine and cannot change it. Each call sees the latest transaction that has
// committed, and does not wait for one that is in progress, unless that is brief. Get one from [Engine.View].
type View struct {
	base  kb.View
	feed  *feed.Feed[Change]
	store *durable.Store // nil unless the engine is from Open
}

// try puts a question to a reader of the engine. The answer must share no memory with it.
func try[T any](ctx context.Context, v View, question func(*kb.Reader) (T, error)) (T, error) {
	answer, err := kb.Ask(ctx, v.base, question)
	return answer, public(err)
}

// ask is try for a question that only a limit or the context can stop.
func ask[T any](ctx context.Context, v View, question func(*kb.Reader) T) (T, error) {
	return try(ctx, v, func(r *kb.Reader) (T, error) { return question(r), nil })
}

// convert returns f of each item, or nil if there are none.
func convert[A, B any](items []A, f func(A) B) []B {
	if len(items) == 0 {
		return nil
	}
	return seq.Map(items, f)
}

// A Status is what the engine holds of a sentence, or of an answer. A greater one is surer.
type Status uint8

// The statuses. Contested and doubtful sentences are among the beliefs, but are not to be relied on.
const (
	Absent    = Status(belief.Absent)    // nothing tells or concludes it
	Defeated  = Status(belief.Defeated)  // something does, and stronger beliefs rule it out
	Contested = Status(belief.Contested) // it is a member of a conflict or a dilemma
	Doubtful  = Status(belief.Doubtful)  // a tie that is broken, or a failure that is mended, could make it fall
	Believed  = Status(belief.Firm)
)

// String returns the status in lower case.
func (s Status) String() string {
	return [...]string{Absent: "absent", Defeated: "defeated", Contested: "contested", Doubtful: "doubtful", Believed: "believed"}[s]
}

// MarshalText returns the status in lower case.
func (s Status) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// Holds reports whether s is [Believed]. It allocates nothing for up to eight arguments.
// It is false on any error, which [View.Status] would return.
func (v View) Holds(s Sentence) bool {
	status, _, err := v.Status(context.Background(), s)
	return err == nil && status == Believed
}

// Status returns the status of s, and its class if it is among the beliefs.
func (v View) Status(ctx context.Context, s Sentence) (Status, Class, error) {
	r, err := v.base.Borrow(ctx)
	if err != nil {
		return Absent, jtms.Out, public(err)
	}
	defer r.Release()
	n := nodeOf(r, &s)
	if n == jtms.None {
		return Absent, jtms.Out, nil
	}
	status := Status(r.Beliefs.Status(n))
	if status < Contested {
		return status, jtms.Out, public(r.Err())
	}
	return status, r.Beliefs.Class(n), nil
}

// Version returns the number of transactions that have committed.
func (v View) Version(ctx context.Context) (uint64, error) {
	return ask(ctx, v, func(r *kb.Reader) uint64 { return r.Version })
}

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
	return ask(ctx, v, func(r *kb.Reader) Survey {
		counts, sample := r.Survey(most)
		s := Survey{map[Status]int{}, sentencesAt(r, sample)}
		for status := Defeated; status <= Believed; status++ {
			s.Counts[status] = counts[status]
		}
		return s
	})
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
	return ask(ctx, v, func(r *kb.Reader) Summary {
		s := r.Beliefs.Summary()
		return Summary{r.Version, s.Beliefs, s.Defeated, s.Dilemmas, s.Conflicts, s.Failures}
	})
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
	return ask(ctx, v, func(r *kb.Reader) (all []Relation) {
		for _, rel := range r.Relations() {
			if believed := rel.Census().Believed; believed > 0 || rel.Used() {
				all = append(all, Relation{r.Beliefs.Name(rel.Predicate), rel.Arity(), rel.Denied, believed})
			}
		}
		return all
	})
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

// String returns one line that says all of it, with only the start of a large value.
func (f Failure) String() string {
	text := f.Item + " failed"
	if len(f.Sentences) > 0 {
		text += " on " + strings.Join(convert(f.Sentences, Sentence.brief), " ")
	}
	if f.Reason != "" {
		text += ": " + f.Reason
	}
	return (&StopError{Err: errors.New(text), Position: f.Position, Rule: f.Rule}).Error()
}

func (s Sentence) brief() string {
	s.Args = convert(s.Args, func(v Value) Value {
		if v.kind == KindNone {
			return v
		}
		return Symbol(abridge.Printed(edn.Kind(v.kind-1), v.String()))
	})
	return s.String()
}

func failuresOf(r *kb.Reader, found []query.Failure) []Failure {
	return convert(found, func(f query.Failure) Failure {
		return Failure{f.Rule, Position(f.Position), sentencesAt(r, f.Sentences), f.Item, f.Reason}
	})
}

// Failures returns the failed matches of rules and nogoods that stand, sorted by their
// sentences as printed: the first most of them, or all if most is negative.
func (v View) Failures(ctx context.Context, most int) ([]Failure, error) {
	return ask(ctx, v, func(r *kb.Reader) []Failure { return failuresOf(r, r.Failures(most)) })
}

// Dump writes a line for every belief, defeat, doubt, standing nogood and failure, sorted
// bytewise. The lines are made first, so a slow w keeps no old state in memory.
func (v View) Dump(ctx context.Context, w io.Writer) error {
	r, err := v.base.Borrow(ctx)
	if err != nil {
		return public(err)
	}
	out := &dumpWriter{ctx, w, r}
	defer out.release()
	err = dump.Write(r.Beliefs, out)
	if err != nil && out.reader != nil {
		err = r.Err()
	}
	return public(err)
}

// A dumpWriter releases the reader at the first write, when the dump is done with the engine.
type dumpWriter struct {
	ctx    context.Context
	w      io.Writer
	reader *kb.Reader
}

func (d *dumpWriter) Write(p []byte) (int, error) {
	d.release()
	if d.ctx.Err() != nil {
		return 0, fault.Cancelled(d.ctx)
	}
	return d.w.Write(p)
}

func (d *dumpWriter) release() {
	if d.reader != nil {
		d.reader.Release()
		d.reader = nil
	}
}

// Export writes the premises as EDN that loads back to the same beliefs: rules and nogoods,
// then declarations, then facts, each sorted bytewise and on a line of its own.
func (v View) Export(ctx context.Context, w io.Writer) error {
	sections, err := ask(ctx, v, (*kb.Reader).Premises)
	for _, lines := range sections {
		query.SortUntilDone(ctx, lines, bytes.Compare)
	}
	return writeLines(ctx, w, slices.Concat(sections[:]...), err)
}

func writeLines(ctx context.Context, w io.Writer, lines [][]byte, err error) error {
	if err != nil {
		return public(err)
	}
	out := bufio.NewWriter(w)
	for _, line := range lines {
		if ctx.Err() != nil {
			return public(fault.Cancelled(ctx))
		}
		out.Write(line)
	}
	return out.Flush()
}

// Verdict returns the verdict on s. Where [View.Status] says [Absent], it searches the
// rules to tell a failed or blocked sentence from an unsupported one.
func (v View) Verdict(ctx context.Context, s Sentence) (explain.Verdict, error) {
	return about(ctx, v, s, (*explainer.Explainer).Verdict)
}

// Explain says why s is believed, or why it is not.
func (v View) Explain(ctx context.Context, s Sentence, o explain.Options) (explain.Explanation, error) {
	all, err := v.ExplainEach(ctx, []Sentence{s}, o)
	if err != nil {
		return explain.Explanation{}, err
	}
	return all[0], nil
}

// ExplainEach is [View.Explain] for several sentences of one state. They share the work that
// they have in common, as the values of a large tie do.
func (v View) ExplainEach(ctx context.Context, sentences []Sentence, o explain.Options) ([]explain.Explanation, error) {
	facts := make([]rule.Form, len(sentences))
	for i, s := range sentences {
		if err := s.check(v.base.Config, edn.Pos{}, &facts[i]); err != nil {
			return nil, refusal(err)
		}
	}
	return explaining(ctx, v, o, func(x *explainer.Explainer) ([]explain.Explanation, error) {
		all := make([]explain.Explanation, len(facts))
		for i, fact := range facts {
			answer, err := x.Explain(fact.Denied, fact.Atom)
			if err != nil {
				return nil, err
			}
			all[i] = answer.Explanations[0]
		}
		return all, nil
	})
}

// RestsOn names in one line the premises that s follows from, the defeasible ones
// first. It returns "" if s is not among the beliefs.
func (v View) RestsOn(ctx context.Context, s Sentence) (string, error) {
	return about(ctx, v, s, (*explainer.Explainer).RestsOn)
}

// ExplainMatches explains the literal that text spells, with args as in [Tell]. One
// with variables stands for its believed and defeated matches, in the order of their
// printed forms. If it has none, the one explanation says why not.
func (v View) ExplainMatches(ctx context.Context, text string, o explain.Options, args ...any) (explain.Answer, error) {
	q, err := v.ParseQuery(text, args...)
	if err != nil {
		return explain.Answer{}, err
	}
	l := q.body.Literal()
	if l == nil {
		return explain.Answer{}, refusal(edn.Errorf(q.body.Form.Source.Pos,
			"only a sentence can be explained, with or without variables; for the matches of %s, use a query", q.body.Form.Source.Brief()))
	}
	return explaining(ctx, v, o, func(x *explainer.Explainer) (explain.Answer, error) { return x.Explain(l.Denied, q.body.Atom()) })
}

// ExplainAll groups every conflict, dilemma, failure and defeat by rule and nogood, and
// explains the first of each group.
func (v View) ExplainAll(ctx context.Context, o explain.Options) (explain.Summary, error) {
	return explaining(ctx, v, o, (*explainer.Explainer).Summarise)
}

// about puts a question on a sentence to an explainer.
func about[T any](ctx context.Context, v View, s Sentence, ask func(*explainer.Explainer, bool, *edn.Value) (T, error)) (T, error) {
	var fact rule.Form
	if err := s.check(v.base.Config, edn.Pos{}, &fact); err != nil {
		return *new(T), refusal(err)
	}
	return explaining(ctx, v, explain.Options{}, func(x *explainer.Explainer) (T, error) { return ask(x, fact.Denied, fact.Atom) })
}

func explaining[T any](ctx context.Context, v View, o explain.Options, question func(*explainer.Explainer) (T, error)) (T, error) {
	return try(ctx, v, func(r *kb.Reader) (T, error) {
		s := explainer.Setting{Origins: r.Origins()}
		if root := s.Root; s.Context != "" {
			s.ReadRoot = func() *belief.View {
				v := root.NewView()
				v.Begin(ctx)
				return v
			}
		}
		return question(explainer.New(r.Beliefs, o).In(s))
	})
}
