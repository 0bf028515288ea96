package repair

import (
	"strings"

	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/explainer"
	"github.com/tms/tms/jtms"
)

// words describes edits and sentences as the base has them.
type words struct {
	*space
	explainer.Setting
	explainer *explainer.Explainer
}

// premise describes what an edit is about, which the base must tell.
func (w *words) premise(i int) explain.Premise {
	e := &w.edits[i]
	if e.rule != nil {
		p := *w.explainer.Rule(e.rule)
		p.Name = e.text
		return p
	}
	p := w.explainer.Fact(e.node)
	p.Form = e.text
	return p
}

// sentence describes a member of a conflict.
func (w *words) sentence(p belief.Pattern) explain.Premise {
	if n := w.Node(p.Name, p.Denied, p.Args); w.Premises.IsTold(n) {
		return w.explainer.Fact(n)
	}
	return explain.Premise{Form: w.Print(p), Label: w.Print(p), Strength: explain.Class(jtms.Monotonic)}
}

// forms returns the transaction that makes some edits, with one to a line.
func (w *words) forms(edits []int) string {
	var text strings.Builder
	for _, i := range edits {
		switch e := &w.edits[i]; {
		case e.tells:
			text.WriteString(w.Telling(e.text))
		case e.rule != nil:
			text.WriteString(w.Retraction(&e.Form, w.Premises.Text(e.rule)))
		default:
			text.WriteString(w.Retraction(&e.Form, e.text))
		}
		text.WriteByte('\n')
	}
	return text.String()
}
