package workload

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/tms/tms/internal/testing/naive"
)

func count(t *testing.T, source, answer string) int {
	t.Helper()
	var kb naive.KB
	if err := kb.Apply(source); err != nil {
		t.Fatal(err)
	}
	found, err := kb.Query(answer)
	if err != nil {
		t.Fatal(err)
	}
	return len(found)
}

func TestTinyWorkloadsHaveAnswers(t *testing.T) {
	// These have a floor on their size that is too high for the naive evaluator, or decimals, which it lacks.
	large := map[string]bool{"wordnet": true, "pointsto": true, "idlebirds": true, "invoices": true}
	for _, name := range All() {
		t.Run(name, func(t *testing.T) {
			w, err := New(name, 0.0001, 1)
			if errors.Is(err, fs.ErrNotExist) {
				t.Skip(err)
			} else if err != nil {
				t.Fatal(err)
			}
			if again, _ := New(name, 0.0001, 1); again.Source() != w.Source() || again.Updates() != w.Updates() {
				t.Error("one seed gave two workloads")
			}
			if large[name] {
				return
			}
			got := count(t, w.Source(), w.Answer)
			if got == 0 {
				t.Error("the answer is empty")
			}
			if w.datalog != "" && w.datalog != w.Rules && count(t, w.datalog+listed(w.Facts), w.Answer) != got {
				t.Error("the peers' rules give another answer")
			}
		})
	}
}

func TestWriteTranslatesRules(t *testing.T) {
	rule := "(implies (and (p ?a k) (unknown (q ?a)) (not= ?a k)) (r ?a))"
	w, dir := Workload{Rules: rule, datalog: rule, Answer: "(r ?a)", Facts: []Fact{{"p", "x", "k"}}}, t.TempDir()
	if err := w.Write(dir); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		"p.facts":    "x\tk\n",
		"program.lp": "r(A) :- p(A,k), not q(A), A != k.\n#show.\np(x,k).\n",
	} {
		if got, err := os.ReadFile(filepath.Join(dir, name)); string(got) != want {
			t.Errorf("%s is %q (%v), want %q", name, got, err, want)
		}
	}
}
