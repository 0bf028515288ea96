package builtin

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/schema"
	"github.com/tms/tms/internal/store/value"
)

// read returns the name and the arguments of a call.
func read(t *value.Table, text string) (name string, args []value.ID) {
	forms, err := edn.Parse(text, edn.Limits{})
	if err != nil {
		panic(err)
	}
	for i := range forms[0].Items[1:] {
		args = append(args, t.Intern(&forms[0].Items[i+1]))
	}
	return forms[0].Items[0].Text, args
}

// compute applies a function or a test.
func compute(t *value.Table, name string, args ...value.ID) (value.ID, error) {
	if op, ok := Tests.Named(name); ok {
		holds, err := Holds(t, op, args[0], args[1])
		if err != nil {
			return value.Failed, err
		}
		return call{value.Call{Table: t}}.Result(edn.NewBool(holds))
	}
	f, _ := Funcs.Named(name)
	return Apply(t, f, args)
}

// run returns the printed result of a call, or its failure after "! ".
func run(t *value.Table, text string) string {
	name, args := read(t, text)
	id, err := compute(t, name, args...)
	if err != nil {
		return fmt.Sprint("! ", err)
	}
	return t.String(id)
}

func definitions() []*Definition { return slices.AppendSeq(slices.Collect(Funcs.All()), Tests.All()) }

func TestEveryExampleGivesItsResult(t *testing.T) {
	table := value.NewTable(edn.Limits{})
	for _, d := range definitions() {
		if got := run(table, d.Example); got != d.Result || !strings.HasPrefix(d.Example, "("+d.Name+" ") {
			t.Errorf("%s: %s gives %s, want %s", d.Name, d.Example, got, d.Result)
		}
		if !slices.Contains(Topics, d.Topic) {
			t.Errorf("%s is under no topic", d.Name)
		}
	}
	if len(Funcs.rows) > 1<<8 || len(Tests.rows) > 1<<7 {
		t.Error("a table has outgrown the type of its numbers")
	}
}

// The schemas refuse rules on the word of the domains, so a built-in must work on nothing else, and give nothing else.
func TestBuiltinsKeepToTheirDomains(t *testing.T) {
	table := value.NewTable(edn.Limits{})
	_, samples := read(table, `(_ nil true 0 2 -1 9223372036854775807 99999999999999999999 1/2 1.5M 2.5 ##NaN ##Inf \a "" "é" "1" "1h" a :hour :nfd
		#inst "2024-01-01" #uuid "00000000-0000-0000-0000-000000000000" [] [2 1] (a b) {:hour 1} #{2} #t 1)`)
	var try func(d *Definition, args []value.ID)
	try = func(d *Definition, args []value.ID) {
		least, most := d.Arity()
		if len(args) < min(most, max(least+1, 2), 3) {
			for _, next := range samples {
				try(d, append(args, next))
			}
		}
		if len(args) < least {
			return
		}
		result, err := compute(table, d.Name, args...)
		if (err != nil) != (result == value.Failed) || result == value.None {
			t.Fatalf("%s of %v gives %v, %v", d.Name, args, result, err)
		}
		if err != nil {
			return
		}
		var given []schema.Kinds
		for i, arg := range args {
			if given = append(given, schema.KindsOf(table.Kind(arg))); !d.Takes(i, len(args)).Has(table.Kind(arg)) {
				t.Fatalf("%s takes %s", d.Name, table.String(arg))
			}
		}
		if !d.Gives(given).Has(table.Kind(result)) {
			t.Fatalf("%s gives %s", d.Name, table.String(result))
		}
	}
	for _, d := range definitions() {
		try(d, nil)
	}
}
