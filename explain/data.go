// Package explain holds the answers to why a sentence is believed, why it is not, and what an
// edit would change. Programs get them from package tms.
//
// They are plain data, which outlives the engine, encodes as JSON, and may be read by any number
// of goroutines. A [Printer] writes them as text, and [DOT] as a Graphviz graph.
package explain

import (
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/tms/tms/internal/prose"
	"github.com/tms/tms/jtms"
)

// Verdict is the answer to "is this believed?", in a word.
type Verdict string

// The verdicts, in the order that they are tried.
const (
	Contested   Verdict = "contested"   // believed, and a member of a dilemma or conflict
	Doubtful    Verdict = "doubtful"    // believed, but a tie or a failure could make it fall
	Believed    Verdict = "believed"    // believed, firmly
	Defeated    Verdict = "defeated"    // told or concluded, and kept out by stronger beliefs
	Failed      Verdict = "failed"      // a failed match of a rule might have concluded it
	Blocked     Verdict = "blocked"     // only an unknown, an exception or a nearer denial keeps it out
	Unsupported Verdict = "unsupported" // nothing tells or concludes it
)

// Class is how strongly a sentence is believed. In JSON it is "default", "monotonic",
// the number of a priority, or null for what is not believed.
type Class jtms.Class

// String returns ":default", "priority N", ":monotonic", or nothing.
func (c Class) String() string {
	if n, ok := jtms.Class(c).Priority(); ok {
		return "priority " + strconv.Itoa(n)
	}
	if jtms.Class(c) == jtms.Out {
		return ""
	}
	return ":" + jtms.Class(c).String()
}

// MarshalJSON implements [json.Marshaler].
func (c Class) MarshalJSON() ([]byte, error) {
	if n, ok := jtms.Class(c).Priority(); ok {
		return json.Marshal(n)
	}
	if jtms.Class(c) == jtms.Out {
		return []byte("null"), nil
	}
	return json.Marshal(jtms.Class(c).String())
}

// UnmarshalJSON implements [json.Unmarshaler].
func (c *Class) UnmarshalJSON(text []byte) error {
	for *c = 0; jtms.Class(*c) <= jtms.Monotonic; *c++ {
		if written, _ := c.MarshalJSON(); string(written) == string(text) {
			return nil
		}
	}
	return fmt.Errorf("explain: %q is no class", text)
}

// Explanation is the verdict on a sentence, and the graph of steps behind it.
type Explanation struct {
	Step

	// Steps is what [Reason.From] indexes, and Steps[0] is the sentence itself again.
	// A step stands once however many reasons cite it, so nothing here nests.
	Steps []Step `json:"steps"`
}

// Step is one sentence of an explanation, with its verdict. What a rule needs and
// lacks may have variables. Here and in each reason, a large value is abridged with ….
type Step struct {
	Sentence string   `json:"sentence"`
	Verdict  Verdict  `json:"verdict"`
	Class    Class    `json:"class"`
	Cut      Bound    `json:"cut,omitempty"` // why its reasons are left out
	Reasons  []Reason `json:"reasons"`       // the most useful first
}

// Bound names the option, and the flag, that would show what was left out.
type Bound string

// The bounds.
const (
	ByDepth Bound = "depth"
	ByLimit Bound = "limit"
	ByAll   Bound = "all"
)

// Reason is one thing to say of a step.
type Reason struct {
	Kind Kind `json:"kind"`

	// Text says it in English, and leads in to the steps of From. It may hold the
	// names of files as they are, so escape it for wherever it goes.
	Text string `json:"text"`
	From []int  `json:"from,omitempty"`

	Place   Place    `json:"place,omitzero"` // of what is told, or of the part at Path
	Rule    *Premise `json:"rule,omitempty"` // the rule, declaration or nogood at work
	*Detail          // nil for a plain step of a proof
}

// Detail is the part of a [Reason] that most lack.
type Detail struct {
	Item     string    `json:"item,omitempty"`     // the test, guard or expression, with its values in place
	Given    []string  `json:"given,omitempty"`    // what a rule that concludes nothing did match
	Instead  []string  `json:"instead,omitempty"`  // what else would do for the sentence that it lacks
	Premises []Premise `json:"premises,omitempty"` // the told facts and rules that Text names
	Path     string    `json:"path,omitempty"`     // within an argument of a sentence, such as spec.containers[1].image
	Value    string    `json:"value,omitempty"`    // what is there
	Omitted  int       `json:"omitted,omitempty"`  // how many more From or Premises there are, or for More, reasons
	Cut      Bound     `json:"cut,omitempty"`      // what would show them
	Edit     string    `json:"edit,omitempty"`     // in a context, the forms of a transaction that take Premises from it, or bring them back
}

