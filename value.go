package tms

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"strings"
	"time"

	"github.com/tms/tms/internal/govalue"
	"github.com/tms/tms/internal/kb"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/internal/store/value"
)

// A Value is an immutable EDN value. Two are == exactly when the language has them
// equal, so a Value can be the key of a map. The zero Value is no value at all.
//
// The constructors check nothing. A value that EDN cannot spell, such as a symbol
// with a space in it, is refused when it is told, and is in no belief.
type Value struct {
	kind Kind
	word uint64 // a Boolean, a character, or the bits of a 64-bit number
	text string // any other scalar's text, or the printed form of a collection
}

// A Kind is the type of a [Value].
type Kind uint8

// The kinds. A list equals the vector of the same elements, and both are of KindList.
const (
	KindNone    Kind = 0
	KindNil          = Kind(edn.Nil + 1)
	KindBool         = Kind(edn.Bool + 1)
	KindInt          = Kind(edn.Int + 1)
	KindBigInt       = Kind(edn.BigInt + 1)
	KindRatio        = Kind(edn.Ratio + 1)
	KindDecimal      = Kind(edn.Decimal + 1)
	KindFloat        = Kind(edn.Float + 1)
	KindChar         = Kind(edn.Char + 1)
	KindString       = Kind(edn.String + 1)
	KindSymbol       = Kind(edn.Symbol + 1)
	KindKeyword      = Kind(edn.Keyword + 1)
	KindTime         = Kind(edn.Inst + 1)
	KindUUID         = Kind(edn.UUID + 1)
	KindList         = Kind(edn.Vector + 1)
	KindMap          = Kind(edn.Map + 1)
	KindSet          = Kind(edn.Set + 1)
	KindTagged       = Kind(edn.Tagged + 1)
)

func kindOf(k edn.Kind) Kind {
	if k == edn.List {
		return KindList
	}
	return Kind(k + 1)
}

func (k Kind) collection() bool { return k >= KindList }

// Nil returns EDN's nil.
func Nil() Value { return Value{kind: KindNil} }

// Bool returns b as a value.
func Bool(b bool) Value { return fromEDN(new(edn.NewBool(b))) }

// Int returns n as a value.
func Int(n int64) Value { return Value{kind: KindInt, word: uint64(n)} }

// Float returns f as a value.
func Float(f float64) Value {
	switch {
	case f == 0:
		f = 0 // and not -0
	case math.IsNaN(f):
		f = math.NaN()
	}
	return Value{kind: KindFloat, word: math.Float64bits(f)}
}

// String returns text as a string, which differs from the symbol of the same text.
func String(text string) Value { return Value{kind: KindString, text: text} }

// Symbol returns the symbol name. A value is never a variable, so Symbol("?x") is refused.
func Symbol(name string) Value { return Value{kind: KindSymbol, text: name} }

// Keyword returns the keyword name, given with or without its colon.
func Keyword(name string) Value {
	if !strings.HasPrefix(name, ":") {
		name = ":" + name
	}
	return Value{kind: KindKeyword, text: name}
}

// ParseValue returns the one value that text spells in EDN.
func ParseValue(text string) (Value, error) {
	form, err := parseOne(text, edn.Limits{})
	if err != nil {
		return Value{}, refusal(err)
	}
	return fromEDN(form), nil
}

var codec = govalue.Codec[Value]{
	KindOf: func(v Value) edn.Kind { return edn.Kind(max(v.kind, KindNil) - 1) },
	FormOf: func(v Value) (edn.Value, error) { return v.edn(), v.check() },
}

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
//	Document                             its value; a struct is given by way of [DocumentOf]
func ValueOf(x any) (Value, error) {
	switch x := x.(type) {
	case Value:
		return x, x.check()
	case Document:
		return fromEDN(x.tree()), nil
	}
	form, err := codec.Form(reflect.ValueOf(x), edn.String)
	if err != nil {
		return Value{}, err
	}
	return fromEDN(&form), nil
}

// Scan stores v where dst points, which may be at any type that [ValueOf] takes. A
// string takes the [Value.Text] of a string, symbol, keyword or UUID, and a float takes
// any number. Only a pointer or a Value takes nil. A number that does not fit is an error.
func (v Value) Scan(dst any) error {
	x := reflect.ValueOf(dst)
	if x.Kind() != reflect.Pointer || x.IsNil() {
		return fmt.Errorf("cannot scan into a %T; give a pointer to a variable", dst)
	}
	return codec.Scan(v, x.Elem())
}

// Kind returns the type of v.
func (v Value) Kind() Kind { return v.kind }

// Bool returns the Boolean that v is, if it is one.
func (v Value) Bool() (b, ok bool) { return v == Bool(true), v.kind == KindBool }

