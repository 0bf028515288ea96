package edn

import (
	"errors"
	"fmt"
	"math/big"
	"strings"
	"time"
)

// NewSymbol returns the symbol name, or an error if that would not read back.
func NewSymbol(name string) (Value, error) {
	if fault := checkSymbol(name); fault != "" {
		return Value{}, errors.New(fault)
	}
	return Value{Kind: Symbol, Text: name}, nil
}

// NewKeyword returns the keyword name, given with or without its colon, or an error
// if that would not read back.
func NewKeyword(name string) (Value, error) {
	if !strings.HasPrefix(name, ":") {
		name = ":" + name
	}
	if fault := checkKeyword(name); fault != "" {
		return Value{}, errors.New(fault)
	}
	return Value{Kind: Keyword, Text: name}, nil
}

// NewBool returns b as a value.
func NewBool(b bool) Value {
	if b {
		return Value{Kind: Bool, Int: 1}
	}
	return Value{Kind: Bool}
}

// NewInt returns n as a value.
func NewInt(n int64) Value { return Value{Kind: Int, Int: n} }

// NewBigInt returns n as a value, of kind Int if it fits.
func NewBigInt(n *big.Int) Value {
	if n.IsInt64() {
		return NewInt(n.Int64())
	}
	return Value{Kind: BigInt, Text: n.String()}
}

// NewRatio returns r as a value, which is an integer if r is whole.
func NewRatio(r *big.Rat) Value {
	if r.IsInt() {
		return NewBigInt(r.Num())
	}
	return Value{Kind: Ratio, Text: r.String()}
}

// NewDecimal returns the exact decimal that digits spells, as in "12.50" or "1e-3".
func NewDecimal(digits string) (Value, error) {
	var v Value
	if !v.SetNumber(Pos{}, digits+"M") {
		return Value{}, fmt.Errorf("%s is not a decimal with an exponent within ±%d", Excerpt(digits), maxExponent)
	}
	return v, nil
}

// NewFloat returns f as a value; -0.0 becomes 0.0.
func NewFloat(f float64) Value {
	if f == 0 {
		f = 0
	}
	return Value{Kind: Float, Float: f}
}

// NewString returns text as a value. Bytes that are not UTF-8 become U+FFFD, so a
// caller that must not lose them checks first.
func NewString(text string) Value {
	return Value{Kind: String, Text: strings.ToValidUTF8(text, "\ufffd")}
}

// NewInst returns t as a value, or an error if RFC 3339 cannot spell its year.
func NewInst(t time.Time) (Value, error) {
	t = t.UTC()
	if year := t.Year(); year < 0 || year > 9999 {
		return Value{}, fmt.Errorf("the year %d is outside 0 to 9999, the range of an instant", year)
	}
	return Value{Kind: Inst, Text: t.Format(time.RFC3339Nano)}, nil
}

// NewList returns the list of items, which it keeps.
func NewList(items ...Value) Value { return Value{Kind: List, Items: items} }

// NewVector returns the vector of items, which it keeps.
func NewVector(items ...Value) Value { return Value{Kind: Vector, Items: items} }

// Set overwrites v with a value that has no number and no items, and checks nothing.
// It is for readers: assigning a composite literal through a pointer copies it from
// a temporary, which costs as much as scanning a short word.
func (v *Value) Set(kind Kind, pos Pos, text string) {
	v.Kind, v.Pos, v.Int, v.Float, v.Text, v.Items = kind, pos, 0, 0, text, nil
}

// Clone returns a copy of v that shares no memory with it.
func (v *Value) Clone() Value {
	c := *v
	c.Text, c.Items = strings.Clone(v.Text), nil
	if len(v.Items) > 0 {
		c.Items = make([]Value, len(v.Items))
		for i := range v.Items {
			c.Items[i] = v.Items[i].Clone()
		}
	}
	return c
}
