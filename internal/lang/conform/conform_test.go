package conform_test

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/tms/tms/internal/lang/conform"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/settle"
)

// transact settles some forms, and returns each fault after its line.
func transact(t *testing.T, e *settle.Engine, text string) (faults string) {
	t.Helper()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
	}
	values, err := edn.Parse(text, edn.Limits{})
	check(err)
	forms := make([]rule.Form, len(values))
	for i := range forms {
		check(rule.Check(&values[i], &rule.Options{}, &forms[i]))
	}
	e.Begin(t.Context())
	source, err := e.Source("kb.edn")
	check(err)
	check(e.Apply(source, forms))
	err = e.Settle()
	misfits, ok := errors.AsType[*conform.Error](err)
	if !ok {
		check(err)
		e.Commit()
		return ""
	}
	for _, f := range misfits.Faults {
		faults += fmt.Sprintf("%d: %s\n", f.Pos.Line, f.Message)
	}
	return faults
}

func TestATransactionIsJudgedByThePremisesThatItLeaves(t *testing.T) {
	const (
		age    = "(set/schema (age [who :symbol] [years :int]))"
		nick   = "(set/schema (nick [who :symbol] [name :string :optional]))"
		closed = "(set/schema :closed)"
	)
	for _, c := range []struct{ before, forms, want string }{
		{age + nick, `(age ann 7) (nick ann nil) (other "x")`, ""},
		{age, "(age ann 7)\n(age bo \"8\")", `2: "8" does not fit [years :int] in the schema of age (kb.edn:1); write 8`},
		{age, "(not (age ann nil))", "1: nil does not fit [years :int]"},
		{age, "(age ann)", "1: age has 1 argument here"},
		{age, "(age ann x) (retract (age ann x))", ""},
		{"\n(age ann x)", age, "2: x does not fit"},
		{age, "(set/schema (age [who :any]))", "1: age has another schema"},
		{age, "(set/schema (age [who :any])) (retract " + age + ")", ""},
		{age, "(implies (p ?x) (age ?x old))", "1: old does not fit"},
		{"(implies (age ?x ?y) (nick ?x ?y))", age + nick, "1: ?y can never be both [years :int]"},
		{nick, "(implies (and (nick ?x ?n) (evaluate ?m (+ ?n 1))) (p ?m))", "1: ?n can never be both"},
		{nick, "(implies (agg/sum ?s ?n (nick _ ?n)) (p ?s))", "1: ?n can never be both"},
		{age, "(implies (and (age ?x ?y) (< ?y 1.5)) (p ?x))", ""},
		{age + nick, "(genl age nick)", "1: no (age"},
		{age + closed, "(implies (aeg ?x _) (p ?x))", "1: aeg has no schema and no rule concludes it"},
		{age + closed, "(implies (age ?x _) (p ?x)) (genl p q) (implies (q ?x) (r ?x))", ""},
		{age + closed + "(genl age p)\n(implies (p ?x _) (q ?x))", "(retract (genl age p))", "2: p has no schema"},
	} {
		e := settle.New(settle.Options{})
		if faults := transact(t, e, c.before); faults != "" {
			t.Fatalf("%s gives %s", c.before, faults)
		}
		if got := transact(t, e, c.forms); !strings.HasPrefix(got, c.want) || strings.Count(got, "\n") != min(len(c.want), 1) {
			t.Errorf("%s after %s gives %q; want %s", c.forms, c.before, got, cmp.Or(c.want, "no fault"))
		}
	}
}
