package fault

import (
	"context"
	"errors"
	"io/fs"
	"testing"

	"github.com/tms/tms/internal/lang/edn"
)

func TestAnErrorOfReadingGetsItsPlace(t *testing.T) {
	_, unclosed := edn.Parse("\n(a", edn.Limits{})
	if r, ok := errors.AsType[*RefusalError](In("a.edn", unclosed)); !ok || r.Faults[0].Position.String() != "a.edn:2:1" || !r.Faults[0].Incomplete {
		t.Errorf("an unclosed form gives %#v", r)
	}
	_, deep := edn.Parse("(((a)))", edn.Limits{Depth: 2})
	if s, ok := errors.AsType[*StopError](In("a.edn", deep)); !ok || s.Position.Line != 1 {
		t.Errorf("a passed limit gives %#v", s)
	}
	missing := In("a.edn", &fs.PathError{Op: "open", Path: "/x/a.edn", Err: fs.ErrNotExist})
	if want := "a.edn: cannot open it: file does not exist"; missing.Error() != want {
		t.Errorf("got %q, want %q", missing, want)
	}
}

func TestAListEndsTheSearchWhenItIsFullOrStopped(t *testing.T) {
	var found List
	stop := &StopError{Err: context.Canceled}
	if err := found.Take(stop); !errors.Is(err, stop) {
		t.Errorf("with no fault, a stop gives %v", err)
	}
	for i := 1; i <= maxFaults; i++ {
		if err := found.Take(Refusef("fault %d", i)); (err != nil) != (i == maxFaults) {
			t.Fatalf("fault %d gives %v", i, err)
		}
	}
	found = found[:2]
	if r, ok := errors.AsType[*RefusalError](found.Take(stop)); !ok || len(r.Faults) != 2 {
		t.Errorf("after two faults, a stop gives %v", r)
	}
}
