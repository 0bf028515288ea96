package settle

import (
	"iter"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// Attributes returns the keywords that are the predicate of some atom with two arguments.
func (e *Engine) Attributes() (names []string) {
	for rel := range e.Program.Relations() {
		if rel.Role == chain.Sentences && rel.Arity() == 2 && !rel.Denied && rel.Len() > 0 && e.Program.Values.Kind(rel.Predicate.Name) == edn.Keyword {
			names = append(names, e.Program.Values.String(rel.Predicate.Name))
		}
	}
	return names
}

// A Datom is a told fact (attribute entity value).
type Datom struct {
	Entity, Value edn.Value
	Source        string
	Settled       bool // a settle has seen it
}

// Datoms yields the told facts of some attributes that have an entity and a value, where nil
// matches anything. Readers may call it, and so may the writer between edits.
func (e *Engine) Datoms(attributes []string, entity, v *edn.Value) iter.Seq[Datom] {
	return func(yield func(Datom) bool) {
		values := e.Program.Values
		var columns []int
		var key []value.ID
		for i, arg := range [...]*edn.Value{entity, v} {
			if arg == nil {
				continue
			}
			if columns, key = append(columns, i), append(key, values.Lookup(arg)); key[len(key)-1] == value.None {
				return
			}
		}
		for _, name := range attributes {
			rel := e.Program.FindRelation(values.LookupFlat(edn.Keyword, 0, name), 2, false)
			if rel == nil {
				continue
			}
			for _, row := range rowsWith(rel, columns, key) {
				told, args, n := rel.Told(row), rel.Args(row), rel.Node(row)
				settled := e.net.Class(n) != jtms.Out || e.net.Barred(n) != jtms.Out
				if told.Strength() != jtms.Out && !yield(Datom{values.Value(args[0]), values.Value(args[1]), e.SourceName(told.Source()), settled}) {
					return
				}
			}
		}
	}
}

// rowsWith returns the rows of a binary relation that have a key in some columns.
func rowsWith(rel *chain.Relation, columns []int, key []value.ID) []relation.Row {
	switch len(columns) {
	case 0:
		return rel.Listed(nil, 0, rel.End())
	case 1:
		index := rel.Index(columns)
		index.Sync()
		return index.Rows(index.Bucket(key), new([1]relation.Row))
	}
	if row, ok := rel.Find(key); ok {
		return []relation.Row{row}
	}
	return nil
}
