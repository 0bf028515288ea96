package journal

// A transaction is stored as its steps, in order of key, in parts of about a megabyte. A step
// has the tellings of a premise both before and after, so the history reads in either direction.
//
//	part    = flags step… crc32
//	step    = shared suffix count telling… count telling…
//	summary = (name forgotten added removed retracted)… crc32
//
// A key is so many bytes shared with the one before in its part, and a suffix. Tellings are as
// in a block, with an empty key. Only the first part has the summary.

import (
	"bytes"
	"compress/flate"
	"encoding/binary"
	"io"

	"github.com/tms/tms/internal/premise"
)

// The flags of a part.
const (
	deflated  = 1 << iota // its steps are
	continued             // another part follows
)

const (
	partBytes    = 1 << 20
	deflateAbove = 4 << 10
)

// A payload gathers the steps of one transaction.
type payload struct {
	parts [][]byte
	steps []byte // of the part at hand
	last  []byte // its latest key
}

func (p *payload) add(s *premise.Step) {
	if len(p.steps) >= partBytes {
		p.close(continued)
	}
	shared := 0
	for shared < min(len(p.last), len(s.Key)) && p.last[shared] == s.Key[shared] {
		shared++
	}
	p.steps, p.last = appendText(binary.AppendUvarint(p.steps, uint64(shared)), s.Key[shared:]), append(p.last[:0], s.Key...)
	for _, tellings := range [...][]premise.Telling{s.Before, s.After} {
		p.steps = binary.AppendUvarint(p.steps, uint64(len(tellings)))
		for i := range tellings {
			p.steps = appendTelling(p.steps, &tellings[i], nil)
		}
	}
}

func (p *payload) close(flags byte) {
	var part bytes.Buffer
	if len(p.steps) <= deflateAbove {
		part.WriteByte(flags)
		part.Write(p.steps)
	} else { // none of this can fail, with a valid level and a buffer
		part.WriteByte(flags | deflated)
		w, _ := flate.NewWriter(&part, flate.BestSpeed)
		_, _ = w.Write(p.steps)
		_ = w.Close()
	}
	p.parts, p.steps, p.last = append(p.parts, seal(nil, part.Bytes())), p.steps[:0], p.last[:0]
}

// readPart visits the steps of a part, whose origins must be in d. The texts of a step stay
// valid as long as the part does, and its lists only during the call.
func readPart(part []byte, d *premise.Directory, visit func(*premise.Step)) (more, ok bool) {
	steps, ok := unseal(nil, part)
	flags := steps.byte()
	if flags&deflated != 0 {
		var err error
		if steps.rest, err = io.ReadAll(flate.NewReader(bytes.NewReader(steps.rest))); err != nil {
			return false, false
		}
	}
	var s premise.Step
	for len(steps.rest) > 0 {
		shared := steps.number()
		if shared > uint64(len(s.Key)) {
			return false, false
		}
		s.Key = append(s.Key[:shared:shared], steps.text()...)
		for _, tellings := range [...]*[]premise.Telling{&s.Before, &s.After} {
			*tellings = (*tellings)[:0]
			for n := steps.number(); n > 0; n-- {
				t := steps.telling()
				if t.Key = s.Key; steps.short || d.Origin(t.Origin) == nil {
					return false, false
				}
				*tellings = append(*tellings, t)
			}
		}
		if len(s.Before)+len(s.After) == 0 {
			return false, false
		}
		visit(&s)
	}
	return flags&continued != 0, ok && !steps.short
}

func encodeSummary(sources []premise.Difference) []byte {
	var data []byte
	for _, s := range sources {
		forgotten := byte(0)
		if s.Forgotten {
			forgotten = 1
		}
		data = append(appendText(data, []byte(s.Name)), forgotten)
		for _, n := range [...]int{s.Added, s.Removed, s.Retracted} {
			data = binary.AppendUvarint(data, uint64(n))
		}
	}
	return seal(nil, data)
}

func decodeSummary(summary []byte) (sources []premise.Difference, ok bool) {
	d, ok := unseal(nil, summary)
	for len(d.rest) > 0 {
		sources = append(sources, premise.Difference{
			Name: string(d.text()), Forgotten: d.byte() != 0, Added: int(d.number()), Removed: int(d.number()), Retracted: int(d.number()),
		})
	}
	return sources, ok && !d.short
}

var insertHistory = bulk{"INSERT INTO tms_history VALUES ", "(?,?,?,?,?,?,?)", ""}

// historyRows closes a payload, and appends the tuples of its transaction.
func historyRows(tuples []any, m Mark, parent, time int64, sources []premise.Difference, p *payload) []any {
	p.close(0)
	for i, part := range p.parts {
		tuples, sources = append(tuples, m.Number, int64(i), m.Stamp, parent, time, encodeSummary(sources), part), nil
	}
	return tuples
}
