package explain_test

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tms/tms/internal/lang/builtin"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/seq"
)

// An item with its values in place does not always read back as what it meant: (+ 1 2) in a test is a list, and the
// list (A 1) in an expression is a call. These reword what an explanation says as a query for the naive evaluator.

const (
	gap      = "…"
	moreKeys = "MORE" // as a key and its value, what the gap in a map is parsed as
)

func symbol(name string) edn.Value { return edn.Value{Kind: edn.Symbol, Text: name} }

func call(name string, args ...edn.Value) edn.Value {
	return edn.NewList(append([]edn.Value{symbol(name)}, args...)...)
}

func asWritten(v edn.Value) string { return string(edn.AppendAsWritten(nil, &v)) }

func headOf(v edn.Value) string {
	if v.Kind != edn.List || len(v.Items) == 0 || v.Items[0].Kind != edn.Symbol {
		return ""
	}
	return v.Items[0].Text
}

// squared gives every list square brackets, so that none is a call.
func squared(v edn.Value) edn.Value {
	if v.Items = seq.Map(v.Items, squared); v.Kind == edn.List {
		v.Kind = edn.Vector
	}
	return v
}

func writtenArguments(literal *edn.Value) edn.Value {
	if headOf(*literal) == "not" {
		literal = &literal.Items[1]
	}
	return edn.NewVector(literal.Items[1:]...)
}

// argumentsOf returns those of a sentence, and whether it is of a literal's relation.
func argumentsOf(l rule.Literal, sentence string) (edn.Value, bool) {
	f := form(sentence)
	return edn.NewVector(f.Atom.Items[1:]...), f.Denied == l.Denied && len(f.Atom.Items) == len(l.Args)+1 && edn.Equal(l.Pred, &f.Atom.Items[0])
}

// asExpression makes a call of vector of each list that is no call.
func asExpression(v edn.Value) edn.Value {
	if _, isCall := builtin.Funcs.Named(headOf(v)); isCall || headOf(v) == "each" {
		return call(headOf(v), seq.Map(v.Items[1:], asExpression)...)
	} else if v.IsSequence() && !slices.ContainsFunc(v.Items, func(item edn.Value) bool { return item.Text == "&" }) {
		return call("vector", seq.Map(v.Items, asExpression)...)
	}
	return v
}

// asTest returns an item as it is, and an expression as the item that computes it.
func asTest(item string) string {
	if v := parse(item)[0]; !rule.Reserved(headOf(v)) || headOf(v) == "each" {
		return asWritten(call("evaluate", symbol("?result"), asExpression(v)))
	}
	return item
}

// asQuery rewords the tests, expressions and open maps of a body.
func asQuery(body string) string { return asWritten(new(rewording).item(parse(body)[0])) }

type rewording struct{ variables int }

func (r *rewording) fresh() edn.Value {
	r.variables++
	return symbol("?fresh" + strconv.Itoa(r.variables))
}

func (r *rewording) item(v edn.Value) edn.Value {
	items, inner := slices.Clone(v.Items), &v
	for headOf(*inner) == "not" {
		inner = &inner.Items[1]
	}
	all := call("and")
	_, isTest := builtin.Tests.Named(headOf(*inner))
	switch head := headOf(v); {
	case head == "and" || head == "unknown":
		return call(head, seq.Map(items[1:], r.item)...)
	case strings.HasPrefix(head, "agg/"):
		items[len(items)-1] = r.item(items[len(items)-1])
		return edn.NewList(items...)
	case head == "evaluate":
		v.Items[2] = asExpression(v.Items[2])
		all.Items = append(all.Items, r.unmark(v.Items[1:2])...)
	case isTest:
		for i := 1; i < len(inner.Items); i++ {
			if operand := &inner.Items[i]; operand.IsSequence() {
				result := r.fresh()
				all.Items, *operand = append(all.Items, call("evaluate", result, asExpression(*operand))), result
			}
		}
	default:
		all.Items = append(all.Items, r.unmark(inner.Items[1:])...)
	}
	all.Items = append(all.Items, v)
	return all
}

// unmark puts a variable in place of each pattern that has none, and returns the items that match them.
func (r *rewording) unmark(args []edn.Value) (items []edn.Value) {
	for i := range args {
		if strings.Contains(args[i].String(), moreKeys) {
			pattern, v := withoutMarks(args[i]), r.fresh()
			args[i], items = v, append(items, call("evaluate", edn.NewVector(symbol("_"), pattern), edn.NewVector(edn.NewInt(0), v)))
		}
	}
	return items
}

func withoutMarks(v edn.Value) edn.Value {
	v.Items = slices.DeleteFunc(seq.Map(v.Items, withoutMarks), func(item edn.Value) bool { return item.Text == moreKeys })
	return v
}
