package tms_test

import (
	"flag"
	"fmt"
	"runtime"
	"testing"

	"github.com/tms/tms"
)

var churned = flag.Int("writes", 8000, "how many writes TestChurnBesideSnapshotsStaysBounded makes")

// The bytes that a write allocates stand for its time.
func TestChurnBesideSnapshotsStaysBounded(t *testing.T) {
	const quarters, slack = 4, 4 << 20
	for _, c := range []struct {
		name      string
		overlap   bool // so that the head is always held; otherwise only each second write finds it so
		perSource int  // the bytes that an engine keeps of each name; zero for one source
	}{{"overlapping", true, 0}, {"now and then", false, 0}, {"of ever new sources", true, 300}} {
		t.Run(c.name, func(t *testing.T) {
			e := loaded(t, tms.Options{Shared: true}, "(implies (and (session ?s ?u) (member ?u ?g)) (within ?s ?g)) (member U0 G) (member U1 G)")
			var held [2]*tms.Snapshot
			var heap, allocated [quarters + 1]int
			for quarter, i := 0, 0; quarter <= quarters; quarter++ {
				for ; i < quarter**churned/quarters; i++ {
					if held[i%2] != nil {
						held[i%2].Close()
					}
					if c.overlap || i%2 == 0 {
						held[i%2] = must(e.With(t.Context(), tms.Tell("(session $1 U1)", fmt.Sprint("passing", i))))
					} else {
						held[0].Close()
					}
					text := fmt.Sprintf("(session S%d U0)", i)
					if i >= 10 {
						text += fmt.Sprintf("(retract (session S%d U0))", i-10)
					}
					edit := tms.Tell(text)
					if c.perSource > 0 {
						edit = tms.TellFrom(tms.Text(fmt.Sprint("client", i), text))
					}
					must(e.Apply(t.Context(), edit))
				}
				var m runtime.MemStats
				runtime.GC()
				runtime.ReadMemStats(&m)
				heap[quarter], allocated[quarter] = int(m.HeapAlloc), int(m.TotalAlloc)
			}
			early, late := allocated[2]-allocated[1], allocated[quarters]-allocated[quarters-1]
			t.Logf("heap %d, then %d and %d bytes allocated a write; %+v", heap, early*quarters / *churned, late*quarters / *churned, e.Tally())
			if heap[quarters] > heap[1]+slack+c.perSource**churned || late > early*3/2 {
				t.Error("it grows")
			}
			same(t, must(e.Summary(t.Context())).Beliefs, 22)
		})
	}
}
