package tms

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/explainer"
	"github.com/tms/tms/internal/fault"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/limit"
	"github.com/tms/tms/internal/repair"
	"github.com/tms/tms/internal/resolve"
	"github.com/tms/tms/profile"
	"github.com/tms/tms/settle"
)

// Search bounds [View.Diagnose], [View.How] and [View.Sets]. The zero value works.
type Search struct {
	Limit int  // of answers: by default 10 unless Least, and negative for no limit
	Least bool // only the answers that are as good as the first are wanted

	// Budget bounds the time. When it runs out the answers so far are returned, whereas the end
	// of the context is an error. Zero means [DefaultResolveBudget].
	Budget time.Duration
}

func (s Search) bounds() repair.Bounds {
	if s.Least {
		s.Limit = cmp.Or(s.Limit, -1)
	}
	return repair.Bounds{Limit: cmp.Or(s.Limit, 10), Least: s.Least, Budget: cmp.Or(s.Budget, DefaultResolveBudget)}
}

func (s Search) impatient() bool { return s.Budget == 0 && s.Limit >= 0 && !s.Least }

// conclude adds to the coverage of a search that has given some number of answers.
func (s Search) conclude(c *explain.Coverage, answers int) {
	c.AllLeast = s.Least && answers > 0 && answers != s.Limit && !c.OutOfTime
}

// DiagnoseOptions configure [View.Diagnose]. The zero value works.
type DiagnoseOptions struct {
	// Suspects has patterns of told facts, such as "(ok _)", and names of rules. Each must stand
	// for some premise. By default the suspects are the facts that are told below :monotonic.
	Suspects []string

	// Symptoms are made first, and are not kept. They differ from the edits of [View.With] only if
	// rules compute values without end from them: that meets no limit here, since a trial stops at its first conflict.
	Symptoms []Edit
	Search

	// Found, unless nil, is given each diagnosis as soon as it is verified. Its error ends the search, and is returned.
	Found func(explain.Diagnosis) error
}

// Diagnose says which assumptions cannot all be right. Some suspects are consistent if no conflict stands with them told at
// :monotonic and the others retracted. A diagnosis is suspects without which the rest are consistent, and no part of which
// would do. Those that give up the fewest of the strongest class come first, then of the next, and then as printed.
//
// It keeps nothing, and fails as [Engine.Transact] does.
func (v View) Diagnose(ctx context.Context, o DiagnoseOptions) (explain.Diagnoses, error) {
	var suspects repair.Suspects
	for _, text := range o.Suspects {
		if text = strings.TrimSpace(text); !strings.HasPrefix(text, "(") {
			suspects.Rules = append(suspects.Rules, text)
			continue
		}
		fact, err := v.pattern("suspect", text, false)
		if err != nil {
			return explain.Diagnoses{}, err
		}
		suspects.Facts = append(suspects.Facts, fact)
	}
	if len(o.Symptoms) > 0 {
		s, err := v.Snapshot(ctx) // which settles a context in full, as others may ask it
		if err == nil {
			defer s.Close()
			s, err = s.With(limit.Provisional(ctx), o.Symptoms...)
		}
		if err != nil {
			return explain.Diagnoses{}, err
		}
		defer s.Close()
		v = s.View
	}
	return searching(ctx, v, o.Search, o.Found, func(sub repair.Subject, b repair.Bounds, found func(explain.Diagnosis) error) (explain.Diagnoses, error) {
		d, err := repair.Diagnose(ctx, sub, suspects, b, found)
		o.conclude(&d.Coverage, len(d.Diagnoses))
		return d, err
	})
}

// ErrNoSuchSuspect is the cause of the refusal of a pattern or a name that stands for no premise.
var ErrNoSuchSuspect = errors.New("no premise is that suspect")

// HowOptions configure [View.How]. The zero value works.
type HowOptions struct {
	Not bool // the sentence is to have any status but [Believed]

	// MayTell and MayRetract have patterns of the facts that an answer may edit, such as "(memberOf Ann _)". If both are empty it may
	// retract any told fact that is no declaration, and tell any atom of a relation that no written rule concludes.
	// A variable takes the values that the sentence and the beliefs have, and those that a rule asks for in its place.
	MayTell, MayRetract []string
	Search

	// Found, unless nil, is given each answer as soon as it is verified. Its error ends the search, and is returned.
	Found func(explain.Way) error
}

