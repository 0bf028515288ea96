package govalue

// What encoding/json decodes into an any is converted directly, since that is how a program
// usually has a document. Anything else is written by encoding/json and read back, so that tags,
// embedding and marshallers mean just what they mean there.

import (
	"encoding/json"
	"errors"
	"math"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/tms/tms/internal/input"
	"github.com/tms/tms/internal/lang/edn"
)

// Document returns the value that the JSON of x gives as a whole document. A collection is packed.
func Document(x any) (edn.Value, error) {
	d := documenters.Get().(*documenter)
	defer documenters.Put(d)
	d.Start(edn.Pos{})
	if err := d.add(x, edn.Limits{}.OrDefault().Depth); err != nil {
		return edn.Value{}, err
	}
	v := d.Value(new(edn.Batch))
	if v.Int == 1 { // a scalar, or an empty collection
		return v.Unpack(), nil
	}
	return v, nil
}

var errEndless = errors.New("the value is nested too deeply, or holds itself")

// A server converts a document for each request, so the scratch memory is used again.
var documenters = sync.Pool{New: func() any { return new(documenter) }}

type documenter struct {
	edn.Packer
	members []member // of the maps that are being converted
}

type member struct {
	key   string
	value any
}

// add packs x, which may nest depth levels.
func (d *documenter) add(x any, depth int) error {
	const exact = 1 << 53 // JSON has every digit of a whole float below this
	var v edn.Value
	switch x := x.(type) {
	case nil:
	case bool:
		v = edn.NewBool(x)
	case int:
		v = edn.NewInt(int64(x))
	case int64:
		v = edn.NewInt(x)
	case float64:
		if math.IsNaN(x) || math.Abs(x) >= exact {
			return d.addByJSON(x)
		}
		if v = edn.NewFloat(x); x == math.Trunc(x) {
			v = edn.NewInt(int64(x))
		}
	case string:
		if !utf8.ValidString(x) {
			return d.addByJSON(x)
		}
		v.Kind, v.Text = edn.String, x
	case []any:
		if x != nil {
			return d.list(x, depth)
		}
	case map[string]any:
		if x != nil {
			return d.object(x, depth)
		}
	default:
		return d.addByJSON(x)
	}
	d.Add(&v)
	return nil
}

func (d *documenter) addByJSON(x any) error {
	text, err := json.Marshal(x)
	if err != nil {
		return err
	}
	v, err := input.ParseJSON(string(text))
	if e, ok := errors.AsType[*edn.Error](err); ok {
		e.Pos = edn.Pos{} // the caller has no such text
	}
	if err == nil {
		d.Add(unplaced(&v))
	}
	return err
}

// unplaced clears the positions in v, and returns it.
func unplaced(v *edn.Value) *edn.Value {
	v.Pos = edn.Pos{}
	for i := range v.Items {
		unplaced(&v.Items[i])
	}
	return v
}

func (d *documenter) list(x []any, depth int) (err error) {
	if depth == 0 {
		return errEndless
	}
	d.Open(edn.Vector, edn.Pos{})
	for i := 0; i < len(x) && err == nil; i++ {
		err = d.add(x[i], depth-1)
	}
	d.Close(edn.Vector, len(x))
	return err
}

// object sorts the keys, so that equal maps give an engine their values in one order.
func (d *documenter) object(x map[string]any, depth int) (err error) {
	if depth == 0 {
		return errEndless
	}
	start := len(d.members)
	defer func() { d.members = slices.Delete(d.members, start, len(d.members)) }()
	for key, value := range x {
		if !utf8.ValidString(key) {
			return d.addByJSON(x)
		}
		d.members = append(d.members, member{key, value})
	}
	members := d.members[start:]
	slices.SortFunc(members, func(a, b member) int { return strings.Compare(a.key, b.key) })
	d.Open(edn.Map, edn.Pos{})
	for i := 0; i < len(members) && err == nil; i++ {
		d.Add(&edn.Value{Kind: edn.String, Text: members[i].key})
		err = d.add(members[i].value, depth-1)
	}
	d.Close(edn.Map, 2*len(members))
	return err
}
