package settle

import (
	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/lang/layout"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// LayOut gives a fact a layout, if the telling that counts is that of the form.
func (e *Engine) LayOut(source relation.SourceID, f *rule.Form, l layout.Layout) {
	if f.Kind == rule.Contextual {
		e.Beliefs.Premises.Contexts.LayOut(source, f, l)
	} else if n := e.Beliefs.Find(f.Denied, f.Atom); n != jtms.None {
		rel, row := e.Program.Locate(n)
		e.edits.layOut(source, f, rel, row, l)
	}
}

func (e *editor) layOut(source relation.SourceID, f *rule.Form, rel *chain.Relation, row relation.Row, l layout.Layout) {
	if told := rel.Told(row); told == relation.NewPremise(f.Strength, source, f.Pos.Line) {
		e.layouts.Set(rel.Node(row), told, l)
	}
}

// layOutTold gives their layouts to the facts from start up to end, which have just been told and have some ids.
func (e *editor) layOutTold(source relation.SourceID, b *Batch, start, end int, ids []value.ID) {
	for _, l := range b.layoutsOf(start, end) {
		f, fact := &b.forms[l.Index], ids[b.width(start, l.Index):b.width(start, l.Index+1)]
		rel := e.relationOf(fact, f.Denied)
		row, _ := rel.Find(fact[1:])
		e.layOut(source, f, rel, row, l.Layout)
	}
}
