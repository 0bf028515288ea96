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

func refuse(v edn.Value, cause string) error {
	return fmt.Errorf("%d:%d: %s: %s", v.Pos.Line, v.Pos.Column, cause, v.String())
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

// renamed returns a copy of v with each variable renamed, from left to right.
func renamed(v edn.Value, rename func(string) string) edn.Value {
	if isVariable(v) {
		v.Text = rename(v.Text)
	}
	v.Items = slices.Clone(v.Items)
	for i, item := range v.Items {
		v.Items[i] = renamed(item, rename)
	}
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

// numbered names the variables in order of appearance, so that forms which
// differ only in those names become equal.
func numbered(v edn.Value) edn.Value {
	var seen []string
	return renamed(withBlanksNamed(v), func(name string) string {
		if !slices.Contains(seen, name) {
			seen = append(seen, name)
		}
		return "?v" + strconv.Itoa(slices.Index(seen, name))
	})
}

func parseTerms(values []edn.Value) ([]term, error) {
	terms := make([]term, len(values))
	for i, v := range values {
		if len(variablesOf(v.Items...)) > 0 {
			return nil, refuse(v, "a collection holds a variable")
		}
		terms[i] = newTerm(v)
	}
	return terms, nil
}

func parseLiteral(v edn.Value) (literal, error) {
	head, args := split(v)
	denied := head == "not" && len(args) == 1
	if denied {
		v = args[0]
		head, args = split(v)
	}
	if head == "" || isReserved(head) || isSettle(v) {
		return literal{}, refuse(v, "not an atom")
	}
	terms, err := parseTerms(args)
	return literal{node{denied, head}, terms}, err
}

// conjuncts flattens (and …).
func conjuncts(v edn.Value) []edn.Value {
	head, args := split(v)
	if head != "and" || len(args) == 0 {
		return []edn.Value{v}
	}
	var items []edn.Value
	for _, arg := range args {
		items = append(items, conjuncts(arg)...)
	}
	return items
}

// branches multiplies a body out into alternatives that hold no `and` and no `or`.
func branches(body edn.Value) [][]edn.Value {
	head, args := split(body)
	if head != "and" && head != "or" || len(args) == 0 {
		return [][]edn.Value{{body}}
	}
	all := branches(args[0])
	for _, arg := range args[1:] {
		if head == "or" {
			all = append(all, branches(arg)...)
			continue
		}
		var product [][]edn.Value
		for _, left := range all {
			for _, right := range branches(arg) {
				product = append(product, slices.Concat(left, right))
			}
		}
		all = product
	}
	return all
}

func list(head string, args ...edn.Value) edn.Value {
	return edn.Value{Kind: edn.List, Items: append([]edn.Value{{Kind: edn.Symbol, Text: head}}, args...)}
}