// How gives the sets of edits after which s is [Believed] and no new conflict stands, and no part of which
// would do. The smallest come first. With a limit, and neither Least nor a budget, it also stops when
// about two thousand trials have failed since the last answer. It keeps nothing, and fails as [Engine.Transact] does.
func (v View) How(ctx context.Context, s Sentence, o HowOptions) (_ explain.Ways, err error) {
	wish := repair.Wish{Not: o.Not, Leave: repair.Leave{Strength: v.base.Checking.UnmarkedFacts}}
	wish.Sentence, err = v.literal(s)
	for i := 0; i < len(o.MayTell) && err == nil; i++ {
		wish.MayTell = append(wish.MayTell, repair.Literal{})
		wish.MayTell[i], err = v.pattern("may-tell", o.MayTell[i], true)
	}
	for i := 0; i < len(o.MayRetract) && err == nil; i++ {
		wish.MayRetract = append(wish.MayRetract, repair.Literal{})
		wish.MayRetract[i], err = v.pattern("may-retract", o.MayRetract[i], false)
	}
	if err != nil {
		return explain.Ways{}, err
	}
	return searching(ctx, v, o.Search, o.Found, func(sub repair.Subject, b repair.Bounds, found func(explain.Way) error) (explain.Ways, error) {
		b.Impatient = o.impatient()
		ways, err := repair.How(ctx, sub, wish, b, found)
		o.conclude(&ways.Coverage, len(ways.Answers))
		return ways, err
	})
}

// SetsOptions configure [View.Sets]. The zero value works.
type SetsOptions struct {
	Search

	// Found, unless nil, is given each set as soon as it is verified. Its error ends the search, and is returned.
	Found func([]explain.Premise) error
}

// Sets gives the sets of told facts with which s would be [Believed] if the rules and declarations were all else
// that is told, and no part of which would do. The smallest come first, unless that is too hard; see [explain.Sets]. There are
// none unless s is among the beliefs. It runs out of patience as [View.How] does.
func (v View) Sets(ctx context.Context, s Sentence, o SetsOptions) (explain.Sets, error) {
	sentence, err := v.literal(s)
	if err != nil {
		return explain.Sets{}, err
	}
	return searching(ctx, v, o.Search, o.Found, func(sub repair.Subject, b repair.Bounds, found func([]explain.Premise) error) (explain.Sets, error) {
		b.Impatient = o.impatient()
		sets, err := repair.Sets(ctx, sub, sentence, b, found)
		o.conclude(&sets.Coverage, len(sets.Sets))
		return sets, err
	})
}

func (v View) literal(s Sentence) (repair.Literal, error) {
	var fact rule.Form
	if err := s.check(v.base.Config, edn.Pos{}, &fact); err != nil {
		return repair.Literal{}, refusal(err)
	}
	return repair.Literal{Denied: fact.Denied, Atom: fact.Atom}, nil
}

// pattern reads a literal that may have variables. Its errors give some name as their source.
func (v View) pattern(name, text string, toTell bool) (repair.Literal, error) {
	var f rule.Form
	form, err := parseBound(v.base.Reading, text, nil)
	if err == nil {
		err = rule.CheckPattern(form, &v.base.Checking, &f)
	}
	if err == nil && toTell && rule.DeclarationOf(f.Atom.Items[0].Text) != rule.NoDeclaration {
		err = rule.CheckSentence(form, &v.base.Checking, &f)
	}
	if err != nil {
		return repair.Literal{}, public(fault.In(name, err))
	}
	return repair.Literal{Denied: f.Denied, Atom: f.Atom}, nil
}

// searching runs a search in a layer, and keeps the error of its caller's function apart from the engine's.
func searching[Answer, Result any](ctx context.Context, v View, s Search, found func(Answer) error,
	search func(repair.Subject, repair.Bounds, func(Answer) error) (Result, error)) (result Result, _ error) {
	l, err := v.base.Layer(ctx)
	if err != nil {
		return result, public(err)
	}
	defer l.Release()
	var sub repair.Subject
	if sub.Setting.Origins, err = originsOf(ctx, l.View()); err != nil {
		return result, public(err)
	}
	var ended error
	err = l.Study(func(e *settle.Engine) (err error) {
		sub.Engine = e
		result, err = search(sub, s.bounds(), func(a Answer) error {
			if found != nil {
				ended = found(a)
			}
			return ended
		})
		if none, ok := errors.AsType[*repair.NoSuspectError](err); ok {
			ended = public(fault.List{{Message: none.Error(), Err: ErrNoSuchSuspect}}.Err())
		}
		return err
	})
	if err = cmp.Or(ended, public(err)); err != nil {
		return *new(Result), err
	}
	return result, nil
}

// DefaultResolveBudget is the time that [Engine.Resolve] searches for, unless told otherwise.
const DefaultResolveBudget = 10 * time.Second

