package tms_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/tms/tms"
)

// must panics on an error, so that it can wrap a call whole.
func must[T any](x T, err error) T {
	if err != nil {
		panic(err)
	}
	return x
}

func loaded(t testing.TB, o tms.Options, text string) *tms.Engine {
	t.Helper()
	e := must(tms.New(o))
	if _, err := e.Load(t.Context(), tms.Text("test.edn", text)); err != nil {
		t.Fatal(err)
	}
	return e
}

func dump(t testing.TB, v tms.View) []string {
	t.Helper()
	var out strings.Builder
	if err := v.Dump(t.Context(), &out); err != nil {
		t.Error(err)
	}
	return lines(out.String())
}

func lines(text string) []string {
	return strings.FieldsFunc(text, func(c rune) bool { return c == '\n' })
}

func printed[T interface{ String() string }](items []T) (texts []string) {
	for _, item := range items {
		texts = append(texts, item.String())
	}
	return texts
}

func same[T any](t testing.TB, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func as[E error](t testing.TB, err error) E {
	t.Helper()
	e, ok := errors.AsType[E](err)
	if !ok {
		t.Fatalf("got the error %v, and want a %T", err, e)
	}
	return e
}

func fails(t testing.TB, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, and want one with %q", err, want)
	}
}

// marked returns the sorted answers of a body, each after its status.
func marked(t testing.TB, v tms.View, body string, args ...any) (texts []string) {
	t.Helper()
	answers := must(v.Find(t.Context(), body, args...))
	if err := answers.Sort(t.Context()); err != nil {
		t.Fatal(err)
	}
	for status, answer := range answers.Marked() {
		texts = append(texts, status.String()+" "+answer.String())
	}
	return texts
}
