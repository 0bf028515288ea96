package explain_test

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/testing/naive"
)

// judge checks explanations against the written premises and the naive evaluator.
type judge struct {
	kb       *naive.KB
	lines    map[string]bool // of the dump
	classes  map[string]explain.Class
	facts    map[string]bool
	rules    map[string]*rule.Rule // by key
	verdicts map[string]explain.Verdict
	checked  map[string]bool
	kinds    map[explain.Kind]int
}

func parse(text string) []edn.Value {
	values, err := edn.Parse(strings.ReplaceAll(text, gap+"}", moreKeys+" "+moreKeys+"}"), edn.Limits{})
	if err != nil {
		panic(fmt.Errorf("%s: %w", text, err))
	}
	return values
}

var forms = map[string]rule.Form{}

func form(text string) rule.Form {
	f, ok := forms[text]
	if ok {
		return f
	}
	if err := rule.Check(&parse(text)[0], &rule.Options{}, &f); err != nil && text != "(transitive genl)" {
		panic(fmt.Errorf("%s: %w", text, err))
	}
	forms[text] = f
	return f
}

func newJudge(kb *naive.KB, kinds map[explain.Kind]int) *judge {
	j := &judge{
		kb: kb, kinds: kinds, lines: map[string]bool{}, classes: map[string]explain.Class{}, facts: map[string]bool{},
		rules: map[string]*rule.Rule{}, verdicts: map[string]explain.Verdict{}, checked: map[string]bool{},
	}
	for _, line := range kb.Dump() {
		if j.lines[line] = true; strings.HasPrefix(line, "in ") {
			word, sentence, _ := strings.Cut(line[len("in "):], " ")
			var c explain.Class
			if c.UnmarshalJSON([]byte(word)) != nil && c.UnmarshalJSON([]byte(`"`+word+`"`)) != nil {
				panic(line)
			}
			j.classes[sentence] = c
		}
	}
	for _, text := range kb.Premises() {
		if f := form(text); f.Rule != nil {
			j.rules[f.Rule.Key] = f.Rule
		} else {
			j.facts[literalText(f.Denied, f.Atom.Items)] = true
		}
	}
	return j
}

// verdict returns nothing for a pattern.
func (j *judge) verdict(sentence string) explain.Verdict {
	if _, ok := j.verdicts[sentence]; !ok && !strings.Contains(sentence, gap) {
		verdict, _ := j.kb.Verdict(sentence)
		j.verdicts[sentence] = explain.Verdict(verdict)
	}
	return j.verdicts[sentence]
}

func (j *judge) holds(body string) bool {
	if _, ok := j.checked[body]; !ok {
		answers, err := j.kb.Query(asQuery(body))
		if err != nil {
			panic(fmt.Errorf("%s: %w", body, err))
		}
		j.checked[body] = len(answers) > 0
	}
	return j.checked[body]
}

func (j *judge) holdsOf(body edn.Value) bool { return j.holds(asWritten(body)) }

func (j *judge) believed(sentences ...string) bool {
	return !slices.ContainsFunc(sentences, func(s string) bool { return j.classes[s] == 0 })
}

// stands reports whether the dump has a line for some members, or for the first two of a tie.
func (j *judge) stands(kind explain.Kind, members []string) bool {
	word := strings.Replace(string(kind), "failure", "failed", 1)
	line := func(members []string) string { return strings.Join(append([]string{word}, members...), " ") }
	members = slices.Sorted(slices.Values(members))
	return j.lines[line(members)] || kind != explain.Failure && len(members) > 2 && j.lines[line(members[:2])]
}

