package request

import (
	"bufio"
	"errors"
	"strings"
	"testing"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/front/option"
	"github.com/tms/tms/internal/front/render"
)

const birds = `(set/default (implies (bird ?x) (flies ?x))) (bird Robin) (bird Opus) (not (flies Opus))
	(set/default (shy Robin)) (set/default (not (shy Robin)))`

func loaded(t *testing.T, text string) Base {
	t.Helper()
	kb, err := tms.New(tms.Options{ReloadFiles: true})
	if err == nil {
		_, err = kb.Load(t.Context(), tms.Text("birds.edn", text))
	}
	if err != nil {
		t.Fatal(err)
	}
	return Base{Engine: kb}
}

// answer parses arguments that are separated by |, as a front end would.
func answer(t *testing.T, b Base, kind *Kind, args string, edits ...tms.Edit) (Result, render.Format, error) {
	t.Helper()
	fs := option.NewSet()
	r := kind.New(fs)
	option.Choice(fs, &r.Format, "format", kind.Formats, "")
	if err := fs.Parse(strings.FieldsFunc(args, func(c rune) bool { return c == '|' })); err != nil || !kind.Forms.Allows(fs.NArg()) {
		t.Fatalf("%s is wrong usage: %v", args, err)
	}
	r.Base, r.Forms, r.Edits = b, fs.Args(), edits
	result, err := r.Answer(t.Context())
	return result, r.Format, err
}

func TestAnswers(t *testing.T) {
	b := loaded(t, birds)
	for _, c := range []struct {
		kind       *Kind
		args, want string
		note       string
		negative   bool
	}{
		{kind: Query, args: "(bird ?x)", want: "?x Opus\n?x Robin\n"},
		{kind: Query, args: "(bird ?x)|--format=csv|--firm", want: "x\nOpus\nRobin\n"},
		{kind: Query, args: "(shy ?x)|--count", want: "1\n", note: "1 match in doubt"},
		{kind: Query, args: "(shy ?x)|--firm", note: "no firm matches"},
		{kind: Ask, args: "(flies Robin)|--format=edn", want: "{:sentence (flies Robin) :verdict :believed :class :default}\n"},
		{kind: Ask, args: "(flies Opus)", want: "defeated\n", negative: true},
		{kind: Explain, args: "(flies Robin)|(flies Opus)|--format=dot", want: "digraph"},
		{kind: Explain, args: "--format=json|--limit=all", want: `"dilemmas":1`},
		{kind: Dump, want: "defeated (flies Opus)\n"},
		{kind: Check, want: "failed: 1 dilemma", negative: true},
		{kind: Check, args: "--schema", want: "(set/schema (bird "},
		{kind: Resolve, args: "--edits", want: "(shy Robin)"},
		{kind: Sources, want: "birds.edn"},
	} {
		result, format, err := answer(t, b, c.kind, c.args)
		var text strings.Builder
		if out := bufio.NewWriter(&text); err == nil {
			err = errors.Join(result.Write(Printer{out, format, Plain}), out.Flush())
		}
		if err != nil || !strings.Contains(text.String(), c.want) || result.Negative != c.negative ||
			!strings.Contains(result.Note, c.note) || c.note == "" && result.Note != "" {
			t.Errorf("%s %s gives %q, %+v, %v", c.kind.Doing, c.args, &text, result, err)
		}
	}
}

func TestAnErrorNamesTheFormThatItIsIn(t *testing.T) {
	_, _, err := answer(t, loaded(t, birds), Explain, "(bird Robin)|(bird")
	_, refused := errors.AsType[*tms.RefusalError](err)
	if form, ok := errors.AsType[*FormError](err); !ok || !refused || form.Text != "(bird" {
		t.Errorf("got %#v", err)
	}
}

func TestOnlyAFinalBaseRefusesANearMiss(t *testing.T) {
	b := loaded(t, "(user Ann) (suspended Ann)")
	for _, b.Final = range []bool{false, true} {
		_, _, queryErr := answer(t, b, Query, "(and (user ?u) (unknown (suspnded ?u)))")
		_, _, editErr := answer(t, b, WhatIf, "", tms.Tell("(implies (suspnded ?u) (out ?u))"))
		for _, err := range []error{queryErr, editErr} {
			if (err != nil) != b.Final || err != nil && !strings.Contains(err.Error(), "did you mean suspended?") {
				t.Errorf("with Final %v: %v", b.Final, err)
			}
		}
	}
}