// Int returns the integer that v is, if it is one that fits.
func (v Value) Int() (n int64, ok bool) {
	if v.kind != KindInt {
		return 0, false
	}
	return int64(v.word), true
}

// Float returns the float nearest to v, if v is a number of any kind.
func (v Value) Float() (f float64, ok bool) {
	if v.kind == KindFloat {
		return math.Float64frombits(v.word), true
	}
	exact, ok := v.Rat()
	if ok {
		f, _ = exact.Float64()
	}
	return f, ok
}

// Rat returns v, if it is an integer of any size, a ratio or a decimal.
func (v Value) Rat() (r *big.Rat, ok bool) {
	switch v.kind {
	case KindInt:
		return new(big.Rat).SetInt64(int64(v.word)), true
	case KindBigInt, KindRatio, KindDecimal:
		return new(big.Rat).SetString(v.text)
	}
	return nil, false
}

// Text returns the text of a string or a UUID, or the name of a symbol or keyword, with no colon.
func (v Value) Text() (text string, ok bool) {
	switch v.kind {
	case KindString, KindSymbol, KindUUID:
		return v.text, true
	case KindKeyword:
		return v.text[1:], true
	}
	return "", false
}

// Time returns the instant that v is, if it is one.
func (v Value) Time() (t time.Time, ok bool) {
	if v.kind != KindTime {
		return t, false
	}
	t, err := time.Parse(time.RFC3339Nano, v.text)
	return t, err == nil
}

// Items returns the elements of a list or set, the keys and values of a map in turn,
// or the one element of a tagged value.
func (v Value) Items() []Value { return valuesOf(v.edn().Items) }

// Append appends the printed form of v, which reads back as v and is safe on a terminal.
// For the zero Value it is _.
func (v Value) Append(dst []byte) []byte {
	switch {
	case v.kind == KindNone:
		return append(dst, '_')
	case v.kind.collection():
		return append(dst, v.text...)
	}
	return edn.Append(dst, new(v.edn()))
}

// String returns the text that [Value.Append] gives.
func (v Value) String() string { return string(v.Append(make([]byte, 0, 32))) }

// MarshalText returns the printed form of v.
func (v Value) MarshalText() ([]byte, error) { return v.Append(nil), nil }

// fromEDN shares the text of a scalar.
func fromEDN(form *edn.Value) Value {
	switch kind := kindOf(form.Kind); {
	case kind.collection():
		return Value{kind: kind, text: string(edn.AppendValue(nil, form))}
	case kind == KindFloat:
		return Float(form.Float)
	case kind == KindBool || kind == KindInt || kind == KindChar:
		return Value{kind: kind, word: uint64(form.Int)}
	default:
		return Value{kind: kind, text: form.Text}
	}
}

func valuesOf(forms []edn.Value) []Value {
	return seq.Times(len(forms), func(i int) Value { return fromEDN(&forms[i]) })
}

// peek returns an interned value, whose text is the engine's own memory.
func peek(r *kb.Reader, id value.ID) Value {
	kind, word, text := r.Runner.Values.Flat(id)
	return Value{kindOf(kind), word, text}
}

// valueAt is peek, in memory of its own. It gives the zero Value for None.
func valueAt(r *kb.Reader, id value.ID) (v Value) {
	if id != value.None {
		v = peek(r, id)
		v.text = strings.Clone(v.text)
	}
	return v
}

// valuesAt is valueAt for each of some ids, until the reader is stopped.
func valuesAt(r *kb.Reader, ids []value.ID) []Value {
	values := make([]Value, len(ids))
	for i := 0; i < len(ids) && r.Runner.Spend(1); i++ {
		values[i] = valueAt(r, ids[i])
	}
	return values
}

// lookup returns the id of v, or None if t does not hold it.
func (v Value) lookup(t *value.Table) value.ID {
	if v.kind == KindNone {
		return value.None
	}
	return t.LookupFlat(edn.Kind(v.kind-1), v.word, v.text)
}

func (v Value) number() (value.Number, bool) {
	if v.kind == KindNone {
		return value.Number{}, false
	}
	return value.NumberOf(edn.Kind(v.kind-1), v.word, v.text)
}

// edn returns v as a form. A list comes as a vector, which no checker takes for code.
func (v Value) edn() edn.Value {
	kind := edn.Kind(v.kind - 1)
	switch {
	case v.kind == KindFloat:
		return edn.Value{Kind: kind, Float: math.Float64frombits(v.word)}
	case !v.kind.collection():
		return edn.Value{Kind: kind, Int: int64(v.word), Text: v.text}
	}
	form, err := parseOne(v.text, edn.Limits{Depth: math.MaxInt32, ValueBytes: math.MaxInt})
	if err != nil {
		panic("tms: a printed value does not read back: " + err.Error())
	}
	form.Kind, form.Pos = kind, edn.Pos{}
	return *form
}

