package premise

import "slices"

// A Change is one transaction: a sequence of edits from some inputs. The zero value is empty.
type Change struct {
	Inputs []Input
	Edits  []Edit
	Text   []byte // the form of each edit, a line each
	Marks  []Mark // from an export; Origin is an index into Inputs
}

// An Input is where some edits of a change come from.
type Input struct {
	Name string // what errors cite
	Mode Mode

	// Source names the source. If it is empty, a file's is found by its path, and that of an input that adds is Name.
	Source string
	Label  string // what explanations are to cite, if not the name of the source
	Force  bool   // reload it even if that looks like an accident
	File
}

// A Mode says what an input does to its source.
type Mode uint8

// The modes.
const (
	Adds      Mode = iota // its edits apply as they are
	Replaces              // its edits take the place of the source's last load
	Continues             // its edits are more of the source's last load
	Forgets               // the source goes, with all that it told
)

// An Edit is one form of a change.
type Edit struct {
	Key          string // from [Key]; empty if the form is its own key
	Input        int32  // an index into the change's Inputs
	Line, Column int32
	Strength     uint8
	Op           Op

	end int // of its line in the change's Text
}

// An Op says what an edit does with its form.
type Op uint8

// The operations.
const (
	Tell            Op = iota
	Retract            // from every source
	RetractMatching    // the form is a pattern
	Reset              // make this the premise's only telling; it comes only from [Change.AddStep]
)

// Add appends an edit of a form. It sets the edit's Key if it needs one.
func (c *Change) Add(e Edit, form []byte) {
	if e.Key == "" && len(form) > maxKey {
		e.Key = Key(form)
	}
	c.Text = append(append(c.Text, form...), '\n')
	e.end = len(c.Text)
	c.Edits = append(c.Edits, e)
}

// Form returns the form of the i'th edit.
func (c *Change) Form(i int) []byte {
	start := 0
	if i > 0 {
		start = c.Edits[i-1].end
	}
	return c.Text[start : c.Edits[i].end-1]
}

// Key returns the key of the i'th edit.
func (c *Change) Key(i int) []byte {
	if key := c.Edits[i].Key; key != "" {
		return []byte(key)
	}
	return c.Form(i)
}

// Plain reports whether the edits apply as they are, whatever has been told before.
func (c *Change) Plain() bool {
	return !slices.ContainsFunc(c.Inputs, func(in Input) bool { return in.Mode != Adds }) &&
		!slices.ContainsFunc(c.Edits, func(e Edit) bool { return e.Op == RetractMatching })
}

// NewChange returns an empty change that can take the tellings of d's origins.
func (d *Directory) NewChange() *Change { return &Change{Inputs: d.inputs} }

// AddTelling appends an edit of a telling to a change from d.NewChange.
func (c *Change) AddTelling(d *Directory, op Op, t *Telling) {
	e := Edit{Input: d.index[t.Origin], Line: t.Line, Column: t.Column, Strength: t.Strength, Op: op}
	if len(t.Form) > 0 {
		e.Key = string(t.Key)
	}
	c.Add(e, t.Text())
}

// AddStep appends the edits that take an engine through a step, to a change from d.NewChange.
func (c *Change) AddStep(d *Directory, s *Step) {
	if len(s.After) == 0 {
		c.AddTelling(d, Retract, &s.Before[0])
		return
	}
	strongest, op := 0, Reset
	for i := range s.After {
		if s.After[i].Strength > s.After[strongest].Strength {
			strongest = i
		}
	}
	if len(s.Before) == 0 {
		op = Tell
	}
	c.AddTelling(d, op, &s.After[strongest])
	for i := range s.After {
		if i != strongest {
			c.AddTelling(d, Tell, &s.After[i])
		}
	}
}
