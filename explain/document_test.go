package explain_test

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tms/tms"
	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/internal/testing/naive"
)

var (
	toldMap = regexp.MustCompile(`\(doc [A-D] \{`)
	padding = `"` + strings.Repeat("long ", 30) + `"`
)

// documents returns a history that has documents, with each map among them made too large to print. Most seeds give none.
func documents(seed uint64) []string {
	history := naive.History(seed)
	if len(toldMap.FindAllString(history[0], 2)) < 2 {
		return nil
	}
	return seq.Map(history, func(text string) string {
		return toldMap.ReplaceAllString(text, "$0:text "+padding+" ")
	})
}

// literalsRead returns the literals with patterns that the rules of a knowledge base read.
func literalsRead(kb *naive.KB) (literals []string) {
	for _, text := range kb.Premises() {
		for _, item := range slices.Concat(cmp.Or(form(text).Rule, new(rule.Rule)).Branches...) {
			if slices.ContainsFunc(item.Literal.Args, func(t rule.Term) bool { return t.Shape != nil }) {
				literals = append(literals, asWritten(*item.Source))
			}
		}
	}
	return literals
}

func TestAPatternStandsForItsMatches(t *testing.T) {
	asked := 0
	eachHistory(t, nil, func(e *tms.Engine, kb *naive.KB, _ []string) error {
		j := newJudge(kb, map[explain.Kind]int{})
		for _, literal := range literalsRead(kb) {
			answer, err := e.ExplainMatches(t.Context(), literal, whole)
			if err != nil {
				return err
			}
			var want, got []string
			for sentence := range j.classes {
				if j.matches(literal, sentence) {
					want = append(want, sentence)
				}
			}
			for _, x := range answer.Explanations {
				if err := j.explanation(x); err != nil {
					return fmt.Errorf("%w\n%s", err, x)
				}
				if x.Class != 0 {
					got = append(got, x.Sentence)
				}
			}
			if asked++; len(got) != len(want) {
				return fmt.Errorf("%s stands for %v, want %v", literal, got, want)
			}
		}
		return nil
	})
	if asked == 0 && *worlds >= 28 {
		t.Error("no rule read a pattern")
	}
}

// matches reports whether a believed sentence matches a literal.
func (j *judge) matches(literal, sentence string) bool {
	written, f := &parse(literal)[0], form(sentence)
	if (headOf(*written) == "not") != f.Denied || !strings.Contains(literal, "("+f.Atom.Items[0].Text+" ") {
		return false
	}
	return j.holdsOf(call("evaluate", writtenArguments(written), edn.NewVector(f.Atom.Items[1:]...)))
}

func TestEveryPathLeadsToItsValue(t *testing.T) {
	kinds := map[explain.Kind]int{}
	eachHistoryOf(t, documents, nil, func(e *tms.Engine, kb *naive.KB, asked []string) error {
		for _, text := range append(asked, literalsRead(kb)...) {
			answer, err := e.ExplainMatches(t.Context(), text, whole)
			if err != nil {
				return err
			}
			for _, x := range answer.Explanations {
				if err := checkPaths(kb, x, kinds); err != nil {
					return fmt.Errorf("%w\n%s", err, x)
				}
			}
		}
		return nil
	})
	if t.Log(kinds); len(kinds) < 2 && *worlds >= 28 {
		t.Errorf("the worlds gave only %v", kinds)
	}
}

var pathStep = strings.NewReplacer(".", " :", "[", " ", "]", "")

// checkPaths checks that some told sentence has the value of each reason at its path, and that no document is printed whole.
func checkPaths(kb *naive.KB, x explain.Explanation, kinds map[explain.Kind]int) error {
	for _, s := range x.Steps {
		if strings.Contains(s.Sentence, ":text "+padding) {
			return fmt.Errorf("%s is whole", s.Sentence)
		}
		for _, r := range s.Reasons {
			if r.Detail == nil || r.Path == "" || r.Place.Line == 0 || strings.Contains(r.Value, gap) || strings.Contains(r.Text, " of ") || strings.Contains(r.Text, "the entry") {
				continue
			}
			kinds[r.Kind]++
			path := r.Path
			if path[0] != '[' {
				path = "." + path
			}
			if !slices.ContainsFunc(kb.Premises(), func(premise string) bool {
				f := form(premise)
				return f.Rule == nil && slices.ContainsFunc(f.Atom.Items, func(arg edn.Value) bool { return at(arg, parse(pathStep.Replace(path))) == r.Value })
			}) {
				return fmt.Errorf("nothing told has %s at %s", r.Value, r.Path)
			}
		}
	}
	return nil
}

// at prints the part of a value that some keys and indexes lead to.
func at(v edn.Value, path []edn.Value) string {
	if len(path) == 0 {
		return string(edn.AppendValue(nil, &v))
	}
	for i := range v.Items {
		if v.Kind == edn.Map && i%2 == 1 && edn.Equal(&v.Items[i-1], &path[0]) || v.IsSequence() && path[0].Kind == edn.Int && path[0].Int == int64(i) {
			return at(v.Items[i], path[1:])
		}
	}
	return ""
}
