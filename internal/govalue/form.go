// Package govalue converts between the values of a Go program and those of EDN, by reflection.
// Any number of goroutines may use it.
package govalue

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
)

// Value is the API's own type of value, as far as a conversion reads it.
type Value[V any] interface {
	fmt.Stringer
	Bool() (bool, bool)
	Int() (int64, bool)
	Float() (float64, bool)
	Rat() (*big.Rat, bool)
	Text() (string, bool)
	Time() (time.Time, bool)
	Items() []V
}

// A Codec converts Go values, which may be or hold a V.
type Codec[V Value[V]] struct {
	KindOf func(V) edn.Kind // Vector for any list, and Nil for no value
	FormOf func(V) (edn.Value, error)
}

// Form returns x as a form, with its strings as values of the kind text.
func (c *Codec[V]) Form(x reflect.Value, text edn.Kind) (edn.Value, error) {
	return c.form(x, text, edn.Limits{}.OrDefault().Depth)
}

func (c *Codec[V]) form(x reflect.Value, text edn.Kind, depth int) (edn.Value, error) {
	if depth == 0 {
		return edn.Value{}, errEndless
	}
	if k := x.Kind(); !x.IsValid() || (k == reflect.Pointer || k == reflect.Interface) && x.IsNil() {
		return edn.Value{}, nil
	}
	switch x := x.Interface().(type) {
	case V:
		return c.FormOf(x)
	case time.Time:
		return edn.NewInst(x)
	case *big.Int:
		return edn.NewBigInt(x), nil
	case *big.Rat:
		return edn.NewRatio(x), nil
	}
	switch k := x.Kind(); {
	case k == reflect.Bool:
		return edn.NewBool(x.Bool()), nil
	case x.CanInt():
		return edn.NewInt(x.Int()), nil
	case x.CanUint():
		return edn.NewBigInt(new(big.Int).SetUint64(x.Uint())), nil
	case x.CanFloat():
		return edn.NewFloat(x.Float()), nil
	case k == reflect.String:
		v := edn.Value{Kind: text, Text: x.String()}
		if text == edn.Keyword {
			v.Text = ":" + strings.TrimPrefix(v.Text, ":")
		}
		return v, CheckText(text, v.Text)
	case k == reflect.Pointer || k == reflect.Interface:
		return c.form(x.Elem(), text, depth-1)
	case k == reflect.Slice || k == reflect.Array || k == reflect.Map:
		return c.collection(x, text, depth-1)
	}
	return edn.Value{}, fmt.Errorf("a %s cannot be a value; give a number, string, time, slice, map or tms.Value", x.Type())
}

func (c *Codec[V]) collection(x reflect.Value, text edn.Kind, depth int) (edn.Value, error) {
	form, parts := edn.NewVector(), []reflect.Value(nil)
	for key, element := range x.Seq2() {
		if x.Kind() == reflect.Map {
			parts = append(parts, key)
		}
		parts = append(parts, element)
	}
	for _, part := range parts {
		item, err := c.form(part, text, depth)
		if err != nil {
			return form, err
		}
		form.Items = append(form.Items, item)
	}
	if x.Kind() == reflect.Map {
		form.Kind = edn.Map
	}
	return form, form.CheckMembers()
}

// CheckText returns why a text cannot be that of a value of some kind, if it cannot.
func CheckText(kind edn.Kind, text string) (err error) {
	switch {
	case kind == edn.String && !utf8.ValidString(text):
		return fmt.Errorf("the string %q is not valid UTF-8; convert or encode it", edn.Excerpt(text))
	case kind == edn.Symbol && (text == "_" || strings.HasPrefix(text, "?")):
		return fmt.Errorf("the symbol %s would be a variable; give it as a string", edn.Excerpt(text))
	case kind == edn.Symbol:
		_, err = edn.NewSymbol(text)
	case kind == edn.Keyword:
		_, err = edn.NewKeyword(text)
	}
	if err != nil {
		return fmt.Errorf(`"%s" is not a name: %w`, edn.Excerpt(text), err)
	}
	return nil
}

