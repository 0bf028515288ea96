package value

import (
	"strings"
	"testing"

	"github.com/tms/tms/internal/lang/edn"
)

// A row of the tables is all that a built-in needs, so each row must hold to its signature.
func TestBuiltinsKeepToTheirSignatures(t *testing.T) {
	table := NewTable(edn.Limits{})
	text := table.Intern(&edn.Value{Kind: edn.String, Text: "a"})
	sample := [...]ID{Anything: text, Numbers: table.Int(6), Integers: table.Int(6), Strings: text, Ordered: text}
	check := func(s Signature, result ID, err error) {
		k := table.key(result)
		fits := [...]bool{Anything: true, Numbers: k.isNumber(), Integers: k.kind == edn.Int, Strings: k.kind == edn.String, Ordered: result == text}
		if err != nil || !fits[s.Gives] {
			t.Errorf("%s gave %s, %v", s.Name, table.String(result), err)
		}
	}
	for _, name := range Funcs.Names("") {
		f, _ := Funcs.Named(name)
		least, _ := f.Arity()
		arg := sample[f.Signature().Takes]
		result, err := table.Apply(f, []ID{arg, arg, arg}[:least])
		check(f.Signature(), result, err)
	}
	for f := range Fold(len(folds)) {
		a := NewAccumulator(f)
		a.Add(table, sample[f.Signature().Takes])
		result, err := a.Result(table)
		check(f.Signature(), result, err)
	}
	for op := range Test(len(tests)) {
		arg := sample[op.Signature().Takes]
		if _, err := table.Test(op, arg, arg); err != nil || (op > NumEq) != strings.HasPrefix(op.String(), "str/") {
			t.Errorf("%s is misnamed, or fails: %v", op, err)
		}
	}
}
