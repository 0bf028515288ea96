package report

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/tms/tms"
	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/front/render"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/profile"
)

// DefaultSentences is how many sentences a page explains, unless told otherwise.
const DefaultSentences = 2000

// What keeps a page small, whatever the knowledge base. docs/explanations.md states them for users.
const (
	proofSteps       = 40      // that get their reasons, in one proof
	bytesPerSentence = 3 << 10 // of proofs, on average over the sentences that were asked for
	textRunes        = 1000    // of one sentence, form or reason
	chartRows        = 12      // of rules, and of relations
	chartSettles     = 120     // the latest
)

// Contents is what a page shows of a knowledge base. It encodes as the JSON that the page reads.
type Contents struct {
	Counts  Counts            `json:"counts"`
	Proofs  []json.RawMessage `json:"proofs"` // the steps of each sentence that is shown
	Groups  []group           `json:"groups"`
	Omitted int               `json:"omitted_groups"`
}

// Counts are of the whole knowledge base. The first four share out its sentences.
type Counts struct {
	Believed  int `json:"believed"`
	Doubtful  int `json:"doubtful"`
	Contested int `json:"contested"`
	Defeated  int `json:"defeated"`
	Dilemmas  int `json:"dilemmas"`
	Conflicts int `json:"conflicts"`
	Failures  int `json:"failures"`
}

// Sentences returns how many sentences are believed, in any way, or defeated.
func (c Counts) Sentences() int { return c.Believed + c.Doubtful + c.Contested + c.Defeated }

type group struct {
	Kind  explain.Kind `json:"kind"`
	Title string       `json:"title"`
	Proof []step       `json:"proof"` // of its first case
}

// step is the part of an [explain.Step] that the page shows, under the same keys, so that
// one script draws both it and a server's answers.
type step struct {
	Sentence string          `json:"sentence"`
	Verdict  explain.Verdict `json:"verdict"`
	Class    explain.Class   `json:"class"`
	Cut      explain.Bound   `json:"cut,omitempty"`
	Reasons  []reason        `json:"reasons"`
}

type reason struct {
	Kind    explain.Kind `json:"kind"`
	Text    string       `json:"text"`
	From    []int        `json:"from,omitempty"`
	Omitted int          `json:"omitted,omitempty"`
	Rule    *ruleText    `json:"rule,omitempty"`
}

type ruleText struct {
	Name  string `json:"name,omitempty"`
	Form  string `json:"form"`
	Label string `json:"label"`
}

// Gather reads one state of a knowledge base. It explains the sentences that are asked
// for, whatever their verdicts, and then a sample of up to most others.
func Gather(ctx context.Context, v tms.View, most int, asked ...tms.Sentence) (*Contents, error) {
	c := &Contents{Proofs: []json.RawMessage{}, Groups: []group{}}
	err := v.Read(ctx, func(v tms.View) error {
		summary, err := v.ExplainAll(ctx, explain.Options{Depth: proofSteps, Limit: proofSteps})
		if err != nil {
			return err
		}
		survey, err := v.Survey(ctx, most)
		if err != nil {
			return err
		}
		n := survey.Counts
		c.Counts = Counts{n[tms.Believed], n[tms.Doubtful], n[tms.Contested], n[tms.Defeated], summary.Dilemmas, summary.Conflicts, summary.Failures}
		for _, g := range summary.Groups {
			c.Groups = append(c.Groups, group{g.Kind, clip(g.Title), stepsOf(summary.Explanations[g.Explained[0]])})
		}
		c.Omitted = summary.Omitted
		return c.addProofs(ctx, v, asked, survey.Sample, max(most, DefaultSentences))
	})
	return c, err
}

// addProofs explains all that is asked, and as much of the sample as fits the room of so many sentences.
func (c *Contents) addProofs(ctx context.Context, v tms.View, asked, sample []tms.Sentence, room int) error {
	asked = seq.DistinctBy(asked, tms.Sentence.String)
	left, size := seq.DistinctBy(slices.Concat(asked, sample), tms.Sentence.String), 0
	full := func() bool { return len(c.Proofs) >= len(asked) && size/bytesPerSentence >= room }
	// Batches double, so that few are needed and little work is for proofs that do not fit.
	for n := 16; len(left) > 0 && !full(); n = min(2*n, 1024) {
		batch := left[:min(n, len(left))]
		explanations, err := v.ExplainEach(ctx, batch, explain.Options{Limit: proofSteps})
		if err != nil {
			return err
		}
		for i := 0; i < len(batch) && !full(); i++ {
			proof, err := json.Marshal(stepsOf(explanations[i]))
			if err != nil {
				return err
			}
			c.Proofs, size = append(c.Proofs, proof), size+len(proof)
		}
		left = left[len(batch):]
	}
	return nil
}

func stepsOf(e explain.Explanation) []step {
	steps := make([]step, len(e.Steps))
	for i, s := range e.Steps {
		steps[i] = step{clip(s.Sentence), s.Verdict, s.Class, s.Cut, make([]reason, len(s.Reasons))}
		for j, r := range s.Reasons {
			out := reason{Kind: r.Kind, Text: clip(r.Text), From: r.From}
			if r.Detail != nil && len(r.From) > 0 {
				out.Omitted = r.Omitted
			}
			if r.Rule != nil {
				out.Rule = &ruleText{clip(r.Rule.Name), clip(r.Rule.Form), clip(r.Rule.Label)}
			}
			steps[i].Reasons[j] = out
		}
	}
	return steps
}

// clip bounds a user's text, and spells out the characters that would hide or reorder it.
func clip(text string) string {
	if len(text) > textRunes && utf8.RuneCountInString(text) > textRunes {
		text = fmt.Sprintf("%.*s…", textRunes, text)
	}
	return edn.Printable(text)
}

// charts returns the part of a profile that the page draws.
func charts(r *profile.Report) *render.ProfileJSON {
	p := render.NewProfileJSON(r)
	p.Rules, p.Relations = p.Rules[:min(len(p.Rules), chartRows)], p.Relations[:min(len(p.Relations), chartRows)]
	p.Settles, p.Slowest, p.Running = p.Settles[max(0, len(p.Settles)-chartSettles):], nil, nil
	for i := range p.Rules {
		rule := &p.Rules[i]
		rule.Name, rule.Text, rule.Literals, rule.JoinOrder = clip(rule.Name), clip(rule.Text), nil, nil
	}
	for i := range p.Relations {
		p.Relations[i].Name = clip(p.Relations[i].Name)
	}
	return p
}
