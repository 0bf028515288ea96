package explain

// Coverage says how much of a search has been done. Whatever it says, each answer has been tried, and no part of one would do.
type Coverage struct {
	Complete  bool `json:"complete"`    // there is no other answer
	Limited   bool `json:"limited"`     // it has stopped with sets left to try, and not for want of time
	OutOfTime bool `json:"out_of_time"` // the budget ran out

	// AllLeast says that only the answers as good as the first were wanted, and that it has stopped because it has them all.
	AllLeast bool `json:"all_least,omitempty"`

	// AtLeast is a size that every other answer is known to have, unless it has an instance of Untried or includes one of Unsettled.
	AtLeast int `json:"at_least"`

	// Untried has the patterns of edits that have too many instances, so that only the likely ones were tried.
	// An answer with another one might have come earlier.
	Untried []string `json:"untried,omitempty"`

	// Unsettled has each set of edits, as forms, after which the rules computed without end. None that includes one was tried.
	Unsettled []string `json:"unsettled,omitempty"`

	Trials int `json:"trials"`
}

// Diagnoses are the ways in which some suspects could be wrong.
type Diagnoses struct {
	// Diagnoses has the one that gives up nothing if nothing is wrong, and none if no suspect is to blame.
	Diagnoses []Diagnosis

	Suspects    int          // how many there are
	Clashes     []*Clash     // that they end; if there is no diagnosis, one that no suspect is to blame for
	Observation *Observation // nil if none would tell the first few apart
	Coverage
}

// A Diagnosis is suspects without which the others are consistent.
type Diagnosis struct {
	GiveUp []Premise // as printed; Form is the whole of a fact
	Ends   []*Clash  // for each of those, a conflict that it alone ends; diagnoses share them
	Edit   string    // the forms that retract them, one to a line
}

// A Clash is a conflict that stands if some suspects are all :monotonic.
type Clash struct {
	Number       int       `json:"number"`            // from 1, in the order of first mention
	FirstEndedBy int       `json:"-"`                 // the number of the diagnosis that has that
	Members      []Premise `json:"members"`           // one that is not told has no place
	Omitted      int       `json:"omitted,omitempty"` // further values of a functional key
	Rule         *Premise  `json:"rule,omitempty"`    // nil for a sentence and its denial

	Suspects List[Premise] `json:"suspects"` // that it follows from
}

// An Observation is the question whose answer would be expected to rule out the most of some diagnoses.
type Observation struct {
	Sentence    string       `json:"sentence"` // with a variable for the value of a functional key
	Predictions []Prediction `json:"predictions"`
}

// A Prediction is what some diagnoses believe of an [Observation]. One that is in no prediction fits any answer.
type Prediction struct {
	Sentence  string `json:"sentence"`
	Diagnoses []int  `json:"diagnoses"` // numbered from 1
}

// Ways are the sets of edits that would make a sentence believed, or not believed.
type Ways struct {
	Answers []Way `json:"answers"` // the one with no edits if it is so already
	Coverage
}

// A Way is edits that have some effect together, and open no conflict.
type Way struct {
	Tell    []string `json:"tell"`
	Retract []string `json:"retract"`
	Edit    string   `json:"edit"` // the forms that make them, one to a line

	Also []Effect `json:"also"` // what else they change
}

// An Effect is the sentences of one predicate that edits change in one way.
type Effect struct {
	Change    Shift  `json:"change"`
	Predicate string `json:"predicate"` // as printed, or (not P) for its denials
	List[string]
}

// A Shift is a way that the verdict on a sentence can change.
type Shift string

// The shifts.
const (
	Gains  Shift = "gains"  // it becomes believed
	Loses  Shift = "loses"  // it ceases to be among the beliefs
	Doubts Shift = "doubts" // it becomes contested or doubtful
)

// Sets are the sets of facts that suffice for a belief, with the rules and declarations and no other fact.
type Sets struct {
	Sentence string
	Verdict  Verdict
	Sets     [][]Premise // none if the sentence is not among the beliefs; Form is the whole of a fact

	// Unordered is how many of the last sets were found after the search for the next smallest had stalled. Smaller ones may exist.
	Unordered int
	Coverage
}