func (j *judge) explanation(e explain.Explanation) error {
	for i, s := range e.Steps {
		if isUnreadable(e, s) {
			continue
		}
		switch want := j.verdict(s.Sentence); {
		case want == "" && !groundMap.MatchString(s.Sentence) && j.holds(s.Sentence):
			return fmt.Errorf("%s has a believed match", s.Sentence)
		case want != "" && (want != s.Verdict || j.classes[s.Sentence] != s.Class):
			return fmt.Errorf("%s is %s, %s", s.Sentence, want, j.classes[s.Sentence])
		case s.Cut == "" && !slices.ContainsFunc(s.Reasons, func(r explain.Reason) bool { return slices.Contains(accounts[s.Verdict], r.Kind) }):
			return fmt.Errorf("no reason accounts for the verdict on %s", s.Sentence)
		}
		for _, r := range s.Reasons {
			var from []string
			for _, step := range r.From {
				from = append(from, e.Steps[step].Sentence)
			}
			if j.kinds[r.Kind]++; !j.reason(&e.Steps[i], r, from) {
				return fmt.Errorf("of %s, it is false that %s %v", s.Sentence, r.Text, from)
			}
		}
	}
	switch {
	case j.verdict(e.Sentence) == "":
		return nil
	case e.Class == 0 && e.Verdict != explain.Defeated:
		return j.everyRuleIsHeard(e)
	}
	return wellFounded(e, 0, map[int]bool{})
}

// accounts has the kinds of reason of which each verdict needs one.
var accounts = map[explain.Verdict][]explain.Kind{
	explain.Believed: {explain.Told, explain.Derived}, explain.Doubtful: {explain.Told, explain.Derived},
	explain.Contested: {explain.Told, explain.Derived}, explain.Defeated: {explain.Defeat, explain.Missing},
	explain.Failed: {explain.Failure}, explain.Blocked: {explain.Blocker},
	explain.Unsupported: {explain.Untold, explain.Missing, explain.Unmet, explain.Blocker, explain.Offered},
}

// wellFounded checks that a proof has no cycle, and that a firm one is firm throughout.
func wellFounded(e explain.Explanation, at int, open map[int]bool) error {
	if under, seen := open[at]; under {
		return fmt.Errorf("%s rests on itself", e.Steps[at].Sentence)
	} else if seen {
		return nil
	}
	open[at] = true
	defer func() { open[at] = false }()
	reasons := e.Steps[at].Reasons
	if i := slices.IndexFunc(reasons, func(r explain.Reason) bool { return r.Kind == explain.Derived || r.Kind == explain.Told }); i >= 0 {
		for _, step := range reasons[i].From {
			if e.Verdict == explain.Believed && e.Steps[step].Verdict != explain.Believed {
				return fmt.Errorf("a firm belief rests on %s", e.Steps[step].Sentence)
			}
			if err := wellFounded(e, step, open); err != nil {
				return err
			}
		}
	}
	return nil
}

func (j *judge) everyRuleIsHeard(e explain.Explanation) error {
	if slices.ContainsFunc(e.Reasons, func(r explain.Reason) bool { return r.Kind == explain.Offered }) {
		return nil // it lacks nothing
	}
	for key, r := range j.rules {
		heard := slices.ContainsFunc(e.Reasons, func(reason explain.Reason) bool {
			return reason.Rule != nil && form(reason.Rule.Form).Rule != nil && form(reason.Rule.Form).Rule.Key == key
		})
		if !heard && slices.ContainsFunc(r.Heads, func(head rule.Literal) bool { return j.mayConclude(head, e.Sentence) }) {
			return errors.New("nothing is said of " + r.Source.String())
		}
	}
	return nil
}