// ResolveOptions configure [Engine.Resolve]. The zero value works.
type ResolveOptions struct {
	// Budget bounds the search for the smallest answer. When it runs out there is still
	// an answer, whereas the end of the context leaves none. Zero means
	// [DefaultResolveBudget], and a negative one means no search.
	Budget time.Duration
}

// A Resolution is what to give up so that no dilemma stands.
type Resolution struct {
	Choices []Choice // by round, and then as printed

	Dilemmas       int // that stand now
	Conflicts      int // that stand now; no choice is ever made between :monotonic sentences
	ConflictsAfter int // that would stand after the edits, which may open or shut a guard

	// OutOfTime says that the budget ran out. Fewer choices may then do, though no fewer
	// than AtLeast; forced ones may lack their mark; and another run may choose otherwise.
	OutOfTime bool
	AtLeast   int // the sum of a lower bound for each round; len(Choices) unless OutOfTime

	// Diagnosable says that one of the first few choices is a conclusion of :monotonic rules
	// from weaker facts. Those stay, where [View.Diagnose] would give up some of them.
	Diagnosable bool
}

// A Choice is a sentence to give up. It is a weakest member of a dilemma, and never :monotonic.
type Choice struct {
	Sentence Sentence
	Class    Class
	Position Position // of its premise, or else of a rule that concludes it
	Rule     string   // the name of that rule; empty if the sentence is told

	Round  int  // 1 for a dilemma that stands now, and n+1 for one that round n uncovers
	Forced bool // every smallest answer to its round has it

	// Edit is the form that gives it up: (retract S) if its premise is its one support,
	// and otherwise (nogood S), which defeats it and what is below it by genl. In a context it is
	// wrapped in set/in, and what is inherited is hidden by set/without, so it may be two forms.
	Edit string

	Context string // that tells what is at Position; none for the root
	Unkept  bool   // that is an edit of [View.With]
}

// Edit returns the edits of all the choices, for [Engine.Transact] or [Engine.WhatIf], even if they are about a context.
func (r Resolution) Edit() Edit {
	return TellFrom(Text("resolution", strings.Join(convert(r.Choices, func(c Choice) string { return c.Edit + "\n" }), "")))
}

// Resolve proposes the fewest sentences to give up so that no dilemma stands, counting on
// what falls with them. It tries them as a what-if, and repeats for the dilemmas that this
// uncovers. Among answers of one size, it gives up what comes first as printed.
//
// It keeps nothing, and fails as [Engine.Transact] does.
func (v View) Resolve(ctx context.Context, o ResolveOptions) (Resolution, error) {
	l, err := v.base.Layer(ctx)
	if err != nil {
		return Resolution{}, public(err)
	}
	defer l.Release()
	origins, err := originsOf(ctx, l.View())
	if err != nil {
		return Resolution{}, public(err)
	}
	var found resolve.Resolution
	err = l.Use(func(e *settle.Engine) (err error) {
		e.Profiler().Enter(profile.Resolution)
		found, err = resolve.Run(ctx, e, cmp.Or(o.Budget, DefaultResolveBudget))
		return err
	})
	if err != nil {
		return Resolution{}, public(err)
	}
	r := Resolution{
		Choices:  make([]Choice, len(found.Choices)),
		Dilemmas: found.Before.Dilemmas, Conflicts: found.Before.Conflicts, ConflictsAfter: found.After.Conflicts,
		OutOfTime: found.Cut, AtLeast: found.AtLeast,
	}
	for i := range found.Choices {
		c := &found.Choices[i]
		origin, edit := origins.Of(&c.Premise, c.Source), origins.Telling("(nogood "+c.Text+")")
		if c.Retract {
			edit = origins.Retraction(&c.Premise, c.Text)
		}
		r.Choices[i] = Choice{
			Sentence: sentenceOf(c.Denied, &c.Atom), Class: c.Class, Position: Position{Source: c.Source, Line: c.Line}, Rule: c.By,
			Round: c.Round, Forced: c.Forced, Edit: edit, Context: origin.Context, Unkept: origin.Unkept,
		}
	}
	const few = 16
	r.Diagnosable, err = explaining(ctx, View{base: l.View()}, explain.Options{}, func(x *explainer.Explainer) (bool, error) {
		return slices.ContainsFunc(found.Choices[:min(few, len(found.Choices))], func(c resolve.Choice) bool {
			return c.Round == 1 && x.Diagnosable(x.Find(c.Denied, &c.Atom))
		}), nil
	})
	return r, err
}
