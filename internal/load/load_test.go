package load_test

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tms/tms/internal/fault"
	"github.com/tms/tms/internal/kb"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/load"
	"github.com/tms/tms/internal/tuning"
	"github.com/tms/tms/settle"
)

func must[T any](x T, err error) T {
	if err != nil {
		panic(err)
	}
	return x
}

func newBase() *kb.Base {
	return kb.New(&kb.Config{Reading: edn.Limits{}.OrDefault(), Settling: settle.Options{Threads: 2}})
}

// expect compares the premises of a base, and its version.
func expect(t *testing.T, k *kb.Base, version uint64, want string) {
	t.Helper()
	r := must(kb.View{Base: k}.Borrow(t.Context()))
	defer r.Release()
	sections := r.Premises()
	lines := slices.SortedFunc(slices.Values(slices.Concat(sections[:]...)), bytes.Compare)
	if got := strings.Join(strings.Fields(string(bytes.Join(lines, nil))), " "); got != want || r.Version != version {
		t.Errorf("version %d has %s, want %d with %s", r.Version, got, version, want)
	}
}

func loadText(t *testing.T, k *kb.Base, source, text string) (kb.Outcome, error) {
	in := load.Text(text)
	in.Name, in.Source = "test.edn", source
	return load.Target{Base: k}.Load(t.Context(), kb.Plan{}, []load.Input{in}, func(kb.Outcome) error { return nil })
}

func TestALoadKeepsTheTransactionsBeforeItsFault(t *testing.T) {
	k := newBase()
	total, err := loadText(t, k, "", "(a) (settle) (b) (settle) (c) (p ?x) (d) (q ?y)")
	if r, ok := errors.AsType[*fault.RefusalError](err); !ok || len(r.Faults) != 2 || total.Number != 2 {
		t.Errorf("got %v after %d transactions", err, total.Number)
	}
	expect(t, k, 2, "(a) (b)")
}

func TestAReloadIsOneTransactionOfWhatDiffers(t *testing.T) {
	k := newBase()
	must(loadText(t, k, "s", "(a) (b)"))
	if _, err := loadText(t, k, "s", "(a) (c) (settle) (p ?x)"); err == nil {
		t.Error("a fact with a variable is let in")
	}
	expect(t, k, 1, "(a) (b)")
	if d := must(loadText(t, k, "s", "(a) (settle) (c)")).Sources[0]; d.Added != 1 || d.Removed != 1 {
		t.Errorf("the difference is %+v", d)
	}
	expect(t, k, 2, "(a) (c)")
}

func TestReadingAheadMeetsTheSameFaults(t *testing.T) {
	var text strings.Builder
	var want []int
	for line := 1; text.Len() < 4*tuning.WorthReadingAhead; line++ {
		if line%9000 == 0 {
			want = append(want, line)
			text.WriteString("(p ?x)\n")
		} else {
			fmt.Fprintf(&text, "(p %d)\n", line)
		}
	}
	for threads := 1; threads <= 2; threads++ {
		k := newBase()
		k.Settling.Threads = threads
		_, err := loadText(t, k, "", text.String())
		var got []int
		if r, ok := errors.AsType[*fault.RefusalError](err); ok {
			for _, f := range r.Faults {
				got = append(got, f.Position.Line)
			}
		}
		if len(want) < 3 || !slices.Equal(got, want) {
			t.Errorf("%d threads find faults on %v, want %v", threads, got, want)
		}
		expect(t, k, 0, "")
	}
}

func TestReplaceAndCompile(t *testing.T) {
	parts, _, err := load.Compile(t.Context(), newBase(), []load.Input{load.Text("(a 1) (settle) (b 2)")})
	if err != nil {
		t.Fatal(err)
	}
	to := load.Target{Base: newBase()}
	must(to.Transact(t.Context(), kb.Plan{}, []load.Edit{{Parts: parts}}, nil))
	expect(t, to.Base, 1, "(a 1) (b 2)")
	must(to.Replace(t.Context(), kb.Plan{}, []load.Input{load.Text("(b 2) (c 3)")}))
	expect(t, to.Base, 2, "(b 2) (c 3)")
}
