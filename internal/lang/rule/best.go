package rule

import (
	"slices"

	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// Best says that, of the offers to a predicate that differ only in their last argument, one is believed.
type Best struct {
	Pred *edn.Value
	By   value.Func // value.Min or value.Max
}

var bestHeads = map[string]value.Func{"set/least": value.Min, "set/greatest": value.Max}

// checkBest describes (set/least P) or (set/greatest P) as a premise that is told and retracted as a rule is.
func checkBest(core *edn.Value, w *wrappers, opts *Options, out *Form) error {
	head := headOf(core)
	if !w.bare() {
		return refuse(core, "%s has no strength, name or exception; remove what stands around it", head)
	}
	if err := needArguments(core, 1, "("+head+" PREDICATE)"); err != nil {
		return err
	}
	r := &Rule{Source: core.Clone(), Key: core.String()}
	r.Best = &Best{&r.Source.Items[1], bestHeads[head]}
	*out = Form{Kind: BestValues, Strength: jtms.Monotonic, Rule: r}
	return checkOwn(r.Best.Pred, "best values", opts)
}

// Concluding returns the items of a branch, followed by what one of the heads computes.
// If that is an offer, its last argument must be a number.
func (r *Rule) Concluding(branch []Item, head int, offer bool) []Item {
	h := &r.Heads[head]
	items := append(slices.Clip(branch), h.Builders...)
	if offer && len(h.Args) > 0 {
		last, number := h.Args[len(h.Args)-1], newItem(Evaluate, h.Source)
		last.Shape = nil
		number.Implicit, number.Inputs = true, appendVars(nil, last)
		number.Expr = Expr{Func: value.AsNumber, Term: noTerm, Args: []Expr{{Term: last}}}
		items = append(items, number)
	}
	return items
}