func (j *judge) reason(s *explain.Step, r explain.Reason, from []string) bool {
	if r.Rule != nil && r.Rule.Place.Line > 0 {
		if f := form(r.Rule.Form); f.Rule != nil && j.rules[f.Rule.Key] == nil || f.Rule == nil && !j.facts[r.Rule.Form] {
			return false
		}
	}
	if r.Detail != nil && !j.believed(r.Given...) {
		return false
	}
	switch r.Kind {
	case explain.Told:
		return j.facts[s.Sentence]
	case explain.Derived:
		return j.believed(from...) && j.follows(s.Sentence, r.Rule, from)
	case explain.Checked, explain.Aggregated, explain.Blocker, explain.Unmet:
		return j.item(r, from)
	case explain.Defeat:
		return j.believed(from...) && !slices.ContainsFunc(from, func(winner string) bool { return j.classes[winner] == 1 })
	case explain.Overrides:
		return j.classes[s.Sentence] > 1 && !slices.ContainsFunc(from, func(loser string) bool { return !j.lines["defeated "+loser] })
	case explain.Dilemma, explain.Conflict:
		return j.stands(r.Kind, append(from, s.Sentence))
	case explain.Opposite, explain.Doubt:
		return j.believed(from...)
	case explain.Failure:
		return j.believed(from...) && j.fails(r.Item)
	case explain.Offered:
		return !j.believed(r.Item) && j.believed(from...) && (r.Rule == nil && j.facts[r.Item] || r.Rule != nil && j.follows(r.Item, r.Rule, from))
	case explain.Best:
		return len(from) == 0 && s.Class != 0 || len(from) == 1 && j.believed(from...) && (j.verdict(s.Sentence) == "" || keyOf(s.Sentence) == keyOf(from[0]))
	case explain.Nearest:
		return j.believed(from...) || j.lines["defeated "+from[0]]
	case explain.Missing:
		return !slices.ContainsFunc(from, func(s string) bool { return j.believed(s) })
	case explain.Instead:
		return !slices.ContainsFunc(r.Instead, func(s string) bool { return j.holds(s) && (j.believed(s) || !groundMap.MatchString(s)) })
	case explain.Untold:
		return !j.facts[s.Sentence]
	case explain.Assumed, explain.Remedy:
		return r.Detail == nil || (len(r.Premises) > 0 || strings.Contains(r.Text, "raise this side")) && !slices.ContainsFunc(r.Premises, func(p explain.Premise) bool {
			return !j.facts[p.Form] && (form(p.Form).Rule == nil || j.rules[form(p.Form).Rule.Key] == nil)
		})
	}
	return true
}

// fails reports whether an item, or what a head builds or offers, has no result.
func (j *judge) fails(item string) bool {
	v := parse(item)[0]
	if j.rules["(set/least "+headOf(v)+")"] != nil || j.rules["(set/greatest "+headOf(v)+")"] != nil {
		return !j.holdsOf(call("evaluate", symbol("_"), asExpression(call("+", v.Items[len(v.Items)-1]))))
	}
	return !j.holds(asTest(item))
}

// keyOf returns a sentence up to its last argument, which is a number.
func keyOf(sentence string) string {
	items := parse(sentence)[0].Items
	return literalText(false, items[:len(items)-1])
}

// groundMap finds a map that may be the value of a variable. That is matched whole, but within a pattern it reads back as any map with those keys.
var groundMap = regexp.MustCompile(`\{[^{}?_…]*\}`)

// improperRest finds a list whose rest is bound to what is no list.
var improperRest = regexp.MustCompile(` & [^?_]`)

// isUnreadable reports whether a step has or cites what does not read back: a large value, or such a list.
func isUnreadable(e explain.Explanation, s explain.Step) bool {
	unreadable := func(text string) bool {
		return strings.Contains(text, gap) && len(text) > 64 || improperRest.MatchString(text)
	}
	return unreadable(s.Sentence) || slices.ContainsFunc(s.Reasons, func(r explain.Reason) bool {
		return r.Detail != nil && (unreadable(r.Item) || slices.ContainsFunc(r.Given, unreadable)) || strings.Contains(r.Text, " "+gap+"]") ||
			slices.ContainsFunc(r.From, func(step int) bool { return unreadable(e.Steps[step].Sentence) })
	})
}

