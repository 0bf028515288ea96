package govalue

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"time"

	"github.com/tms/tms/internal/lang/edn"
)

// Scan stores v in x, which must be addressable.
func (c *Codec[V]) Scan(v V, x reflect.Value) error {
	kind, ok := c.KindOf(v), false
	switch dst := x.Addr().Interface().(type) {
	case *V:
		*dst, ok = v, true
	case *time.Time:
		*dst, ok = v.Time()
	case *big.Rat:
		if exact, isExact := v.Rat(); isExact {
			ok = dst.Set(exact) != nil
		}
	case *big.Int:
		if n, whole := c.bigInt(v); whole {
			ok = dst.Set(n) != nil
		}
	default:
		switch k := x.Kind(); {
		case k == reflect.Pointer && kind == edn.Nil:
			x.SetZero()
			return nil
		case k == reflect.Pointer:
			x.Set(reflect.New(x.Type().Elem()))
			return c.Scan(v, x.Elem())
		case k == reflect.Map && kind == edn.Map:
			return c.scanMap(v.Items(), x)
		case (k == reflect.Slice || k == reflect.Array) && (kind == edn.Vector || kind == edn.Set):
			return c.scanList(v.Items(), x)
		}
		ok = c.scanScalar(v, x)
	}
	if !ok {
		return fmt.Errorf("%s does not fit a Go %s; scan it into a tms.Value", edn.Excerpt(v.String()), x.Type())
	}
	return nil
}

func (c *Codec[V]) bigInt(v V) (*big.Int, bool) {
	if kind := c.KindOf(v); kind != edn.Int && kind != edn.BigInt {
		return nil, false
	}
	exact, _ := v.Rat()
	return exact.Num(), true
}

func (c *Codec[V]) scanScalar(v V, x reflect.Value) bool {
	if b, ok := v.Bool(); ok && x.Kind() == reflect.Bool {
		x.SetBool(b)
	} else if text, ok := v.Text(); ok && x.Kind() == reflect.String {
		x.SetString(text)
	} else if n, ok := v.Int(); ok && x.CanInt() && !x.OverflowInt(n) {
		x.SetInt(n)
	} else if n, ok := c.bigInt(v); ok && x.CanUint() && n.IsUint64() && !x.OverflowUint(n.Uint64()) {
		x.SetUint(n.Uint64())
	} else if f, ok := v.Float(); ok && x.CanFloat() && !x.OverflowFloat(f) && (c.KindOf(v) == edn.Float || !math.IsInf(f, 0)) {
		x.SetFloat(f)
	} else {
		return false
	}
	return true
}

func (c *Codec[V]) scanList(items []V, x reflect.Value) error {
	if x.Kind() == reflect.Slice {
		x.Set(reflect.MakeSlice(x.Type(), len(items), len(items)))
	}
	if x.Len() != len(items) {
		return fmt.Errorf("%d elements do not fit a Go %s; scan them into a slice", len(items), x.Type())
	}
	for i, item := range items {
		if err := c.Scan(item, x.Index(i)); err != nil {
			return err
		}
	}
	return nil
}

func (c *Codec[V]) scanMap(items []V, x reflect.Value) error {
	x.Set(reflect.MakeMap(x.Type()))
	for i := 0; i < len(items); i += 2 {
		key, element := reflect.New(x.Type().Key()).Elem(), reflect.New(x.Type().Elem()).Elem()
		if err := errors.Join(c.Scan(items[i], key), c.Scan(items[i+1], element)); err != nil {
			return err
		}
		x.SetMapIndex(key, element)
		if x.Len() <= i/2 {
			return fmt.Errorf("two keys make the same Go %s; scan them into a map with tms.Value keys", key.Type())
		}
	}
	return nil
}
