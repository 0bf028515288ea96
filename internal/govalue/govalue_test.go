package govalue_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/govalue"
	"github.com/tms/tms/internal/lang/edn"
)

func formOf(v tms.Value) (edn.Value, error) {
	forms, err := edn.Parse(v.String(), edn.Limits{})
	if err != nil {
		return edn.Value{}, err
	}
	return forms[0], nil
}

var codec = govalue.Codec[tms.Value]{FormOf: formOf, KindOf: func(v tms.Value) edn.Kind { return edn.Kind(v.Kind() - 1) }}

func TestGoValuesComeBackAsTheyWent(t *testing.T) {
	for want, x := range map[string]any{
		"18446744073709551615": uint64(1<<64 - 1),
		"{:a (1.5 nil)}":       map[string][]*float64{"a": {new(1.5), nil}},
		"(Ann 2)":              [2]tms.Value{tms.Symbol("Ann"), tms.Int(2)},
	} {
		form, err := codec.Form(reflect.ValueOf(x), edn.Keyword)
		if err != nil {
			t.Fatal(err)
		}
		v, err := tms.ParseValue(form.String())
		if expected, _ := tms.ParseValue(want); err != nil || v != expected {
			t.Errorf("got %v and %v, want %s", v, err, want)
		}
		back := reflect.New(reflect.TypeOf(x)).Elem()
		if err := codec.Scan(v, back); err != nil || !reflect.DeepEqual(back.Interface(), x) {
			t.Errorf("%s scans as %v: %v", want, back, err)
		}
	}
}

func TestWhatDoesNotFitIsAnError(t *testing.T) {
	loop := []any{nil}
	loop[0] = loop
	for want, x := range map[string]any{"holds itself": loop, "would be a variable": "?x", "cannot be a value": t.Log} {
		if _, err := codec.Form(reflect.ValueOf(x), edn.Symbol); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if err := codec.Scan(tms.Int(300), reflect.ValueOf(new(int8)).Elem()); err == nil {
		t.Error("300 fits an int8")
	}
}

func TestAnArgumentIsOnlyEverAValue(t *testing.T) {
	for text, want := range map[string]string{
		"(p $1 (q $1))": `(p "a) (b" (q "a) (b"))`,
		"($1 x)":        "cannot start a list",
		"(p $2)":        "has no argument",
		"(p)":           "use every argument",
	} {
		forms, _ := edn.Parse(text, edn.Limits{})
		err := govalue.Bind(forms, []any{"a) (b"}, func(x any) (edn.Value, error) { return codec.Form(reflect.ValueOf(x), edn.String) },
			func(*edn.Value) bool { return true })
		got := forms[0].String()
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s gives %s, want %s", text, got, want)
		}
	}
}
