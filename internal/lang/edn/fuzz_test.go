package edn

import (
	"fmt"
	"io"
	"math"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/iotest"
	"time"
)

// places lists the position of every value under forms.
func places(forms []Value) (all []Pos) {
	for i := range forms {
		all = append(append(all, forms[i].Pos), places(forms[i].Items)...)
	}
	return all
}

func checkReadsBack(t *testing.T, v *Value) {
	t.Helper()
	text := v.String()
	again, err := Parse(text, Limits{})
	if err != nil || len(again) != 1 || !Equal(v, &again[0]) || again[0].String() != text {
		t.Fatalf("%q reads back as %q, %v", text, show(again), err)
	}
	if strings.ContainsFunc(text, hidden) {
		t.Fatalf("%q holds a raw control character", text)
	}
}

// FuzzReader checks that how the input is split into reads changes nothing, that
// what is printed reads back, and that equal text means equal values.
func FuzzReader(f *testing.F) {
	for _, c := range accepted {
		f.Add(c.text, uint8(0))
	}
	for _, c := range refused {
		f.Add(c.text, uint8(3))
	}
	f.Fuzz(func(t *testing.T, text string, split uint8) {
		forms, err := Parse(text, Limits{})
		cut := min(int(split), len(text))
		src := io.MultiReader(strings.NewReader(text[:cut]), iotest.OneByteReader(strings.NewReader(text[cut:])))
		streamed, streamErr := drain(NewReader(iotest.DataErrReader(src), Limits{}))
		if fmt.Sprint(err) != fmt.Sprint(streamErr) {
			t.Fatalf("whole: %v; in pieces: %v", err, streamErr)
		}
		if err != nil {
			if strings.ContainsFunc(err.Error(), hidden) {
				t.Fatalf("%q holds a raw control character", err)
			}
			return
		}
		if show(forms) != show(streamed) || fmt.Sprint(places(forms)) != fmt.Sprint(places(streamed)) {
			t.Fatalf("whole: %s at %v; in pieces: %s at %v", show(forms), places(forms), show(streamed), places(streamed))
		}
		for i := range forms {
			checkReadsBack(t, &forms[i])
			if Equal(&forms[0], &forms[i]) != (string(AppendValue(nil, &forms[0])) == string(AppendValue(nil, &forms[i]))) {
				t.Fatalf("Equal and String disagree on %s and %s", forms[0], forms[i])
			}
		}
	})
}

// FuzzConstructors checks that no text from a Go caller makes a value that prints as another.
func FuzzConstructors(f *testing.F) {
	for _, text := range []string{"a", "", "nil", "a b", "a)", "1a", "-1", ":a", "::a", "#a", "a/", "\xff", "\ufeffa", "1.50", "a;b", `a"`} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, build := range []func(string) (Value, error){NewSymbol, NewKeyword, NewDecimal} {
			if v, err := build(text); err == nil {
				checkReadsBack(t, &v)
			}
		}
		v := NewString(text)
		checkReadsBack(t, &v)
	})
}

func TestBuiltValuesReadBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		inst, err := NewInst(time.Unix(random.Int64N(1<<37), random.Int64N(1e9)))
		if err != nil {
			t.Fatal(err)
		}
		v := NewList(
			NewFloat(math.Float64frombits(random.Uint64())), NewBool(random.IntN(2) == 0), inst,
			NewBigInt(new(big.Int).Lsh(big.NewInt(random.Int64()-random.Int64()), random.UintN(4))),
			NewVector(NewRatio(big.NewRat(random.Int64N(41)-20, random.Int64N(9)+1))),
		)
		checkReadsBack(t, &v)
	}
	if _, err := NewInst(time.Date(10000, 1, 1, 0, 0, 0, 0, time.UTC)); err == nil {
		t.Error("the year 10000 is accepted")
	}
}
