package repair

// The observation to suggest is chosen as de Kleer and Williams do (Diagnosing Multiple Faults, 1987): it is the one after which
// the leading diagnoses are expected to have the least entropy. A diagnosis predicts what is believed under it, and one
// that predicts nothing is taken to fit every outcome equally. Each further suspect makes a diagnosis a tenth as likely.

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/internal/store/value"
)

// An outcome is a sentence that some of the leading diagnoses believe, and not all.
type outcome struct {
	belief.Pattern
	under uint // a bit for each that does
}

// A question is a sentence, or the key of a functional predicate.
type question struct {
	belief.Pattern
	outcomes []outcome
}

func (d *diagnosis) observation(ctx context.Context) (*explain.Observation, error) {
	if len(d.leading) < 2 {
		return nil, nil
	}
	questions, err := d.questions(ctx)
	if err != nil || len(questions) == 0 {
		return nil, err
	}
	likelihoods := seq.Map(d.leading, func(edits []int) float64 { return math.Pow(0.1, float64(len(edits)-len(d.leading[0]))) })
	var best []*question
	least := math.Inf(1)
	for _, q := range questions {
		if cost := q.entropy(likelihoods); cost < least {
			best, least = append(best[:0], q), cost
		} else if cost == least {
			best = append(best, q)
		}
	}
	v := d.lab.view
	q := slices.MinFunc(best, func(a, b *question) int { return cmp.Compare(v.Print(a.Pattern), v.Print(b.Pattern)) })
	o := &explain.Observation{Sentence: v.Print(q.Pattern)}
	for _, out := range q.outcomes {
		numbers := seq.Where(seq.Times(len(d.leading), func(i int) int { return i + 1 }), func(n int) bool { return out.under>>(n-1)&1 == 1 })
		o.Predictions = append(o.Predictions, explain.Prediction{Sentence: v.Print(out.Pattern), Diagnoses: numbers})
	}
	slices.SortFunc(o.Predictions, func(a, b explain.Prediction) int { return slices.Compare(a.Diagnoses, b.Diagnoses) })
	return o, nil
}

// questions returns those on which the leading diagnoses differ, but for the suspects themselves.
func (d *diagnosis) questions(ctx context.Context) ([]*question, error) {
	v, byKey := d.lab.view, map[string]*question{}
	functional := map[*belief.Relation]bool{}
	for i, edits := range d.leading {
		if _, err := d.lab.try(ctx, d.edits, edits, none); err != nil {
			return nil, err
		} else if i == 0 {
			d.lab.keep()
			continue
		}
		for c := range v.Changes() {
			was, is := c.Was >= belief.Contested, c.Is >= belief.Contested
			if was == is || d.suspects.facts[c.Node] {
				continue
			}
			keyed, known := functional[c.Relation]
			if !known {
				keyed = c.Relation.Arity() > 0 && slices.ContainsFunc(c.Relation.Predicate.Declarations, isFunctional)
				functional[c.Relation] = keyed
			}
			sentence := v.Literal(c.Node)
			sentence.Args = slices.Clone(sentence.Args)
			q := questionOf(byKey, sentence, keyed && !sentence.Denied)
			at := slices.IndexFunc(q.outcomes, func(o outcome) bool { return fits(o.Pattern, sentence) })
			if at < 0 {
				if at, q.outcomes = len(q.outcomes), append(q.outcomes, outcome{Pattern: sentence}); was {
					q.outcomes[at].under = 1<<len(d.leading) - 1
				}
			}
			q.outcomes[at].under ^= 1 << i
		}
	}
	return slices.Collect(maps.Values(byKey)), nil
}

func isFunctional(pr *belief.Premise) bool { return pr.Declaration == rule.Functional }

// questionOf returns the question that a sentence answers, and makes it if need be.
func questionOf(byKey map[string]*question, sentence belief.Pattern, keyed bool) *question {
	p := belief.Pattern{Name: sentence.Name, Args: sentence.Args}
	if last := len(p.Args) - 1; keyed {
		p = p.With(last, value.None)
		p.Vars = append(make([]string, last), "?value")
	}
	key := string(p.AppendKey(make([]byte, 0, 32)))
	if byKey[key] == nil {
		byKey[key] = &question{Pattern: p}
	}
	return byKey[key]
}

// entropy returns what is expected to be left once the question is answered, but for a term that all questions have.
func (q *question) entropy(likelihoods []float64) (sum float64) {
	share := func(under uint) float64 {
		part, total := 0.0, 0.0
		for i, p := range likelihoods {
			part, total = part+p*float64(under>>i&1), total+p
		}
		return part / total
	}
	predicting, shares := uint(0), make([]float64, max(2, len(q.outcomes)))
	for i, o := range q.outcomes {
		shares[i], predicting = share(o.under&^predicting), predicting|o.under
	}
	silent, ways := share(^predicting), float64(len(shares))
	slices.Sort(shares) // so that equal questions have equal sums
	for _, p := range shares {
		if p += silent / ways; p > 0 {
			sum += p * math.Log(p)
		}
	}
	return sum + silent*math.Log(ways)
}
