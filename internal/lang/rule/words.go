package rule

import (
	"slices"
	"strings"

	"github.com/tms/tms/internal/lang/builtin"
	"github.com/tms/tms/internal/lang/edn"
)

// A role is what a symbol means at the head of a list.
type role uint8

const (
	ordinary role = iota
	declaring
	topLevel   // a word of top-level forms
	connective // a word of rule bodies
	namespaced // under set/, agg/ or str/, whether or not it exists
)

// roleOf is on the path of every fact, so it is a switch and no map.
func roleOf(name string) role {
	switch name {
	case "implies", "exceptWhen", "nogood", "retract":
		return topLevel
	case "and", "or", "not", "unknown", "evaluate", "=", "not=", "<", "<=", ">", ">=", "==":
		return connective
	}
	if len(name) > 3 && name[3] == '/' && (name[:3] == "set" || name[:3] == "agg" || name[:3] == "str") {
		return namespaced
	}
	if DeclarationOf(name) != NoDeclaration {
		return declaring
	}
	return ordinary
}

// Reserved reports whether name cannot be a predicate of the user's: it heads a
// form, an item or a declaration, or is under set/, agg/ or str/. The word settle
// is not among these, since it is reserved only with no arguments.
func Reserved(name string) bool { return roleOf(name) != ordinary }

// Words returns the reserved words that are worth suggesting after an opening bracket.
func Words() []string {
	words := strings.Fields("implies exceptWhen nogood retract and or not unknown evaluate set/default set/priority set/monotonic set/name set/schema set/least set/greatest set/in set/sees set/without")
	for _, def := range definitions[1:] {
		words = append(words, def.Name)
	}
	return slices.Concat(words, builtin.Folds.Names("agg/"), builtin.Tests.Names("str/"))
}

// headOf returns the symbol that the list v starts with, or "".
func headOf(v *edn.Value) string {
	if v.Kind != edn.List || len(v.Items) == 0 || v.Items[0].Kind != edn.Symbol {
		return ""
	}
	return v.Items[0].Text
}

func isVariable(v *edn.Value) bool {
	return v.Kind == edn.Symbol && v.Text != "" && (v.Text[0] == '?' || v.Text == "_")
}

// findVariable returns the first variable in v for which wanted is true, or nil.
func findVariable(v *edn.Value, wanted func(*edn.Value) bool) *edn.Value {
	if isVariable(v) && wanted(v) {
		return v
	}
	for i := range v.Items {
		if found := findVariable(&v.Items[i], wanted); found != nil {
			return found
		}
	}
	return nil
}

func firstVariable(v *edn.Value) *edn.Value { return findVariable(v, isVariable) }

// misplaced refuses a reserved word that stands where a predicate should.
func misplaced(word *edn.Value) error {
	what, known, place := "", slices.Values([]string{word.Text}), "in the body of a rule"
	switch name := word.Text; {
	case name == InHead || name == SeesHead:
		place = "at the top level, with only retract around it; a strength or a name goes inside, as in (set/in CONTEXT (set/default FORM))"
	case name == WithoutHead:
		place = "directly inside a context, as in (set/in CONTEXT (set/without FORM))"
	case strings.HasPrefix(name, "set/"):
		what, place = "wrapper", "at the top level, around a fact or a rule"
		known = slices.Values(strings.Fields("set/default set/defaultRule set/greatest set/in set/least set/monotonic set/name set/priority set/schema set/sees set/without"))
	case strings.HasPrefix(name, "agg/"):
		what, known = "aggregate", slices.Values(builtin.Folds.Names("agg/"))
	case strings.HasPrefix(name, "str/"):
		what, known = "string test", slices.Values(builtin.Tests.Names("str/"))
	case name == "not":
		return refuse(word, "a denial cannot be denied; write the atom itself, or (unknown (not ATOM)) in a rule's body")
	case name == "retract" || name == "settle":
		place = "at the top level, with nothing around it"
	case roleOf(name) == topLevel:
		place = "at the top level"
	}
	if !slices.Contains(slices.Collect(known), word.Text) {
		return unknownName(word, what, known)
	}
	return refuse(word, "%s is a reserved word, not a predicate; it belongs %s", word.Text, place)
}
