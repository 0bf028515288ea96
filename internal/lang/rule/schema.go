package rule

import (
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/schema"
	"github.com/tms/tms/jtms"
)

// checkSchema describes (set/schema …) as a premise that is told and retracted as a rule is,
// and that reads and concludes nothing.
func checkSchema(core *edn.Value, w *wrappers, opts *Options, out *Form) error {
	if !w.bare() {
		return refuse(core, "a schema has no strength, name or exception; remove what stands around it")
	}
	source := core.Clone()
	s, predicate, err := schema.Parse(&source)
	if err == nil && predicate != nil {
		err = checkOwn(predicate, "a schema", opts)
	}
	if err != nil {
		return err
	}
	*out = Form{Kind: Schema, Strength: jtms.Monotonic, Rule: &Rule{Key: s.String(), Source: source, Schema: s}}
	return nil
}

// checkOwn refuses to give something to what is not a predicate of the user's.
func checkOwn(predicate *edn.Value, what string, opts *Options) error {
	switch {
	case predicate.Kind == edn.Keyword:
	case predicate.Kind != edn.Symbol || isVariable(predicate) || Reserved(predicate.Text):
		return refuse(predicate, "%s cannot have %s; name a predicate of your own", predicate.Brief(), what)
	case opts.isHost(predicate.Text):
		return hostAsPredicate(predicate)
	}
	return nil
}
