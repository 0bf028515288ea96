package settle

import (
	"context"
	"strings"
	"testing"

	"github.com/tms/tms/internal/belief/dump"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
)

// try applies the forms of text and settles them, and leaves the transaction open.
func try(ctx context.Context, e *Engine, text string) error {
	e.Begin(ctx)
	if err := apply(e, text); err != nil {
		return err
	}
	return e.Settle()
}

func apply(e *Engine, text string) error {
	values, err := edn.Parse(text, edn.Limits{})
	if err != nil {
		return err
	}
	forms := make([]rule.Form, len(values))
	for i := range values {
		if err := rule.Check(&values[i], &rule.Options{Hosts: func(name string) bool { return name == "host" }}, &forms[i]); err != nil {
			return err
		}
	}
	source, err := e.Source("test")
	if err != nil {
		return err
	}
	return e.Apply(source, forms)
}

func transact(ctx context.Context, e *Engine, text string) error {
	err := try(ctx, e, text)
	if err != nil {
		e.Rollback()
	} else {
		e.Commit()
	}
	return err
}

func must(t testing.TB, e *Engine, text string) {
	t.Helper()
	if err := transact(t.Context(), e, text); err != nil {
		t.Fatal(err)
	}
}

func dumped(e *Engine) []string {
	var out strings.Builder
	r := e.Beliefs.NewView()
	r.Begin(context.Background())
	if err := dump.Write(r, &out); err != nil {
		panic(err)
	}
	return strings.FieldsFunc(out.String(), func(r rune) bool { return r == '\n' })
}
