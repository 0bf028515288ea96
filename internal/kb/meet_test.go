package kb_test

import (
	"testing"

	"github.com/tms/tms/internal/kb"
)

func (*recorder) Settles() bool         { return false }
func (*recorder) Prepare(*kb.Txn) error { return nil }

func TestAMeetingComesBeforeTheNextTransaction(t *testing.T) {
	k, met := newBase(), make(chan uint64, 1)
	must(0, k.Together(t.Context(), func(g *kb.Group) error {
		must(tell(t, k, kb.Plan{Group: g}, "(a)"))
		since, err := kb.View{Base: k}.Meet(t.Context(), "", func(from, head *kb.Layer, version uint64) {
			from.Release()
			head.Release()
			met <- version
		})
		if since != 0 || len(met) > 0 {
			t.Errorf("during the group, the version is %d and %d have met", since, len(met))
		}
		return err
	}))
	must(tell(t, k, kb.Plan{}, "(b)"))
	if version := <-met; version != 1 {
		t.Errorf("they met at %d", version)
	}
}
