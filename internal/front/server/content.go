package server

// What the routes take and give. The schema of an answer is derived from the Go type that is
// encoded for it, so it is made only when the description is.

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/tms/tms"
	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/front/request"
	"github.com/tms/tms/internal/seq"
)

const (
	jsonType       = "application/json"
	jsonLines      = "application/jsonl"
	plainText      = "text/plain; charset=utf-8"
	prometheusText = "text/plain; version=0.0.4; charset=utf-8"
)

// A content is a body of a request or of an answer. The zero value is none.
type content struct {
	mediaType string
	schema    func(components) *jsonschema.Schema // nil unless it is JSON
}

// components are the schemas that have names.
type components map[string]*jsonschema.Schema

const componentsPath = "#/components/schemas/"

var (
	anyInput  = content{mediaType: "*/*"}
	anyObject = content{jsonType, func(components) *jsonschema.Schema { return typed("object").schema }}

	matches      = data[matchesJSON]("Matches")
	verdict      = data[request.Verdict]("Verdict")
	explanations = either(data[explain.Answer]("Explanations"), data[request.Sets]("Sets"))
	diagnoses    = data[request.Diagnoses]("Diagnoses")
	ways         = data[explain.Ways]("Ways")
)

// matchesJSON is the shape of what [render.Matches] streams. A count has no matches.
type matchesJSON struct {
	Count   int `json:"count"`
	InDoubt int `json:"in_doubt"`
	Failed  int `json:"failed"`
	Matches []struct {
		Bindings map[string]json.RawMessage `json:"bindings"`
		Status   tms.Status                 `json:"status"`
	} `json:"matches,omitempty"`
}

// encodings has the types that encode themselves, or take only some values.
var encodings = map[reflect.Type]*jsonschema.Schema{
	reflect.TypeFor[json.RawMessage](): {},
	reflect.TypeFor[tms.Sentence]():    text.schema,
	reflect.TypeFor[tms.Status]():      oneOf(seq.Times(int(tms.Believed)+1, func(i int) string { return tms.Status(i).String() })...).schema,
	reflect.TypeFor[explain.Verdict](): oneOf(
		explain.Believed, explain.Contested, explain.Doubtful, explain.Defeated, explain.Failed, explain.Blocked, explain.Unsupported, explain.Absent).schema,
	reflect.TypeFor[explain.Class](): {
		Description: "default, the number of a priority, monotonic, or null for what is not believed", Types: []string{"string", "integer", "null"},
	},
}

// data is the JSON of a T.
func data[T any](name string) content {
	return content{jsonType, func(c components) *jsonschema.Schema {
		s, err := jsonschema.For[T](&jsonschema.ForOptions{TypeSchemas: encodings})
		if err != nil {
			panic(err) // T cannot be encoded
		}
		c[name] = s
		return &jsonschema.Schema{Ref: componentsPath + name}
	}}
}

// warned is an object with the further key that [exchange.writeWarned] adds.
func warned(object content) content {
	return content{jsonType, func(c components) *jsonschema.Schema {
		return c.warned(object.schema(c))
	}}
}

func (c components) warned(s *jsonschema.Schema) *jsonschema.Schema {
	if name, isNamed := strings.CutPrefix(s.Ref, componentsPath); isNamed {
		s = c[name].CloneSchemas()
	} else if s.OneOf != nil {
		return &jsonschema.Schema{OneOf: seq.Map(s.OneOf, c.warned)}
	}
	s.Properties["warnings"] = listOf(shape{schema: data[remark]("Remark").schema(c)}).schema
	s.Required = append(slices.Clip(s.Required), "warnings")
	return s
}

func either(contents ...content) content {
	return content{jsonType, func(c components) *jsonschema.Schema {
		return &jsonschema.Schema{OneOf: seq.Map(contents, func(one content) *jsonschema.Schema { return one.schema(c) })}
	}}
}

// listUnder is an object with one key, whose value is an array.
func listUnder(name string, element content) content {
	return content{jsonType, func(c components) *jsonschema.Schema {
		return objectSchema([]parameter{{name, "one for each question, in order", required(listOf(shape{schema: element.schema(c)}))}})
	}}
}

// jsonOf is an object with some keys.
func jsonOf(keys []parameter) content {
	return content{jsonType, func(components) *jsonschema.Schema { return objectSchema(keys) }}
}

func objectSchema(keys []parameter) *jsonschema.Schema {
	never := &jsonschema.Schema{Not: &jsonschema.Schema{}}
	s := &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}, PropertyOrder: namesOf(keys), AdditionalProperties: never}
	for _, key := range keys {
		s.Properties[key.name] = key.schema.CloneSchemas()
		if s.Properties[key.name].Description = key.about; key.required {
			s.Required = append(s.Required, key.name)
		}
	}
	return s
}

// objectOfOne is an object with one of some sets of keys.
func objectOfOne(keys ...[]parameter) shape {
	return shape{schema: &jsonschema.Schema{OneOf: seq.Map(keys, objectSchema)}}
}

func oneOf[T ~string](words ...T) shape {
	return shape{schema: &jsonschema.Schema{Type: "string", Enum: seq.Map(words, func(word T) any { return word })}}
}

func atMost(n int, list shape) shape {
	list.schema.MaxItems = &n
	return list
}
