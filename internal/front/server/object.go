package server

// A JSON body is read by the reader of documents, and not by encoding/json, which takes the last
// of two equal keys, matches keys in any case, and replaces what is not UTF-8.

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/input"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/schema"
	"github.com/tms/tms/internal/prose"
	"github.com/tms/tms/internal/seq"
)

// An object is a JSON object that has only the keys that it may, each with a value of the right type.
type object struct {
	settings
	members []edn.Value // key, value, key, value…
}

func parseBody(body string, keys []parameter) (object, error) {
	v, err := input.ParseJSON(body)
	if err != nil {
		return object{}, badRequestf("the body must be one JSON object: %v", err)
	}
	return objectOf(&v, keys)
}

func objectOf(v *edn.Value, keys []parameter) (object, error) {
	if v.Kind != edn.Map {
		return object{}, badRequestf("give an object, not %s", typeOf(v))
	}
	o := object{settings{url.Values{}}, v.Items}
	for member := range slices.Chunk(v.Items, 2) {
		name, value := member[0].Text, &member[1]
		key := named(keys, name)
		if key == nil {
			return o, badRequestf("there is no key %.40q; the keys are %q", name, namesOf(keys))
		}
		if types := typesOf(key.schema); !slices.Contains(types, typeOf(value)) {
			return o, badRequestf("%s takes JSON of the type %s, not %s", name, prose.Or(types, 0), typeOf(value))
		} else if value.Kind != edn.Vector {
			o.Set(name, schema.Spelling(value))
		} else if key.schema.Items == text.schema {
			if slices.ContainsFunc(value.Items, func(item edn.Value) bool { return item.Kind != edn.String }) {
				return o, badRequestf("%s takes an array of strings", name)
			}
			o.Values[name] = seq.Map(value.Items, func(item edn.Value) string { return item.Text })
		}
	}
	for _, key := range keys {
		if key.required && memberOf(v.Items, key.name) == nil {
			return o, badRequestf("the key %s is missing; give %s", key.name, key.about)
		}
	}
	return o, nil
}

func memberOf(members []edn.Value, name string) *edn.Value {
	for member := range slices.Chunk(members, 2) {
		if member[0].Text == name {
			return &member[1]
		}
	}
	return nil
}

// list returns the elements of an array, if the object has one under that key.
func (o object) list(name string) []edn.Value {
	if v := memberOf(o.members, name); v != nil {
		return v.Items
	}
	return nil
}

var jsonTypes = map[edn.Kind]string{
	edn.Nil: "null", edn.Bool: "boolean", edn.Int: "integer", edn.BigInt: "integer", edn.Float: "number",
	edn.String: "string", edn.Vector: "array", edn.Map: "object",
}

// typeOf returns the type of a value that was read from JSON, as JSON Schema names it.
func typeOf(v *edn.Value) string { return jsonTypes[v.Kind] }

func typesOf(s *jsonschema.Schema) []string {
	if s.Type != "" {
		return []string{s.Type}
	}
	return s.Types
}

// The kinds of the arguments stand apart from them. Were a symbol written as {"symbol": "Admin"}, a
// client that passes on what it takes for a user's string would let the user choose its kind.
var (
	argumentKinds = []schema.Kind{
		schema.Any, schema.String, schema.Symbol, schema.Keyword, schema.Boolean,
		schema.Int, schema.Float, schema.Decimal, schema.Number, schema.Inst, schema.UUID,
	}
	kindNames = seq.Map(argumentKinds, func(k schema.Kind) string { return strings.TrimPrefix(k.String(), ":") })

	argumentKeys = []parameter{
		{"args", "the values of $1, $2 and so on; a string is a string unless kinds says otherwise", listOf(shape{schema: &jsonschema.Schema{}})},
		{"kinds", "the kind of each argument, by default any: the argument as it is", listOf(oneOf(kindNames...))},
	}
)

// arguments returns the values for $1, $2 and so on.
func (o object) arguments() ([]any, error) {
	values, kinds := o.list("args"), o.list("kinds")
	if memberOf(o.members, "kinds") != nil && len(kinds) != len(values) {
		return nil, badRequestf("kinds has %d elements, and args %d; give a kind for each argument, or leave kinds out", len(kinds), len(values))
	}
	args := make([]any, len(values))
	for i := range values {
		kind := schema.Any
		if len(kinds) > 0 {
			n := slices.Index(kindNames, kinds[i].Text)
			if n < 0 {
				return nil, badRequestf("%s is not a kind; use %s", kinds[i].Brief(), prose.Or(kindNames, 0))
			}
			kind = argumentKinds[n]
		}
		var err error
		if args[i], err = argument(&values[i], kind); err != nil {
			return nil, badRequestf("$%d: %v", i+1, err)
		}
	}
	return args, nil
}

// argument returns v as a value of a kind. A string is read as a table's cell of that kind is. A JSON
// float has been rounded already, so it is no decimal.
func argument(v *edn.Value, kind schema.Kind) (tms.Value, error) {
	value, whole := *v, v.Kind == edn.Int || v.Kind == edn.BigInt
	switch {
	case kind.Admits().Has(v.Kind):
	case v.Kind != edn.String && (!whole || !kind.IsNumeric()):
		return tms.Value{}, fmt.Errorf("a JSON %s cannot be of the kind %s; give a string that spells one", typeOf(v), kindNames[slices.Index(argumentKinds, kind)])
	case !kind.Read(&value, schema.Spelling(v)):
		return tms.Value{}, fmt.Errorf("%s does not spell a value of the kind %s", v.Brief(), kindNames[slices.Index(argumentKinds, kind)])
	}
	switch value.Kind {
	case edn.String:
		return tms.String(value.Text), nil
	case edn.Symbol:
		return tms.Symbol(value.Text), nil
	default:
		return tms.ParseValue(value.String())
	}
}
