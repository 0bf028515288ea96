package server

import (
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/tms/tms/internal/seq"
)

// The parts of OpenAPI 3.1 that the description uses.
type (
	description struct {
		OpenAPI    string                          `json:"openapi"`
		Info       map[string]string               `json:"info"`
		Security   []requirement                   `json:"security"`
		Paths      map[string]map[string]operation `json:"paths"` // by path and method
		Components struct {
			Schemas         components                   `json:"schemas"`
			SecuritySchemes map[string]map[string]string `json:"securitySchemes"`
		} `json:"components"`
	}
	requirement map[string][]string
	operation   struct {
		ID          string                   `json:"operationId"`
		Summary     string                   `json:"summary"`
		Security    []requirement            `json:"security,omitzero"`
		Parameters  []describedParameter     `json:"parameters,omitempty"`
		RequestBody *describedBody           `json:"requestBody,omitempty"`
		Responses   map[string]describedBody `json:"responses"`
	}
	describedParameter struct {
		Name            string             `json:"name,omitempty"` // a header of an answer has no name and no place
		In              string             `json:"in,omitempty"`
		Description     string             `json:"description"`
		Required        bool               `json:"required,omitempty"`
		AllowEmptyValue bool               `json:"allowEmptyValue,omitempty"`
		Schema          *jsonschema.Schema `json:"schema"`
	}
	describedBody struct {
		Description string                        `json:"description"`
		Required    bool                          `json:"required,omitempty"`
		Headers     map[string]describedParameter `json:"headers,omitempty"`
		Content     map[string]media              `json:"content"`
	}
	media struct {
		Schema *jsonschema.Schema `json:"schema,omitempty"`
	}
)

func (s *server) openAPI(x *exchange) error { return x.json(s.description()) }

func describe(routes []route) *description {
	token := requirement{"token": {}}
	d := &description{OpenAPI: "3.1.0", Info: map[string]string{"title": "tms", "version": "1"}, Security: []requirement{token}}
	d.Paths, d.Components.Schemas = map[string]map[string]operation{}, components{}
	d.Components.SecuritySchemes = map[string]map[string]string{"token": {"type": "http", "scheme": "bearer"}}
	for _, r := range routes {
		o := r.describe(d.Components.Schemas)
		if r.public {
			o.Security = []requirement{{}, token}
		}
		if d.Paths[r.path] == nil {
			d.Paths[r.path] = map[string]operation{}
		}
		d.Paths[r.path][strings.ToLower(r.method)] = o
	}
	return d
}

func (r *route) describe(c components) operation {
	transaction := describedParameter{Description: "a transaction that the answer reflects at the least, if it is about one", Schema: integer.schema}
	o := operation{ID: r.name, Summary: r.summary, Responses: map[string]describedBody{
		"200":     {Description: "the answer", Headers: map[string]describedParameter{transactionHeader: transaction}, Content: r.gives.describe(c)},
		"default": {Description: "an error; nothing has changed, unless its code is unknown_outcome", Content: data[problemError]("Error").describe(c)},
	}}
	if named(r.parameters, streamParameter.name) != nil {
		o.Responses["200"].Content[jsonLines] = media{}
	}
	o.Parameters = seq.Map(r.parameters, func(p parameter) describedParameter {
		return describedParameter{p.name, "query", p.about, p.required, p.schema == boolean.schema, p.schema}
	})
	if r.takes.schema != nil {
		o.RequestBody = &describedBody{Description: "what is asked, and where", Required: true, Content: r.takes.describe(c)}
	} else if r.takes.mediaType != "" {
		o.RequestBody = &describedBody{Description: "EDN, or an input in the format that the parameters name", Content: r.takes.describe(c)}
	}
	return o
}

func (body content) describe(c components) map[string]media {
	var m media
	if body.schema != nil {
		m.Schema = body.schema(c)
	}
	mediaType, _, _ := strings.Cut(body.mediaType, ";")
	return map[string]media{mediaType: m}
}
