package server

import (
	"cmp"
	"errors"
	"net/url"
	"slices"
	"strconv"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/spf13/pflag"

	"github.com/tms/tms/internal/front/option"
	"github.com/tms/tms/internal/front/request"
	"github.com/tms/tms/internal/seq"
)

// A parameter is a name in a URL's query, or a key of a JSON body.
type parameter struct {
	name, about string
	shape
}

// A shape is what a parameter takes.
type shape struct {
	schema   *jsonschema.Schema
	required bool
}

var (
	text         = typed("string")
	boolean      = typed("boolean")
	integer      = typed("integer")
	numberOrText = shape{schema: &jsonschema.Schema{Types: []string{"integer", "string"}}}
)

func typed(name string) shape { return shape{schema: &jsonschema.Schema{Type: name}} }

func required(s shape) shape { return shape{s.schema, true} }

// listOf is an array in JSON, and a parameter that may be repeated in a URL.
func listOf(s shape) shape { return shape{schema: &jsonschema.Schema{Type: "array", Items: s.schema}} }

func named(parameters []parameter, name string) *parameter {
	if i := slices.IndexFunc(parameters, func(p parameter) bool { return p.name == name }); i >= 0 {
		return &parameters[i]
	}
	return nil
}

func namesOf(parameters []parameter) []string {
	return seq.Map(parameters, func(p parameter) string { return p.name })
}

// optionsOf returns the options of a kind of request.
func optionsOf(kind *request.Kind) []parameter {
	fs := option.NewSet()
	kind.New(fs)
	return flagsOf(fs)
}

func flagsOf(fs *pflag.FlagSet) (parameters []parameter) {
	fs.VisitAll(func(f *pflag.Flag) {
		value, usage := pflag.UnquoteUsage(f)
		p := parameter{f.Name, usage, text}
		switch {
		case f.Value.Type() == "bool":
			p.shape = boolean
		case f.Value.Type() == "stringArray":
			p.shape = listOf(text)
		case value == "N":
			p.shape = numberOrText
		}
		parameters = append(parameters, p)
	})
	return parameters
}

// settings are the parameters that a URL gives, or those of a JSON object that are scalars or arrays of strings, as text.
type settings struct{ url.Values }

// flag reads a parameter that is true or false. Its bare name means true.
func (s settings) flag(name string, absent bool) (bool, error) {
	text := s.Get(name)
	if text == "" {
		return absent || s.Has(name), nil
	}
	value, err := strconv.ParseBool(text)
	if err != nil {
		return false, badRequestf("%s takes true or false, not %.40q", name, text)
	}
	return value, nil
}

// setFlags sets each flag of fs that is among the settings. The bare name of a switch means true.
func (s settings) setFlags(fs *pflag.FlagSet) (err error) {
	fs.VisitAll(func(f *pflag.Flag) {
		for _, text := range s.Values[f.Name] {
			refused := fs.Set(f.Name, cmp.Or(text, f.NoOptDefVal))
			if e, ok := errors.AsType[*pflag.InvalidValueError](refused); ok && err == nil {
				err = badRequestf("%s takes %s, not %.40q", f.Name, option.Takes(e), text)
			}
		}
	})
	return err
}
