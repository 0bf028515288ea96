package naive

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tms/tms/internal/lang/edn"
)

var keywords = []string{"not", "and", "or", "implies", "exceptWhen", "nogood", "retract", "evaluate", "unknown"}

// declarationArity lists the declarations.
var declarationArity = map[string]int{
	"genl": 2, "symmetric": 1, "transitive": 1, "transitiveInArg": 3, "transitiveInArgInverse": 3,
	"disjoint": 2, "functional": 1, "irreflexive": 1, "asymmetric": 1, "antiTransitive": 1,
}

func isDeclaration(name string) bool { return declarationArity[name] > 0 }

// isReserved reports whether name is barred from heading an atom.
func isReserved(name string) bool {
	space, _, qualified := strings.Cut(name, "/")
	return slices.Contains(keywords, name) || tests[name] != nil ||
		qualified && (space == "set" || space == "agg" || space == "str")
}

func isName(v edn.Value) bool { return v.Kind == edn.Keyword || v.Kind == edn.Symbol && !isVariable(v) }

func isVariable(v edn.Value) bool {
	return v.Kind == edn.Symbol && (v.Text == "_" || strings.HasPrefix(v.Text, "?"))
}

func isSettle(v edn.Value) bool {
	head, args := split(v)
	return head == "settle" && len(args) == 0
}

// split takes (head args…) apart. The head of anything else is "".
func split(v edn.Value) (head string, args []edn.Value) {
	if v.Kind != edn.List || len(v.Items) == 0 || !isName(v.Items[0]) {
		return "", nil
	}
	return v.Items[0].Text, v.Items[1:]
}

// A refusal is the panic by which a transaction or a question is given up. It never leaves the package.
type refusal struct{ error }

func refuse(v edn.Value, cause string) {
	panic(refusal{fmt.Errorf("%d:%d: %s: %s", v.Pos.Line, v.Pos.Column, cause, v.String())})
}

// catch is deferred, and makes a refusal the error of its caller.
func catch(err *error) {
	switch r := recover().(type) {
	case nil:
	case refusal:
		*err = r.error
	default:
		panic(r)
	}
}

// variablesOf lists the variables in the values, at any depth.
func variablesOf(values ...edn.Value) []string {
	var names []string
	for _, v := range values {
		if isVariable(v) {
			names = append(names, v.Text)
		}
		names = append(names, variablesOf(v.Items...)...)
	}
	return names
}

// renamed returns a copy of v with each variable renamed, from left to right and in a map by its keys.
func renamed(v edn.Value, rename func(string) string) edn.Value {
	if isVariable(v) {
		v.Text = rename(v.Text)
	}
	if v.Kind == edn.Map {
		v.Items = slices.Concat(mapped(entriesOf(v), func(entry edn.Value) []edn.Value { return entry.Items })...)
	}
	v.Items = mapped(v.Items, func(item edn.Value) edn.Value { return renamed(item, rename) })
	return v
}

// blankPrefix starts the name that each _ is given. No source can spell it.
const blankPrefix = "?;"

func withBlanksNamed(v edn.Value) edn.Value {
	n := 0
	return renamed(v, func(name string) string {
		if name != "_" {
			return name
		}
		n++
		return blankPrefix + strconv.Itoa(n)
	})
}

// numbered names the variables, none of which is _, in order of appearance, so that forms which
// differ only in those names become equal.
func numbered(v edn.Value) edn.Value {
	var seen []string
	return renamed(v, func(name string) string {
		if !slices.Contains(seen, name) {
			seen = append(seen, name)
		}
		return "?v" + strconv.Itoa(slices.Index(seen, name))
	})
}

func parseTerm(v edn.Value) term {
	checkPattern(v)
	return newTerm(v)
}

func parseLiteral(v edn.Value) literal {
	head, args := split(v)
	denied := head == "not" && len(args) == 1
	if denied {
		v = args[0]
		head, args = split(v)
	}
	if head == "" || isReserved(head) || isSettle(v) {
		refuse(v, "not an atom")
	}
	return literal{node{denied, head}, mapped(args, parseTerm)}
}

// conjuncts flattens (and …).
func conjuncts(v edn.Value) []edn.Value {
	head, args := split(v)
	if head != "and" || len(args) == 0 {
		return []edn.Value{v}
	}
	return slices.Concat(mapped(args, conjuncts)...)
}

// branches multiplies a body out into alternatives that hold no `and` and no `or`.
func branches(body edn.Value) [][]edn.Value {
	head, args := split(body)
	if head != "and" && head != "or" || len(args) == 0 {
		return [][]edn.Value{{body}}
	}
	if head == "or" {
		return slices.Concat(mapped(args, branches)...)
	}
	return mapped(product(mapped(args, branches)), func(parts [][]edn.Value) []edn.Value { return slices.Concat(parts...) })
}

// written prints a form with its own brackets, since in an expression a list is a call and a vector is not.
func written(v edn.Value) string { return string(edn.AppendAsWritten(nil, &v)) }

func list(head string, args ...edn.Value) edn.Value {
	return edn.Value{Kind: edn.List, Items: append([]edn.Value{{Kind: edn.Symbol, Text: head}}, args...)}
}
