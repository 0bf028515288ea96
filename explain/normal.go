package explain

import (
	"golang.org/x/text/unicode/norm"

	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// suggestNormalForm points out a sentence that differs from a goal only in Unicode normalisation, which the eye cannot see.
func (x *Explainer) suggestNormalForm(g *goal) bool {
	// Any equivalent spelling will do, so the arguments that have more than one are left open.
	open, wanted := g.named(g.name), map[int]edn.Value{}
	open.vars = make([]string, len(g.args))
	copy(open.vars, g.vars)
	for i, id := range g.args {
		if id == value.None {
			continue
		}
		if v := x.r.Values.Value(id); hasOtherForms(&v) {
			open, wanted[i] = open.with(i, value.None), v
			open.vars[i] = "_"
		}
	}
	if len(wanted) == 0 {
		return false
	}
	var meant *goal
	var because string
	x.each(open, func(_ jtms.Node, args []value.ID) bool {
		other, why := g, ""
		for i := range args {
			v, differs := wanted[i]
			if !differs || args[i] == g.args[i] {
				continue
			}
			told := x.r.Values.Value(args[i])
			if norm.NFC.String(told.String()) != norm.NFC.String(v.String()) {
				return true
			}
			other, why = other.with(i, args[i]), normalisation(v.String(), told.String())
		}
		if why != "" && (meant == nil || why < because) {
			meant, because = other, why
		}
		return true
	})
	if meant != nil {
		x.sayMeant(x.goalText(meant), because)
	}
	return meant != nil
}

func hasOtherForms(v *edn.Value) bool {
	text := v.String()
	return !norm.NFC.IsNormalString(text) || !norm.NFD.IsNormalString(text)
}

// normalisation says how two equivalent texts differ, with escapes that make it visible.
func normalisation(asked, told string) string {
	return " (they differ only in Unicode normalisation: " + edn.CodePoints(asked) + " is not " + edn.CodePoints(told) + ")"
}
