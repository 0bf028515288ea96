package jtms

// A record is all that is stored for a node: its label, and then the slots for its
// antecedents, so that one cache miss brings both. It holds no pointer.
//
//	time    │ stamp: 30 bits                  │ wasIn │ logged │
//	state   │ informant: 23 bits   │ suspect │ class: 8 bits   │
//	slots   │ the antecedents, or where they have been spilled │
//
// A node is in one of four states:
//
//	believed   it has a class, and the stamp says when it took it
//	barred     no class; the stamp holds the length of its support and the class it was offered
//	withdrawn  no class and no stamp. It keeps its last support, which
//	           counts for nothing: if it comes back by the same one, it is linked already
//	blank      all zero
//
// The slice may run on past the record's end.
type record []Node

const (
	labelWords = 2
	mostSlots  = 4 // a longer support is spilled, and so is that of a barred node
)

// blank is the record of every node that has no memory. Nothing writes to it.
var blank [labelWords]Node

func (r record) label() label     { return label{uint32(r[0]), uint32(r[1])} }
func (r record) setLabel(l label) { r[1], r[0] = Node(l.state), Node(l.time) }

func (r record) startsWith(antecedents []Node) bool {
	var differ Node
	for i, a := range antecedents {
		differ |= r[labelWords+i] ^ a
	}
	return differ == 0
}

type label struct{ time, state uint32 }

const (
	logged = 1 << iota // the log has its record as of the last commit
	wasIn              // with logged: that record was a belief

	stampShift     = iota
	suspected      = 1 << 8 // its support has broken, and it awaits Withdraw
	informantShift = 9
)

// MaxInformant is the greatest [Informant].
const MaxInformant = 1<<(32-informantShift) - 1

func (l label) class() Class         { return Class(l.state) }
func (l label) stamp() uint32        { return l.time >> stampShift }
func (l label) informant() Informant { return Informant(l.state >> informantShift) }
func (l label) rank() Rank           { return Rank(Monotonic-l.class())<<32 | Rank(l.stamp()) }

// offered returns the class at which the node is believed or barred.
func (l label) offered() Class {
	if l.class() != Out {
		return l.class()
	}
	return Class(l.stamp())
}

func (l label) barredAt() Class {
	if l.class() != Out {
		return Out
	}
	return Class(l.stamp())
}

// supported reports whether the node's antecedents count.
func (l label) supported() bool { return l.state&suspected == 0 && l.offered() != Out }

// with returns the label with another class, stamp and informant, and clear of suspicion.
func (l label) with(c Class, stamp uint32, i Informant) label {
	return label{l.time&(logged|wasIn) | stamp<<stampShift, uint32(i)<<informantShift | uint32(c)}
}
