package value

import (
	"encoding/binary"
	"math"
	"strings"

	"github.com/tms/tms/internal/lang/edn"
)

// Scale is a kind of values that compare with one another, and with no others.
type Scale uint8

// The scales. A value on none of the others has no position.
const (
	NoScale Scale = iota
	numbers
	texts
	instants
)

// Position is roughly where a value lies on its scale: a lesser value never has a
// greater position, though values that are close may share one.
type Position struct {
	High, Low uint64
	Scale     Scale
}

// Position returns the position of a value: the nearest float to a number, and the start of a text.
func (t *Table) Position(id ID) Position {
	k := t.key(id)
	switch {
	case k.isNumber():
		nearest, ok := nearestFloat(k)
		if !ok {
			return Position{}
		}
		// With the sign bit flipped, and the rest too if that was set, the bits are in the order of the floats.
		bits := math.Float64bits(nearest + 0) // which makes -0 into 0
		return Position{High: bits ^ (uint64(int64(bits)>>63) | 1<<63), Scale: numbers}
	case k.kind == edn.String:
		return textPosition(k.text, texts)
	case k.kind == edn.Inst:
		return textPosition(strings.TrimSuffix(k.text, "Z"), instants)
	}
	return Position{}
}

func nearestFloat(k key) (f float64, ok bool) {
	if !k.isBig() {
		return k.toFloat(), !math.IsNaN(k.toFloat())
	}
	r, err := ratOf(k)
	if err == nil {
		f, _ = r.Float64()
	}
	return f, err == nil
}

func textPosition(text string, scale Scale) Position {
	var start [16]byte
	copy(start[:], text)
	return Position{binary.BigEndian.Uint64(start[:]), binary.BigEndian.Uint64(start[8:]), scale}
}
