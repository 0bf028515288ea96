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
	"unicode/utf8"

	"github.com/tms/tms/internal/input"
	"github.com/tms/tms/internal/lang/edn"
)

// Document returns the value that the JSON of x gives as a whole document.
func Document(x any) (v edn.Value, err error) {
	var d documenter
	err = d.set(&v, x, edn.Limits{}.OrDefault().Depth)
	return v, err
}

var errEndless = errors.New("the value is nested too deeply, or holds itself")

type documenter struct {
	spare   []edn.Value // for the items of the next collections
	members []member    // of the maps that are being converted
}

type member struct {
	key   string
	value any
}

// set makes the zero value v that of x, which may nest depth levels.
func (d *documenter) set(v *edn.Value, x any, depth int) (err error) {
	const exact = 1 << 53 // JSON has every digit of a whole float below this
	switch x := x.(type) {
	case nil:
		return nil
	case bool:
		*v = edn.NewBool(x)
		return nil
	case int:
		v.Kind, v.Int = edn.Int, int64(x)
		return nil
	case int64:
		v.Kind, v.Int = edn.Int, x
		return nil
	case float64:
		if math.Abs(x) < exact {
			if *v = edn.NewFloat(x); x == math.Trunc(x) {
				*v = edn.NewInt(int64(x))
			}
			return nil
		}
	case string:
		if utf8.ValidString(x) {
			v.Kind, v.Text = edn.String, x
			return nil
		}
	case []any:
		if x != nil {
			return d.list(v, x, depth)
		}
	case map[string]any:
		if x != nil {
			return d.object(v, x, depth)
		}
	}
	return setByJSON(v, x)
}

func setByJSON(v *edn.Value, x any) error {
	text, err := json.Marshal(x)
	if err == nil {
		*v, err = input.ParseJSON(string(text))
	}
	if e, ok := errors.AsType[*edn.Error](err); ok {
		e.Pos = edn.Pos{} // the caller has no such text
	}
	return err
}

func (d *documenter) items(n int) (items []edn.Value) {
	const together = 64
	if len(d.spare) < n {
		d.spare = make([]edn.Value, max(n, together))
	}
	items, d.spare = d.spare[:n:n], d.spare[n:]
	return items
}

func (d *documenter) list(v *edn.Value, x []any, depth int) (err error) {
	if depth == 0 {
		return errEndless
	}
	v.Kind, v.Items = edn.Vector, d.items(len(x))
	for i := 0; i < len(x) && err == nil; i++ {
		err = d.set(&v.Items[i], x[i], depth-1)
	}
	return err
}

// object sorts the keys, so that equal maps give an engine their values in one order.
func (d *documenter) object(v *edn.Value, x map[string]any, depth int) (err error) {
	if depth == 0 {
		return errEndless
	}
	start := len(d.members)
	defer func() { d.members = d.members[:start] }()
	for key, value := range x {
		if !utf8.ValidString(key) {
			return setByJSON(v, x)
		}
		d.members = append(d.members, member{key, value})
	}
	members := d.members[start:]
	slices.SortFunc(members, func(a, b member) int { return strings.Compare(a.key, b.key) })
	v.Kind, v.Items = edn.Map, d.items(2*len(members))
	for i := 0; i < len(members) && err == nil; i++ {
		v.Items[2*i].Kind, v.Items[2*i].Text = edn.String, members[i].key
		err = d.set(&v.Items[2*i+1], members[i].value, depth-1)
	}
	return err
}
