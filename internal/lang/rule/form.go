package rule

import (
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/schema"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// FormKind says what a top-level form is.
type FormKind uint8

// The kinds of form.
const (
	Fact    FormKind = iota // a sentence, which may be a declaration
	Implies                 // a rule
	Nogood
	Settle
	Schema
	Pattern // a retraction of the told facts that match; it has Denied and Atom, as a Fact has, or else a [Statement]
	BestValues
	Contextual // a [Statement]
)

// Form is a checked top-level form.
type Form struct {
	Kind     FormKind
	Retract  bool
	Strength jtms.Class // as marked, or what an unmarked form of its kind gets
	Pos      edn.Pos

	// A Fact. Atom points into the value that was checked: Atom.Items[0] is the
	// predicate and the rest are the arguments.
	Denied      bool
	Declaration Declaration // NoDeclaration for an ordinary fact
	Atom        *edn.Value

	// An Implies, a Nogood, a Schema, a BestValues or a Contextual.
	Rule *Rule
}

// Rule is a checked rule, nogood, schema or query. It is immutable, shares no memory
// with the reader, and names no interned value, so engines can share it.
type Rule struct {
	Key      string    // equal for two rules exactly when they are the same premise
	Name     string    // from set/name, or empty
	Source   edn.Value // the form as written, without its set/ wrappers
	Vars     []string  // the name of each Var; "_" for each wildcard, and for each collection that a pattern matches
	Branches [][]Item  // one flat conjunction for each way through the ors; a nogood has one
	Heads    []Literal // none for a nogood or a query
	Guarded  bool      // some branch has a guard

	Schema *schema.Schema // of a schema, which has no branches
	Best   *Best          // of set/least or set/greatest, likewise

	Statement *Statement // of a premise about a context, which has nothing else but its key
}

// Var numbers a variable within its Rule. A name has one number throughout the
// rule; where it is local to a guard, [Item.Inputs] leaves it out.
type Var int32

// NoVar marks a [Term] that is a constant.
const NoVar Var = -1

// Term is a variable, a constant or a pattern.
type Term struct {
	Var   Var
	Const *edn.Value // when Var is NoVar
	Shape *Shape     // of a pattern, whose Var is for the whole value
}

// Literal is an atom or a denial.
type Literal struct {
	Denied bool
	Pred   *edn.Value // a symbol or a keyword
	Args   []Term

	// Of a head.
	Source   *edn.Value
	Builders []Item // for the arguments that are patterns
}

// ItemKind says what an item of a body is.
type ItemKind uint8

// The kinds of item.
const (
	Match ItemKind = iota // a literal
	Test
	Evaluate
	Unknown
	Aggregate
)

// Item is one condition of a body or a goal. In a conjunction the literals come
// first, as written, and then the other items, each after those that compute its inputs.
type Item struct {
	Kind   ItemKind
	Source *edn.Value // the item as written; for an exception, its goal

	Literal Literal // Match

	Test        value.Test // Test
	Left, Right Expr

	Out      Term  // Evaluate and Aggregate: the result
	Binds    bool  // Out is a variable that this item computes; otherwise the item tests Out
	Unpacks  []Var // where Out is a pattern, those of its variables that this item computes
	Expr     Expr  // Evaluate
	Each     bool  // Out is each element of Expr in turn
	Implicit bool  // nobody wrote it: it builds the pattern in Source, or checks the offer there

	Goal      []Item     // Unknown and Aggregate
	Exception bool       // an Unknown written with exceptWhen
	Fold      value.Fold // Aggregate
	Of        Term       // the aggregated term, unless Fold is value.Count

	// Inputs are the variables that must be bound before an item other than a
	// literal runs, ascending. A tested Out is not among them unless it is read too.
	Inputs []Var
}

// Expr is a term, or a function applied to expressions.
type Expr struct {
	Func   value.Func // value.NoFunc for a term or a host call
	Host   string     // the name of a host function, or empty
	Term   Term       // when there is neither Func nor Host
	Args   []Expr
	Source *edn.Value // of one that builds a collection
}
