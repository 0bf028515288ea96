package settle

import (
	"strconv"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/jtms"
)

func sentence(denied bool, atom edn.Value) edn.Value {
	if denied {
		return edn.NewList(edn.Value{Kind: edn.Symbol, Text: "not"}, atom)
	}
	return atom
}

// Sentence returns the sentence of a node whose relation has a predicate.
func (e *Engine) Sentence(n jtms.Node) edn.Value {
	rel, _ := e.Program.Locate(n)
	return sentence(rel.Denied, e.atom(n))
}

func (e *Engine) atom(n jtms.Node) edn.Value {
	rel, row := e.Program.Locate(n)
	items := append(make([]edn.Value, 0, 1+rel.Arity()), e.Program.Values.Value(rel.Predicate.Name))
	for _, arg := range rel.Args(row) {
		items = append(items, e.Program.Values.Value(arg))
	}
	return edn.NewList(items...)
}

// AppendText appends the printed form of [Engine.Sentence].
func (e *Engine) AppendText(dst []byte, n jtms.Node) []byte {
	rel, row := e.Program.Locate(n)
	if rel.Denied {
		dst = append(dst, "(not "...)
	}
	dst = e.Program.Values.Append(append(dst, '('), rel.Predicate.Name)
	for _, arg := range rel.Args(row) {
		dst = e.Program.Values.Append(append(dst, ' '), arg)
	}
	if rel.Denied {
		dst = append(dst, ')')
	}
	return append(dst, ')')
}

// Text returns the printed form of [Engine.Sentence].
func (e *Engine) Text(n jtms.Node) string { return string(e.AppendText(make([]byte, 0, 64), n)) }

// Label is how reports refer to a rule, nogood or declaration.
type Label struct {
	Name         string // from set/name; or else "file:line" for a written form, and the text of a declaration
	Named        bool
	Source       string // empty for what nobody told: negation, and the transitivity of genl
	Line, Column int
}

// Label returns the name and place of a premise.
func (e *Engine) Label(pr *chain.Premise) Label {
	switch {
	case pr == e.Program.Negation:
		return Label{Name: "negation"}
	case pr.Form == nil && pr.Node == jtms.None:
		return Label{Name: "the transitivity of genl"}
	}
	l := Label{Source: e.sources[pr.Source], Line: int(pr.Line), Column: int(pr.Column)}
	switch {
	case pr.Form == nil:
		l.Name = e.PremiseText(pr)
	case pr.Form.Name != "":
		l.Name, l.Named = pr.Form.Name, true
	default:
		l.Name = l.Source + ":" + strconv.Itoa(l.Line)
	}
	return l
}

// PremiseText returns a premise as it was told, without its set/ wrappers.
func (e *Engine) PremiseText(pr *chain.Premise) string {
	values := e.Program.Values
	switch {
	case pr.Form != nil:
		return pr.Form.Source.String()
	case pr.Subject == nil:
		return "(nogood (and ATOM (not ATOM)))"
	}
	text := "(" + pr.Declaration.String() + " " + values.String(pr.Subject.Name)
	if pr.Inherits() {
		text += " " + strconv.Itoa(pr.Argument+1)
	}
	if pr.Object != nil {
		text += " " + values.String(pr.Object.Name)
	}
	return text + ")"
}
