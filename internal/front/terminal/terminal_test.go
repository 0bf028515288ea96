package terminal

import (
	"context"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/front/option"
	"github.com/tms/tms/internal/front/render"
	"github.com/tms/tms/internal/front/request"
)

func TestComplaints(t *testing.T) {
	kb, err := tms.New(tms.Options{})
	if err != nil {
		t.Fatal(err)
	}
	_, inForm := request.Sentence(kb.View, "(p ?x)")
	for err, want := range map[error]string{
		ErrNegative:            "",
		option.Usagef("\x1b?"): "tms: \\u001b?\n  see: tms help ask\n",
		inForm:                 "  1 | (p ?x)\n    |    ^\n",
	} {
		var stderr strings.Builder
		term := New(t.Context(), nil, io.Discard, &stderr)
		term.Help = "tms help ask"
		term.Complain(err)
		if got := stderr.String(); !strings.HasSuffix(strings.ToLower(got), want) || want == "" && got != "" {
			t.Errorf("%v gives %q", err, got)
		}
	}
}

func TestANoteIsOnlyForText(t *testing.T) {
	result := request.Textf(1, "one\n")
	result.Note, result.Negative = "a note", true
	for format, want := range map[render.Format]string{render.Text: "tms: a note\none\n", render.JSON: "1\n"} {
		var both strings.Builder
		term := New(t.Context(), nil, &both, &both)
		if err := errors.Join(term.Print(nil, format, result), term.Out.Flush()); !errors.Is(err, ErrNegative) || both.String() != want {
			t.Errorf("%s gives %q, %v", format, &both, err)
		}
	}
}

func TestCommittedWorkOutlivesItsTimeout(t *testing.T) {
	term := New(t.Context(), nil, io.Discard, io.Discard)
	term.Timeout = time.Nanosecond
	ctx, cancel := term.Begin(t.Context())
	defer cancel()
	<-ctx.Done()
	if !errors.Is(context.Cause(ctx), ErrTimedOut) || term.Committed().Err() != nil {
		t.Errorf("the work ended with %v, and its report with %v", context.Cause(ctx), term.Committed().Err())
	}
}

func TestSampleShowsTheRare(t *testing.T) {
	var changes []tms.Change
	for i := range 100 {
		changes = append(changes, tms.Change{Sentence: tms.Atom("p" + strconv.Itoa(i/10)), Is: tms.Believed})
	}
	changes[99].Is = tms.Contested
	var got []string
	for _, c := range sample(changes, 3) {
		got = append(got, c.Sentence.Predicate+" "+c.Is.String())
	}
	if want := []string{"p0 believed", "p1 believed", "p9 contested"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
