package conform

import (
	"fmt"
	"iter"
	"slices"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/schema"
	"github.com/tms/tms/internal/prose"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/jtms"
)

// checkFacts checks what the transaction told, and all that is told of the predicates of new schemas.
func (k *checker) checkFacts(fresh []*chain.Premise) {
	var whole []*schema.Schema
	for _, pr := range fresh {
		if pr.Form.Schema.Predicate == "" {
			continue
		}
		whole = append(whole, pr.Form.Schema)
		if pred := k.Program.FindPredicate(k.Program.Values.Lookup(&pr.Form.Source.Items[1].Items[0])); pred != nil {
			for _, rel := range pred.Relations {
				k.checkRows(pr.Form.Schema, rel, rel.Premises())
			}
		}
	}
	var name [64]byte
	for _, rel := range k.Program.Facts.Pending() {
		if rel.Role != chain.Sentences {
			continue
		}
		if told := k.told[string(k.Program.Values.Append(name[:0], rel.Predicate.Name))]; told != nil && !slices.Contains(whole, told[0].Form.Schema) {
			k.checkRows(told[0].Form.Schema, rel, rel.NewlyTold)
		}
	}
}

func (k *checker) checkRows(s *schema.Schema, rel *chain.Relation, rows iter.Seq[relation.Row]) {
	for row := range rows {
		told := rel.Told(row)
		if told.Strength() == jtms.Out { // it was retracted again
			continue
		}
		if message := k.misfit(s, rel, row); message != "" {
			k.add(Fault{told.Source(), edn.Pos{Line: told.Line()}, message})
			if len(k.faults) == maxFaults {
				return
			}
		}
	}
}

// misfit says why a row does not fit, or returns "".
func (k *checker) misfit(s *schema.Schema, rel *chain.Relation, row relation.Row) string {
	if rel.Arity() != len(s.Columns) {
		return k.wrongArity(s, rel.Arity())
	}
	for i, id := range rel.Args(row) {
		switch values := k.Program.Values; {
		case s.Columns[i].Admits().Has(values.Kind(id)):
		case values.Parts(id).Len() > 0: // it may be a whole document
			return k.doesNotFit(s, i, values.Brief(id), correctEither)
		default:
			return k.wrongValue(s, i, new(values.Value(id)))
		}
	}
	return ""
}

func (k *checker) wrongArity(s *schema.Schema, arity int) string {
	return fmt.Sprintf("%s has %s here, but %s has %d; give one for each column of %s",
		s.Predicate, prose.Count(arity, "argument"), k.cite(s), len(s.Columns), s.Signature())
}

func (k *checker) wrongValue(s *schema.Schema, column int, v *edn.Value) string {
	c := s.Columns[column]
	advice := correctEither
	var meant edn.Value
	switch {
	case v.Kind == edn.Nil:
		c.Optional = true
		advice = fmt.Sprintf("give a value, or make the column %s", c)
	case c.Kind.Read(&meant, schema.Spelling(v)):
		advice = "write " + meant.Brief() + ", or correct the kind"
	}
	return k.doesNotFit(s, column, v.Brief(), advice)
}

const correctEither = "correct the value, or the kind"

func (k *checker) doesNotFit(s *schema.Schema, column int, value, advice string) string {
	return fmt.Sprintf("%s does not fit %s in %s; %s", value, s.Columns[column], k.cite(s), advice)
}
