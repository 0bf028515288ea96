package value

import (
	"cmp"
	"math/rand/v2"
	"testing"

	"github.com/tms/tms/internal/lang/edn"
)

func TestPositionsNeverContradictComparisons(t *testing.T) {
	table, rng := NewTable(edn.Limits{}), rand.New(rand.NewPCG(1, 0))
	var ids []ID
	for _, text := range []string{
		"-0.0", "0.0", "0", "0.0M", "0.1", "0.1M", "-1e-400M", "1e400M", "9007199254740993", "9007199254740992.0", "word",
		`""`, `"a"`, `"a\u0000"`, `"é"`, `"sixteen bytes or more, a"`, `"sixteen bytes or more, b"`,
		`#inst "2024-01-01T00:00:00Z"`, `#inst "2024-01-01T00:00:00.5Z"`, `#inst "1999-12-31T23:59:59Z"`,
	} {
		ids = append(ids, read(table, text))
	}
	for range 200 {
		ids = append(ids, table.Intern(new(number(rng, 5))))
	}
	apart := 0
	for _, a := range ids {
		for _, b := range ids {
			p, q := table.Position(a), table.Position(b)
			if p.Scale != q.Scale || p.Scale == NoScale {
				continue
			}
			after := cmp.Or(cmp.Compare(p.High, q.High), cmp.Compare(p.Low, q.Low)) > 0
			if atMost, err := table.Test(LessEq, a, b); err != nil || atMost && after {
				t.Fatalf("%s is placed after %s: %v", table.String(a), table.String(b), err)
			}
			if after {
				apart++
			}
		}
	}
	if apart < len(ids)*len(ids)/4 {
		t.Errorf("only %d pairs of %d values are told apart", apart, len(ids))
	}
}
