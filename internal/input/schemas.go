package input

import (
	"bytes"
	"io"

	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/schema"
)

// Schemas are those that the tables of a load are to be read by, by predicate.
type Schemas map[string]*schema.Schema

// Note takes in the forms that tell or retract a schema, and passes over all else, faults included.
func (known Schemas) Note(forms []edn.Value, retract bool) {
	for i := range forms {
		switch v := &forms[i]; {
		case len(v.Items) < 2 || len(v.Items[1].Items) == 0:
		case v.Items[0].Text == "retract":
			known.Note(v.Items[1:2], true)
		case v.Items[0].Text == schema.Head:
			s, _, err := schema.Parse(new(v.Clone()))
			if err != nil {
				continue
			}
			if old := known[s.Predicate]; !retract {
				known[s.Predicate] = s
			} else if old != nil && old.String() == s.String() {
				delete(known, s.Predicate)
			}
		}
	}
}

// MentionsSchema reports whether a text may hold a schema, many times quicker than it could be parsed.
func MentionsSchema(text io.Reader) bool {
	buffer := make([]byte, readSize)
	for kept := 0; ; kept = copy(buffer, buffer[len(buffer)-len(schema.Head):]) {
		n, err := io.ReadFull(text, buffer[kept:])
		if found := bytes.Contains(buffer[:kept+n], []byte(schema.Head)); found || err != nil {
			return found
		}
	}
}