// item checks what a reason says of a test, an expression or a guard.
func (j *judge) item(r explain.Reason, from []string) bool {
	if r.Detail == nil || r.Item == "" {
		return j.believed(from...)
	}
	_, result, computed := strings.Cut(r.Text, r.Item+" is ")
	_, element, ranges := strings.Cut(r.Text, r.Item+" gives ")
	switch exception := strings.Contains(r.Text, "its exception"); {
	case exception:
		return j.holds(r.Item) == (r.Kind == explain.Blocker)
	case r.Kind == explain.Blocker:
		return len(from) > 0 && j.believed(from...) && !j.holds(r.Item)
	case strings.Contains(r.Text, "fails at "):
		return j.fails(r.Item)
	case ranges:
		element, none := strings.CutPrefix(element, "nothing that matches ")
		return none && groundMap.MatchString(element) || j.holds("(evaluate "+element+" "+asWritten(asExpression(parse(r.Item)[0]))+")") != none
	case computed:
		answers, _ := j.kb.Query(asQuery(asTest(r.Item)))
		out := parse(asTest(r.Item))[0].Items[1]
		if len(answers) != 1 || out.Kind != edn.Symbol || out.Text[0] != '?' {
			return out.Text == "" || out.Text[0] != '?' // a written result is no variable to read
		}
		return j.believed(from...) && strings.HasPrefix(result+",", answers[0].Bindings[out.Text]+",")
	}
	return j.holds(asTest(r.Item)) == (r.Kind == explain.Checked)
}

// follows replays one step of a proof.
func (j *judge) follows(sentence string, by *explain.Premise, from []string) bool {
	if f := form(by.Form); f.Rule != nil {
		return slices.ContainsFunc(f.Rule.Heads, func(head rule.Literal) bool {
			return slices.ContainsFunc(f.Rule.Branches, func(items []rule.Item) bool { return j.replay(head, items, sentence, from) })
		})
	}
	declaration, s := parse(by.Form)[0].Items, parse(sentence)[0].Items
	first := parse(from[0])[0].Items
	text := func(items ...edn.Value) string { return literalText(false, items) }
	switch declaration[0].Text {
	case "genl":
		return s[0].Text == declaration[2].Text && slices.Equal(from, []string{text(append(declaration[1:2], s[1:]...)...)})
	case "symmetric":
		return s[0].Text == declaration[1].Text && slices.Equal(from, []string{text(s[0], s[2], s[1])})
	case "transitive":
		return s[0].Text == declaration[1].Text && slices.Equal(from, []string{text(s[0], s[1], first[2]), text(s[0], first[2], s[2])})
	}
	for i := 1; i < len(s); i++ { // inheritance: each argument that moves has its R belief
		if !edn.Equal(&s[i], &first[i]) && !slices.ContainsFunc(from[1:], func(along string) bool {
			r := parse(along)[0].Items[0]
			declared := func(word string) bool { return j.facts[fmt.Sprintf("(%s %s %d %s)", word, s[0], i, r)] }
			return along == text(r, s[i], first[i]) && declared("transitiveInArg") || along == text(r, first[i], s[i]) && declared("transitiveInArgInverse")
		}) {
			return false
		}
	}
	return s[0].Text == first[0].Text
}

// replay asks the naive evaluator for a match of some items that has the sentences from, and makes head a sentence.
func (j *judge) replay(head rule.Literal, items []rule.Item, sentence string, from []string) bool {
	args, ok := argumentsOf(head, sentence)
	body := []edn.Value{symbol("and"), call("=", squared(writtenArguments(head.Source)), args)}
	for i, item := range items {
		if body = append(body, *item.Source); item.Exception {
			body[len(body)-1] = call("unknown", *item.Source)
		}
		if item.Kind != rule.Match {
			ok = ok && i >= len(from)
			continue
		}
		if i >= len(from) {
			return false
		}
		args, same := argumentsOf(item.Literal, from[i])
		for column, written := range writtenArguments(item.Source).Items {
			if ok = ok && same; ok {
				body = append(body, call("evaluate", written, squared(args.Items[column])))
			}
		}
	}
	return ok && len(from) <= len(items) && j.holdsOf(edn.NewList(body...))
}

// mayConclude reports whether some values make a head a sentence.
func (j *judge) mayConclude(head rule.Literal, sentence string) bool {
	args, ok := argumentsOf(head, sentence)
	written := squared(writtenArguments(head.Source))
	return ok && j.holdsOf(call("and", call("evaluate", written, args), call("=", written, args)))
}