// Kind says what a [Reason] is about.
type Kind string

// The kinds of reason, with what each cites.
const (
	Told        Kind = "told"        // it is a premise
	Retold      Kind = "retold"      // Rule is told at Place too
	Derived     Kind = "derived"     // Rule concludes it; From is the antecedents, as written
	Checked     Kind = "checked"     // Item of the rule before holds
	Aggregated  Kind = "aggregated"  // Item of the rule before is an aggregate; From is its members
	Within      Kind = "within"      // the rule before read Value, at Path in a document
	Best        Kind = "best"        // Rule keeps one value for each key: this, or else From
	Offered     Kind = "offered"     // Item is told, or Rule gives it from From, but it is not the best
	Assumed     Kind = "assumed"     // Premises are the defeasible ones under the proof
	Defeat      Kind = "defeat"      // From is the stronger members of the nogood
	Overrides   Kind = "overrides"   // From is the weaker sentences that it defeats
	Dilemma     Kind = "dilemma"     // From is the other members
	Conflict    Kind = "conflict"    // likewise, and all are monotonic
	Doubt       Kind = "doubt"       // From is what is contested, or the sentences of a failed match
	Remedy      Kind = "remedy"      // what could be changed; Premises are behind one side
	Failure     Kind = "failure"     // Item of Rule fails; From is the sentences of the match
	Blocker     Kind = "blocker"     // From is what makes Item false, or the nearer denial
	Missing     Kind = "missing"     // Rule needs From, which is not believed
	Instead     Kind = "instead"     // other sentences, of which each would complete a match of Rule
	Unmet       Kind = "unmet"       // Rule needs Item, which is false
	Nearest     Kind = "nearest"     // From comes nearest to matching the pattern
	Mismatch    Kind = "mismatch"    // Value, at Path in the nearest sentence or element, does not fit the pattern
	Untold      Kind = "untold"      // nothing tells it, and no rule could conclude it
	Hidden      Kind = "hidden"      // Premises would tell or could give it, but the context of Place hides them there
	Opposite    Kind = "opposite"    // From is its denial, or what it denies
	Suggestion  Kind = "suggestion"  // Item is what may have been meant
	More        Kind = "more"        // reasons were left out
	Approximate Kind = "approximate" // the search for the nearest miss was cut short
)

// Place is where something was told. The zero value is nowhere.
type Place struct {
	Source string `json:"source"`
	Line   int    `json:"line"`

	Context string `json:"context,omitempty"` // that tells it; none for the root
	Unkept  bool   `json:"unkept,omitempty"`  // it is an edit of the view alone
}

// String returns "source:line in context, not kept", or what there is of it.
func (p Place) String() string { return string(p.Append(nil)) }

// Append appends [Place.String].
func (p Place) Append(text []byte) []byte {
	if text = prose.AppendPlace(text, p.Source, p.Line); p.Context != "" {
		text = append(append(text, " in "...), p.Context...)
	}
	if p.Unkept {
		text = append(text, ", not kept"...)
	}
	return text
}

// Premise is a told fact, rule, nogood or declaration.
type Premise struct {
	Name     string `json:"name,omitempty"` // from set/name
	Form     string `json:"form"`           // as told, without its set/ wrappers
	Strength Class  `json:"strength"`
	Place    Place  `json:"place,omitzero"`

	// Label is how reasons refer to it.
	Label string `json:"label"`
}

// Answer is the explanations of a sentence, or of the matches of a pattern.
type Answer struct {
	Explanations []Explanation `json:"explanations"`
	Omitted      int           `json:"omitted,omitempty"` // matches that are not among them
	Cut          Bound         `json:"cut,omitempty"`
}

// Options bound an explanation. The zero value gives a screenful or two.
type Options struct {
	// All adds the other justifications of the sentence, and lengthens each list,
	// of members, rules, matches or cases, from a few to Limit. Without it, only
	// the rules that are the fewest edits from giving an absent sentence are shown.
	All bool

	// Shortest gives each sentence a proof of least depth, among those that account for its
	// class and verdict. That takes a search, and ties go by printed form. Without it, the
	// proof is the one that the engine has stored, which may depend on the order of edits.
	Shortest bool

	// Depth is how many steps down to go: by default 24 in a proof, 4 after what is
	// missing, and 3 in a summary. Negative means no bound.
	Depth int

	// Limit is how many steps of one explanation get their reasons, not counting told
	// facts: by default 100. Negative means no bound.
	Limit int

	// Only, unless empty, keeps the changes of a [Diff] to these predicates, as printed,
	// and their denials. Every nogood and failure that opens or closes is still listed.
	Only []string
}
