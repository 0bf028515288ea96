package nogood

import (
	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/relation"
)

// clashes are the literals of nogoods that read one relation. Those that name one sentence
// are found by it, so that n such nogoods over n rows cost n and not n².
type clashes struct {
	version uint64 // of the program
	open    []chain.Trigger
	named   map[string][]chain.Trigger
}

func (f *Finder) clashesOf(rel *chain.Relation) clashes {
	const few = 8
	if len(rel.Clashes) <= few {
		return clashes{open: rel.Clashes}
	}
	if c, ok := f.clashes[rel.ID()]; ok && c.version == f.p.Version() {
		return c
	}
	c := clashes{version: f.p.Version(), named: map[string][]chain.Trigger{}}
	for _, t := range rel.Clashes {
		if args, ground := t.Sentence(); ground {
			key := relation.Key(args)
			c.named[key] = append(c.named[key], t)
		} else {
			c.open = append(c.open, t)
		}
	}
	if f.clashes == nil {
		f.clashes = map[relation.TableID]clashes{}
	}
	f.clashes[rel.ID()] = c
	return c
}
