package tms_test

import (
	"math"
	"math/big"
	"reflect"
	"testing"
	"time"

	"github.com/tms/tms"
)

func TestGoValuesComeBackAsTheyWent(t *testing.T) {
	for text, x := range map[string]any{
		"true": true, "-3": int8(-3), "18446744073709551615N": uint64(math.MaxUint64), "2.0": 2.0, `"a\nb"`: "a\nb",
		"1/3": big.NewRat(1, 3), "[[1 2] [3 4]]": [][2]int{{1, 2}, {3, 4}}, `{"a" 1 "b" nil}`: map[string]*int{"a": new(1), "b": nil},
		`#inst "2024-03-31T00:00:00Z"`: time.Date(2024, 3, 31, 0, 0, 0, 0, time.UTC), ":k": tms.Keyword("k"),
		"36893488147419103232N": new(big.Int).Lsh(big.NewInt(1), 65),
	} {
		v, back := must(tms.ValueOf(x)), reflect.New(reflect.TypeOf(x))
		same(t, v.String(), text)
		must(0, v.Scan(back.Interface()))
		if v != must(tms.ParseValue(text)) || !reflect.DeepEqual(back.Elem().Interface(), x) {
			t.Errorf("%s comes back as %v", text, back.Elem())
		}
		e := must(tms.New(tms.Options{}))
		must(e.Apply(t.Context(), tms.Tell("(p $1)", x)))
		same(t, must(tms.Collect[tms.Value](must(e.Find(t.Context(), "(p ?x)"))))[0] == v, true)
	}
}

func TestValuesAreEqualAsInTheLanguage(t *testing.T) {
	same(t, tms.Float(math.Copysign(0, -1)) == tms.Float(0), true)
	same(t, tms.Float(-math.NaN()) == must(tms.ParseValue("##NaN")), true)
	same(t, must(tms.ParseValue("(1 {:b 2 :a 1})")) == must(tms.ParseValue("[1 {:a 1 :b 2}]")), true)
	same(t, tms.Int(1) == tms.Float(1) || tms.String("a") == tms.Symbol("a"), false)
}

func TestScanLosesNothingSilently(t *testing.T) {
	for text, dst := range map[string]any{
		"300": new(int8), "-1": new(uint), "1.5": new(int), "nil": new(string), "1": new(string), "1e99": new(float32),
		"1/2": new(big.Int), "[1]": new([2]int), `{a 1 "a" 2}`: new(map[string]int), `"true"`: new(bool),
	} {
		fails(t, must(tms.ParseValue(text)).Scan(dst), "scan ")
	}
	fails(t, tms.Int(1).Scan(1), "pointer")
	cycle := []any{nil}
	cycle[0] = cycle
	_, err := tms.ValueOf(cycle)
	fails(t, err, "holds itself")
}

func TestStructsMapToFacts(t *testing.T) {
	type grant struct {
		User  string   `tms:"who,symbol"`
		Roles []string `tms:",keyword"`
		Level *int
		Note  string `tms:"-"`
	}
	e, want := must(tms.New(tms.Options{})), grant{User: "Ann", Roles: []string{"dev", "ops"}}
	fact := must(tms.AtomOf("grant", &want))
	same(t, fact.Equal(must(tms.ParseSentence("(grant Ann [:dev :ops] $1)", nil))), true)
	must(e.Apply(t.Context(), tms.TellFacts(fact)))
	same(t, must(tms.Collect[grant](must(e.Find(t.Context(), "(grant ?who ?roles ?level)")))), []grant{want})

	_, err := tms.Collect[grant](must(e.Find(t.Context(), "(grant ?user ?roles ?level)")))
	fails(t, err, "?who is not among")
	_, err = tms.AtomOf("grant", grant{User: "two words"})
	fails(t, err, "field User")
	_, err = tms.AtomOf("grant", 1)
	fails(t, err, "not a struct")
}
