package jtms

// label is all that is stored for a node: 12 bytes and no pointer.
//
//	time    │ stamp: 30 bits                  │ wasIn │ logged │
//	state   │ informant: 23 bits   │ suspect │ class: 8 bits   │
//	first   │ the first edge of its support, or 0              │
//
// A node is in one of four states:
//
//	believed   it has a class, and the stamp says when it took it
//	barred     no class; the stamp holds the length of its support and the class it was offered
//	lapsed     no class and no stamp. It has been withdrawn, and keeps the edges of its last
//	           support, which count for nothing: if it comes back by them they are in place
//	blank      all zero
type label struct {
	time, state uint32
	first       edge
}

const (
	logged = 1 << iota // the log has its label as of the last commit
	wasIn              // with logged: that label was a belief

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

// supported reports whether the node's edges count.
func (l label) supported() bool { return l.state&suspected == 0 && l.offered() != Out }

// set gives the label a class and a stamp, and clears suspicion.
func (l *label) set(c Class, stamp uint32) {
	l.time = l.time&(logged|wasIn) | stamp<<stampShift
	l.state = l.state>>informantShift<<informantShift | uint32(c)
}
