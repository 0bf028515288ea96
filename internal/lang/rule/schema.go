package rule

import (
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/schema"
	"github.com/tms/tms/jtms"
)

// checkSchema describes (set/schema …) as a premise that is told and retracted as a rule is,
// and that reads and concludes nothing.
func checkSchema(core *edn.Value, w *wrappers, opts *Options, out *Form) error {
	if len(w.exceptions) > 0 || w.name != nil || w.marked != nil && w.strength != jtms.Monotonic {
		return refuse(core, "a schema has no strength, name or exception; remove what stands around it")
	}
	source := core.Clone()
	s, predicate, err := schema.Parse(&source)
	switch {
	case err != nil:
		return err
	case predicate == nil || predicate.Kind == edn.Keyword:
	case predicate.Kind != edn.Symbol || isVariable(predicate) || Reserved(predicate.Text):
		return refuse(predicate, "%s cannot have a schema; name a predicate of your own", predicate.Brief())
	case opts.isHost(predicate.Text):
		return hostAsPredicate(predicate)
	}
	*out = Form{Kind: Schema, Strength: jtms.Monotonic, Rule: &Rule{Key: s.String(), Source: source, Schema: s}}
	return nil
}