// check returns why v cannot be an argument, if it cannot.
func (v Value) check() error {
	if v.kind == KindNone {
		return errors.New("the zero Value is no value; use Nil() for nil")
	}
	return govalue.CheckText(edn.Kind(v.kind-1), v.text)
}

// admit returns v as a form, if it is one that the reader would have let in.
func (v Value) admit(limits edn.Limits) (edn.Value, error) {
	if len(v.text) > limits.ValueBytes {
		return edn.Value{}, limits.TooLong(edn.Pos{})
	}
	if v.kind.collection() {
		if _, err := edn.Parse(v.text, limits); err != nil {
			return edn.Value{}, err
		}
	}
	return v.edn(), v.check()
}

func argument(limits edn.Limits, x any) (edn.Value, error) {
	switch x := x.(type) {
	case Value: // which ValueOf would check a second time
		return x.asArgument(limits)
	case Document:
		return x.admit(limits)
	}
	v, err := ValueOf(x)
	if err != nil {
		return edn.Value{}, err
	}
	return v.asArgument(limits)
}

// asArgument is admit for a value that must not be taken for a pattern.
func (v Value) asArgument(limits edn.Limits) (edn.Value, error) {
	form, err := v.admit(limits)
	if err == nil && v.kind.collection() && !rule.IsGround(&form) {
		err = fmt.Errorf("a symbol in %s would be a variable; give it as a string", form.Brief())
	}
	return form, err
}

// parse returns the forms of text, with args in place of $1, $2 and so on. They are to be told, or else not.
func parse(limits edn.Limits, text string, args []any, told bool) ([]edn.Value, error) {
	if text == "" && len(args) == 0 {
		return nil, nil
	}
	forms, err := edn.Parse(text, limits)
	if err != nil {
		return nil, err
	}
	return forms, bind(limits, forms, args, told)
}

// parseBound is parse for exactly one form.
func parseBound(limits edn.Limits, text string, args []any) (*edn.Value, error) {
	form, err := parseOne(text, limits)
	if err != nil {
		return nil, err
	}
	return form, bind(limits, []edn.Value{*form}, args, false)
}

func bind(limits edn.Limits, forms []edn.Value, args []any, told bool) error {
	isFact := func(v *edn.Value) bool {
		return told && v.Kind == edn.List && len(v.Items) > 0 && !rule.Reserved(v.Items[0].Text)
	}
	return govalue.Bind(forms, args, func(x any) (edn.Value, error) { return argument(limits, x) }, isFact)
}

func parseOne(text string, limits edn.Limits) (*edn.Value, error) {
	forms, err := edn.Parse(text, limits)
	switch {
	case err != nil:
		return nil, err
	case len(forms) == 0:
		return nil, edn.Errorf(edn.Pos{}, "the text is empty; give one form")
	case len(forms) > 1:
		return nil, edn.Errorf(forms[1].Pos, "a second form starts here; give only one, and join the items of a query with (and …)")
	}
	return &forms[0], nil
}

// A Document is a Go value as its JSON would be read, ready to be an argument of [Tell], [Retract]
// or a query, or of [ValueOf]. It is immutable, and unlike a [Value] is not printed and parsed on the
// way to an engine. The zero Document is nil.
type Document struct{ form edn.Value }

// DocumentOf returns the value that [encoding/json.Marshal] of x would give in a file read with
// [InputOptions.Predicate]: structs and maps are maps with string keys, json tags count, and a
// whole float is an integer. It is quickest for the maps and slices that JSON is decoded into.
func DocumentOf(x any) (Document, error) {
	form, err := govalue.Document(x)
	if err != nil {
		return Document{}, err
	}
	return Document{form}, nil
}

// tree returns the form of d, unpacked.
func (d Document) tree() *edn.Value {
	if d.form.Kind == edn.Packed {
		return new(d.form.Unpack())
	}
	return &d.form
}

// admit returns d as a form, if it is within some limits. It can nest no deeper than it has values.
func (d Document) admit(limits edn.Limits) (edn.Value, error) {
	if d.form.Kind == edn.Packed && d.form.Int <= int64(limits.Depth) && len(d.form.Text) <= limits.ValueBytes {
		return d.form, nil
	}
	return d.form, limits.Admit(d.tree())
}

// String returns the printed form of d.
func (d Document) String() string { return d.form.String() }

// MarshalJSON refuses, since a Document within another would otherwise be taken for an empty object.
func (d Document) MarshalJSON() ([]byte, error) {
	return nil, refusef("a Document cannot be part of another; give the Go value that it was made of")
}
