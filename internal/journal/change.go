package journal

import (
	"crypto/sha256"
	"encoding/binary"
	"iter"
)

// A Source is who told a premise.
type Source struct {
	Name string // what explanations cite

	// A source that can be replaced is known by either of these. For a file they are its
	// absolute path, and the same without symbolic links. Other sources have neither.
	Path, Resolved string
}

// An Edit tells or retracts one premise. A retraction applies to every source.
type Edit struct {
	Key          string // from [Key]; empty if the form is its own key
	Source       int32  // an index into the change's Sources
	Line, Column int32
	Strength     uint8
	Retract      bool

	end int // of its line in the change's Text
}

// A Change is a sequence of edits. The zero value is empty.
type Change struct {
	Sources []Source
	Edits   []Edit
	Text    []byte // the form of each edit, a line each
}

// maxKey keeps a key well inside what PostgreSQL can index.
const maxKey = 512

// Key returns the key of the premise with an identity: the identity itself, or if that is
// long, its SHA-256 after a #. No identity starts with a #.
func Key[T string | []byte](identity T) string {
	if len(identity) <= maxKey {
		return string(identity)
	}
	sum := sha256.Sum256([]byte(identity))
	return "#" + string(sum[:])
}

// Add appends an edit of a form. It sets the edit's Source, and its Key if it needs one.
func (c *Change) Add(source Source, e Edit, form []byte) {
	if n := len(c.Sources); n == 0 || c.Sources[n-1] != source {
		c.Sources = append(c.Sources, source)
	}
	if e.Key == "" && len(form) > maxKey {
		e.Key = Key(form)
	}
	e.Source = int32(len(c.Sources) - 1)
	c.add(e, form)
}

func (c *Change) add(e Edit, form []byte) {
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

// All yields the index and the source of each edit.
func (c *Change) All() iter.Seq2[int, Source] {
	return func(yield func(int, Source) bool) {
		for i := range c.Edits {
			if !yield(i, c.Sources[c.Edits[i].Source]) {
				return
			}
		}
	}
}

// maxPayload bounds one transaction in the history. A larger one is recorded without its
// edits, and whoever follows reads the premises afresh.
const maxPayload = 4 << 20

// encode returns the payload of a transaction, or nil if it is too large:
//
//	payload = edit… crc32
//	edit    = flags strength line column [name] key form
//
// Flags and strength are a byte each, numbers are varints, and each text follows its
// length. The name is there when the source differs from that of the edit before.
func encode(changes []*Change) []byte {
	var data []byte
	for _, c := range changes {
		for i, source := range c.All() {
			e, flags := &c.Edits[i], byte(0)
			if e.Retract {
				flags |= retracts
			}
			if i == 0 || e.Source != c.Edits[i-1].Source {
				flags |= named
			}
			data = append(data, flags, e.Strength)
			data = binary.AppendUvarint(binary.AppendUvarint(data, uint64(e.Line)), uint64(e.Column))
			if flags&named != 0 {
				data = appendText(data, []byte(source.Name))
			}
			if data = appendText(appendText(data, []byte(e.Key)), c.Form(i)); len(data) > maxPayload {
				return nil
			}
		}
	}
	return seal(nil, data)
}

// The flags of an edit in a payload.
const (
	retracts = 1 << iota
	named
)

// decode reads a payload. Of each source it gives only the name.
func decode(payload []byte) (*Change, bool) {
	var source Source
	c := new(Change)
	d, ok := unseal(nil, payload)
	for len(d.rest) > 0 {
		flags := d.byte()
		e := Edit{Retract: flags&retracts != 0, Strength: d.byte(), Line: int32(d.number()), Column: int32(d.number())}
		if flags&named != 0 {
			source.Name = string(d.text())
		}
		e.Key = string(d.text())
		c.Add(source, e, d.text())
	}
	return c, ok && !d.short
}