// A Field is a field of a struct that stands for an argument of an atom, or for a variable.
type Field struct {
	Index int
	Name  string   // of its variable, without the ?
	Text  edn.Kind // of its strings
}

var (
	fieldCache sync.Map // from reflect.Type to []Field
	textKinds  = map[string]edn.Kind{"": edn.String, "symbol": edn.Symbol, "keyword": edn.Keyword}
)

// Fields returns the exported fields of a struct, as their tags describe them.
func Fields(t reflect.Type) (fields []Field, err error) {
	if cached, ok := fieldCache.Load(t); ok {
		return cached.([]Field), nil
	}
	for f := range t.Fields() {
		name, option, _ := strings.Cut(f.Tag.Get("tms"), ",")
		switch text, known := textKinds[option]; {
		case !f.IsExported() || name == "-":
		case !known:
			return nil, fmt.Errorf("field %s has the unknown option %q; use symbol or keyword", f.Name, option)
		default:
			fields = append(fields, Field{f.Index[0], strings.TrimPrefix(cmp.Or(name, f.Name), "?"), text})
		}
	}
	if len(fields) == 0 {
		return nil, fmt.Errorf("%s has no exported field", t)
	}
	fieldCache.Store(t, fields)
	return fields, nil
}

// Bind puts arguments in place of the symbols $1, $2 and so on among the items of some forms.
// Every argument must be used. One that is packed stays so only as an item of a form that isFact picks.
func Bind(forms []edn.Value, args []any, formOf func(any) (edn.Value, error), isFact func(*edn.Value) bool) error {
	b := binder{args, make([]bool, len(args)), formOf}
	for i := range forms {
		if err := b.within(&forms[i], isFact(&forms[i])); err != nil {
			return err
		}
	}
	if i := slices.Index(b.used, false); i >= 0 {
		return edn.Errorf(edn.Pos{}, "the text has no $%d for its argument; use every argument", i+1)
	}
	return nil
}

type binder struct {
	args   []any
	used   []bool
	formOf func(any) (edn.Value, error)
}

// within binds the parameters among v's items. It recurses no deeper than the reader let v nest.
func (b *binder) within(v *edn.Value, isFact bool) (err error) {
	for i := range v.Items {
		item := &v.Items[i]
		n, isParameter := parameter(item)
		switch pos := item.Pos; {
		case !isParameter:
			err = b.within(item, false)
		case i == 0 && v.Kind == edn.List:
			err = edn.Errorf(pos, "%s is a value, and cannot start a list; write the name in the text, or in Go use Atom for a predicate that varies", item.Text)
		case n > len(b.args):
			err = edn.Errorf(pos, "%s has no argument; give one, or write a value in its place", item.Text)
		default:
			if *item, err = b.formOf(b.args[n-1]); item.Kind == edn.Packed && !isFact {
				*item = item.Unpack()
			}
			if item.Kind == edn.Symbol && item.Text == "&" && v.IsSequence() && !rule.IsGround(v) {
				err = errors.New("the symbol & would be part of a pattern; give it as a string")
			}
			item.Pos, b.used[n-1], err = pos, true, At(pos, err)
		}
		if err != nil {
			return err
		}
	}
	if len(b.args) == 0 {
		return nil
	}
	return v.CheckMembers()
}

func parameter(v *edn.Value) (n int, ok bool) {
	digits, ok := strings.CutPrefix(v.Text, "$")
	if !ok || v.Kind != edn.Symbol {
		return 0, false
	}
	n, err := strconv.Atoi(digits)
	return n, err == nil && n > 0
}

// At gives the error of a Go value, if any, the position of its use.
func At(pos edn.Pos, err error) error {
	if err == nil {
		return nil
	}
	placed := edn.Error{Msg: err.Error()}
	if e, ok := errors.AsType[*edn.Error](err); ok {
		placed = *e
	}
	placed.Pos = pos
	return &placed
}
