package tms

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"strings"
	"sync"
	"time"

	"github.com/tms/tms/internal/lang/edn"
)

// ValueOf returns a Go value as a [Value]:
//
//	nil, a nil pointer                   nil
//	bool, integers, floats, string       the same; a string is never a symbol
//	*big.Int, *big.Rat                   an integer or a ratio
//	time.Time                            an instant
//	a slice or array                     a list
//	a map                                a map
//	a pointer                            what it points to
//	Value                                itself
func ValueOf(x any) (Value, error) {
	if v, ok := x.(Value); ok {
		return v, v.check()
	}
	form, err := formOf(reflect.ValueOf(x), KindString, edn.Limits{}.OrDefault().Depth)
	if err != nil {
		return Value{}, err
	}
	return fromEDN(&form), nil
}

// formOf converts x, with its strings as values of the kind text.
func formOf(x reflect.Value, text Kind, depth int) (edn.Value, error) {
	if depth == 0 {
		return edn.Value{}, errors.New("the value is nested too deeply, or holds itself")
	}
	if k := x.Kind(); !x.IsValid() || (k == reflect.Pointer || k == reflect.Interface) && x.IsNil() {
		return edn.Value{}, nil
	}
	switch x := x.Interface().(type) {
	case Value:
		return x.edn(), x.check()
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
		v := Value{kind: text, text: x.String()}
		if text == KindKeyword {
			v = Keyword(v.text)
		}
		return v.edn(), v.check()
	case k == reflect.Pointer || k == reflect.Interface:
		return formOf(x.Elem(), text, depth-1)
	case k == reflect.Slice || k == reflect.Array || k == reflect.Map:
		return collectionOf(x, text, depth-1)
	}
	return edn.Value{}, fmt.Errorf("a %s cannot be a value; give a number, string, time, slice, map or tms.Value", x.Type())
}

