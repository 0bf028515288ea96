package explain

import (
	"slices"

	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/jtms"
	"github.com/tms/tms/nogood"
)

// A tie may have thousands of members, of which an explanation names a few. What depends on
// them all is found once for each explainer, so that explaining every member is not quadratic.

// mostRivals is how many of a nogood's other members are named, unless all are asked for.
const mostRivals = 5

// An outline is what is said of a standing nogood, whichever member is explained.
type outline struct {
	id    string // tells it from the other nogoods
	class jtms.Class
	first []jtms.Node // members, by their printed forms: all, or enough of a tie's
}

func (x *Explainer) outline(n nogood.Nogood) outline {
	if !n.Tie {
		return outline{relation.Key(n.Members), n.Class(x.p), x.inOrder(n.Members)}
	}
	o, known := x.outlines[n.Members[0]] // nothing is in two ties
	if !known {
		room, _ := x.room(mostRivals)
		o = outline{"tie " + relation.Key(n.Members[:1]), n.Class(x.p), x.first(min(room, len(n.Members))+1, n.Members).sorted()}
		if len(n.Members) > len(o.first) {
			x.outlines[n.Members[0]] = o
		}
	}
	return o
}

// nogoodKey orders nogoods: by their members' printed forms, and a tie by its first.
func (x *Explainer) nogoodKey(n nogood.Nogood) []byte {
	first := x.outline(n).first
	if n.Tie {
		first = first[:1]
	}
	return x.key(first...)
}

// rivals returns the first k members other than n.
func (o outline) rivals(n jtms.Node, k int) []jtms.Node {
	others := slices.DeleteFunc(slices.Clone(o.first), func(m jtms.Node) bool { return m == n })
	return others[:min(k, len(others))]
}
