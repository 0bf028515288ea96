package profile

// Centre is a cost centre. Every instant of a run is charged to exactly one.
type Centre uint8

// The cost centres, in the order that reports list them.
const (
	Belief     Centre = iota // withdrawing, re-supporting and reviving beliefs
	Discovery                // finding nogoods and the beliefs that they defeat
	Resolution               // deciding each nogood: defeat, dilemma or conflict
	Chaining                 // joining changes through rules and guards
	Finish                   // publishing a settle's changes
	Glue                     // time in a settle that no span names
	Outside                  // time between settles that no other centre claims
)

var centreNames = [...]string{"belief", "discovery", "resolution", "chaining", "finish", "glue", "outside"}

// String returns the centre's name in lower case.
func (c Centre) String() string { return centreNames[c] }

// Stage is a part of [Outside].
type Stage uint8

// The stages. Rest is whatever the others do not name.
const (
	Rest Stage = iota
	Reading
	Checking
	Interning
	Printing
)

var stageNames = [...]string{"rest", "reading", "checking", "interning", "printing"}

// String returns the stage's name in lower case.
func (s Stage) String() string { return stageNames[s] }

// Nanos is self-time in nanoseconds, indexed by [Centre].
type Nanos [len(centreNames)]int64

// Total returns the sum over all centres.
func (n Nanos) Total() int64 {
	var total int64
	for _, d := range n {
		total += d
	}
	return total
}

// Sub returns n less m, centre by centre.
func (n Nanos) Sub(m Nanos) Nanos {
	for c, d := range m {
		n[c] -= d
	}
	return n
}

// Totals is where the time of a run went.
type Totals struct {
	Run    Nanos
	Stages [len(stageNames)]int64 // indexed by Stage; sums to Run[Outside]
}

// charge adds d nanoseconds of self-time to everything that s names.
func (t *Totals) charge(s *Span, d int64) {
	t.Run[s.Centre] += d
	if s.Centre == Outside {
		t.Stages[s.Stage] += d
	}
	if r := s.Rule; r != nil {
		r.Nanos += d
		r.ByCentre[s.Centre] += d
		if s.Literal >= 0 {
			r.ByLiteral[s.Literal][s.Centre] += d
		}
	}
}
