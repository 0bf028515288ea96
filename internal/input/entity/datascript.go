package entity

import "github.com/tms/tms/internal/lang/edn"

// The tags that DataScript prints. What they hold has been resolved already, and is taken as it is.
const (
	dataScriptDB    = "datascript/DB"
	dataScriptDatom = "datascript/Datom"
)

func isDataScript(v *edn.Value) bool {
	return v.Kind == edn.Tagged && (v.Text == dataScriptDB || v.Text == dataScriptDatom)
}

// dataScript adds the facts of a printed database or datom, or none of them.
func (x *Expander) dataScript(b *edn.Batch, v *edn.Value) error {
	datoms := v.Items
	var schema []edn.Value
	if v.Text == dataScriptDB {
		var ok bool
		if schema, datoms, ok = splitDB(&v.Items[0]); !ok {
			return edn.Errorf(v.Pos, "this is not a database as DataScript prints one; write #datascript/DB {:schema {:attr {…}} :datoms [[e :attr v tx] …]}")
		}
	}
	for i := range datoms {
		d := &datoms[i]
		if !d.IsSequence() || len(d.Items) < 3 || len(d.Items) > 5 || d.Items[1].Kind != edn.Keyword || len(d.Items) == 5 && d.Items[4].Kind != edn.Bool {
			return edn.Errorf(d.Pos, "%s is not a datom as DataScript prints one; write [e :attr v tx]", d.Brief())
		}
	}
	give := func(pos edn.Pos, items []edn.Value) {
		x.out.give(b, &edn.Value{Kind: edn.List, Pos: pos, Items: items})
	}
	for i := 0; i < len(schema); i += 2 {
		name, properties := &schema[i], schema[i+1].Items
		give(name.Pos, fact(b, &edn.Value{Kind: edn.Keyword, Pos: name.Pos, Text: dbIdent}, name, name))
		for j := 0; j < len(properties); j += 2 {
			give(name.Pos, fact(b, &properties[j], name, &properties[j+1]))
		}
	}
	for _, d := range datoms {
		items := fact(b, &d.Items[1], &d.Items[0], &d.Items[2])
		if added := len(d.Items) < 5 || d.Items[4].Int != 0; !added {
			items = retraction(b, d.Pos, items)
		}
		give(d.Pos, items)
	}
	x.Records += len(datoms)
	return nil
}

// splitDB returns the entries of a database's schema, and its datoms.
func splitDB(db *edn.Value) (schema, datoms []edn.Value, ok bool) {
	if db.Kind != edn.Map {
		return nil, nil, false
	}
	for i := 0; i < len(db.Items); i += 2 {
		switch key, v := &db.Items[i], &db.Items[i+1]; {
		case isKeyword(key, ":schema") && (v.Kind == edn.Nil || hasKeywordKeys(v)):
			schema = v.Items
		case isKeyword(key, ":datoms") && (v.Kind == edn.Nil || v.IsSequence()):
			datoms = v.Items
		default:
			return nil, nil, false
		}
	}
	for i := 1; i < len(schema); i += 2 {
		if !hasKeywordKeys(&schema[i]) {
			return nil, nil, false
		}
	}
	return schema, datoms, true
}

func hasKeywordKeys(m *edn.Value) bool {
	for i := 0; i < len(m.Items); i += 2 {
		if m.Items[i].Kind != edn.Keyword {
			return false
		}
	}
	return m.Kind == edn.Map
}