func collectionOf(x reflect.Value, text Kind, depth int) (edn.Value, error) {
	form, parts := edn.NewVector(), []reflect.Value(nil)
	for key, element := range x.Seq2() {
		if x.Kind() == reflect.Map {
			parts = append(parts, key)
		}
		parts = append(parts, element)
	}
	for _, part := range parts {
		item, err := formOf(part, text, depth)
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

// AtomOf returns the atom whose arguments are the exported fields of a struct, in
// order, each as by [ValueOf]. A field's tag adjusts that:
//
//	User string `tms:",symbol"`   // its strings are symbols; likewise ",keyword"
//	Note string `tms:"-"`         // it is left out
//	Doc  string `tms:"r"`         // Answer.ScanStruct fills it from ?r, and not from ?doc
func AtomOf(predicate string, record any) (Sentence, error) {
	x := reflect.Indirect(reflect.ValueOf(record))
	if x.Kind() != reflect.Struct {
		return Sentence{}, fmt.Errorf("a %T is not a struct; give a struct, or use Atom", record)
	}
	fields, err := fieldsOf(x.Type())
	if err != nil {
		return Sentence{}, err
	}
	s := Atom(predicate, make([]Value, len(fields))...)
	for i, f := range fields {
		form, err := formOf(x.Field(f.index), f.text, edn.Limits{}.OrDefault().Depth)
		if err != nil {
			return Sentence{}, fmt.Errorf("field %s: %w", x.Type().Field(f.index).Name, err)
		}
		s.Args[i] = fromEDN(&form)
	}
	return s, nil
}

type field struct {
	index int
	name  string // of its variable, without the ?
	text  Kind
}

var (
	fieldCache sync.Map // from reflect.Type to []field
	textKinds  = map[string]Kind{"": KindString, "symbol": KindSymbol, "keyword": KindKeyword}
)

func fieldsOf(t reflect.Type) (fields []field, err error) {
	if cached, ok := fieldCache.Load(t); ok {
		return cached.([]field), nil
	}
	for f := range t.Fields() {
		name, option, _ := strings.Cut(f.Tag.Get("tms"), ",")
		switch text, known := textKinds[option]; {
		case !f.IsExported() || name == "-":
		case !known:
			return nil, fmt.Errorf("field %s has the unknown option %q; use symbol or keyword", f.Name, option)
		case name == "":
			fields = append(fields, field{f.Index[0], f.Name, text})
		default:
			fields = append(fields, field{f.Index[0], strings.TrimPrefix(name, "?"), text})
		}
	}
	if len(fields) == 0 {
		return nil, fmt.Errorf("%s has no exported field", t)
	}
	fieldCache.Store(t, fields)
	return fields, nil
}

// Scan stores v where dst points, which may be at any type that [ValueOf] takes. A
// string takes the [Value.Text] of a string, symbol, keyword or UUID, and a float takes
// any number. Only a pointer or a Value takes nil. A number that does not fit is an error.
func (v Value) Scan(dst any) error {
	x := reflect.ValueOf(dst)
	if x.Kind() != reflect.Pointer || x.IsNil() {
		return fmt.Errorf("cannot scan into a %T; give a pointer to a variable", dst)
	}
	return v.store(x.Elem())
}

func (v Value) store(x reflect.Value) error {
	var ok bool
	switch dst := x.Addr().Interface().(type) {
	case *Value:
		*dst, ok = v, true
	case *time.Time:
		*dst, ok = v.Time()
	case *big.Rat:
		if exact, isExact := v.Rat(); isExact {
			ok = dst.Set(exact) != nil
		}
	case *big.Int:
		if n, whole := v.bigInt(); whole {
			ok = dst.Set(n) != nil
		}
	default:
		switch k := x.Kind(); {
		case k == reflect.Pointer && v.kind <= KindNil:
			x.SetZero()
			return nil
		case k == reflect.Pointer:
			x.Set(reflect.New(x.Type().Elem()))
			return v.store(x.Elem())
		case k == reflect.Map && v.kind == KindMap:
			return storeMap(v.Items(), x)
		case (k == reflect.Slice || k == reflect.Array) && (v.kind == KindList || v.kind == KindSet):
			return storeList(v.Items(), x)
		}
		ok = v.storeScalar(x)
	}
	if !ok {
		return fmt.Errorf("%s does not fit a Go %s; scan it into a tms.Value", edn.Excerpt(v.String()), x.Type())
	}
	return nil
}

func (v Value) bigInt() (*big.Int, bool) {
	if exact, ok := v.Rat(); ok && (v.kind == KindInt || v.kind == KindBigInt) {
		return exact.Num(), true
	}
	return nil, false
}

func (v Value) storeScalar(x reflect.Value) bool {
	if b, ok := v.Bool(); ok && x.Kind() == reflect.Bool {
		x.SetBool(b)
	} else if text, ok := v.Text(); ok && x.Kind() == reflect.String {
		x.SetString(text)
	} else if n, ok := v.Int(); ok && x.CanInt() && !x.OverflowInt(n) {
		x.SetInt(n)
	} else if n, ok := v.bigInt(); ok && x.CanUint() && n.IsUint64() && !x.OverflowUint(n.Uint64()) {
		x.SetUint(n.Uint64())
	} else if f, ok := v.Float(); ok && x.CanFloat() && !x.OverflowFloat(f) && (v.kind == KindFloat || !math.IsInf(f, 0)) {
		x.SetFloat(f)
	} else {
		return false
	}
	return true
}

func storeList(items []Value, x reflect.Value) error {
	if x.Kind() == reflect.Slice {
		x.Set(reflect.MakeSlice(x.Type(), len(items), len(items)))
	}
	if x.Len() != len(items) {
		return fmt.Errorf("%d elements do not fit a Go %s; scan them into a slice", len(items), x.Type())
	}
	for i, item := range items {
		if err := item.store(x.Index(i)); err != nil {
			return err
		}
	}
	return nil
}

func storeMap(items []Value, x reflect.Value) error {
	x.Set(reflect.MakeMap(x.Type()))
	for i := 0; i < len(items); i += 2 {
		key, element := reflect.New(x.Type().Key()).Elem(), reflect.New(x.Type().Elem()).Elem()
		if err := errors.Join(items[i].store(key), items[i+1].store(element)); err != nil {
			return err
		}
		if x.SetMapIndex(key, element); x.Len() <= i/2 {
			return fmt.Errorf("two keys make the same Go %s; scan them into a map with tms.Value keys", key.Type())
		}
	}
	return nil
}
