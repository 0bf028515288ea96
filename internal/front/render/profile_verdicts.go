package render

import (
	"fmt"
	"slices"

	"github.com/tms/tms/internal/prose"
	"github.com/tms/tms/profile"
)

// The thresholds of the verdicts. docs/profiling.md states them for users.
const (
	notableRule   = 20   // a rule is judged if it takes one part in this many of the run
	dominantRule  = 4    // and is named without a fault if it takes one part in this many
	judgedRules   = 3    // the most rules that get a verdict
	enoughTries   = 1000 // fewer matches than this are too few to call waste
	triesPerMatch = 100  // tried over fired, from which a join is unselective
	firingsPerNew = 10   // fired over new, from which a rule repeats itself
	rareSettles   = 10   // settles are rare if they are one in this many

	shortestJudged = 1e6       // nanoseconds: in a shorter run, shares are mostly noise
	notableMemory  = 256 << 20 // bytes in one relation
)

// profileVerdicts draws conclusions from a report's figures, as printable
// sentences, the most specific first. There is always at least one.
func profileVerdicts(r *profile.Report) []string {
	var verdicts []string
	if r.Running != nil {
		verdicts = append(verdicts, ruleLabel(r.Running)+" was running when the work stopped")
	}
	for i := range min(judgedRules, len(r.Rules)) {
		verdicts = append(verdicts, ruleVerdict(&r.Rules[i], r.Wall))
	}
	verdicts = append(verdicts, centreVerdict(r), skewVerdict(r), memoryVerdict(r))
	return slices.DeleteFunc(verdicts, func(v string) bool { return v == "" })
}

// ruleVerdict follows a rule's work from tried to fired to new, and names the
// first step at which most of it is lost.
func ruleVerdict(r *profile.Rule, wall int64) string {
	if r.Nanos < wall/notableRule || r.Tried < enoughTries {
		return ""
	}
	label, tried, yield := ruleLabel(r), roughly(r.Tried, "match"), roughly(r.New, "belief")
	if r.Kind == profile.KindNogood || leadingCentre(r.ByCentre) == profile.Discovery {
		yield = roughly(r.New, "nogood")
	}
	switch {
	case r.Unjoined[0] != "":
		return fmt.Sprintf("%s tried %s for %s: %s and %s are not joined",
			label, tried, yield, clipped(r.Unjoined[0]), clipped(r.Unjoined[1]))
	case r.Tried/triesPerMatch >= r.Fired && r.Tried/triesPerMatch >= r.New && len(r.JoinOrder) > 1:
		return fmt.Sprintf("%s tried %s for %s: nearly all are thrown away; narrow the first steps of %s",
			label, tried, yield, joinLabel(r))
	case r.Fired >= enoughTries && r.Fired/firingsPerNew >= r.New:
		return fmt.Sprintf("%s fired %s for %s: most firings find what is already known",
			label, roughly(r.Fired, "time"), yield)
	case r.Nanos >= wall/dominantRule:
		return fmt.Sprintf("%s takes %s of the run, and tried %s for %s",
			label, sharePercent(r.Nanos, wall), tried, yield)
	}
	return ""
}

var centreMeanings = [...]string{
	profile.Belief:     "withdrawing beliefs and finding them other support; look for edits with large regions",
	profile.Discovery:  "looking for contradictions; look at the nogoods and declarations among the top rules",
	profile.Resolution: "deciding defeats and dilemmas; look for defaults that are often overridden",
	profile.Chaining:   "joining rule bodies; look at the top rules",
	profile.Finish:     "publishing the changes of each settle",
	profile.Glue:       "the fixed cost of each settle; put more edits in one transaction",
}

func centreVerdict(r *profile.Report) string {
	if r.Wall < shortestJudged {
		return "the run took under a millisecond, too little for its shares to mean much"
	}
	c := leadingCentre(r.Run)
	lead := fmt.Sprintf("%s leads with %s of the run: ", c, sharePercent(r.Run[c], r.Wall))
	if c != profile.Outside {
		return lead + centreMeanings[c]
	}
	s := slowestFirst[profile.Stage](r.Stages[:])[0]
	if s == profile.Rest {
		return lead + "the time goes between settles, to queries, explanations or waiting; the rules are not the cost"
	}
	return lead + fmt.Sprintf("the time goes between settles, and %s alone takes %s", s, sharePercent(r.Stages[s], r.Wall))
}

// skewVerdict looks for the few large settles that a mean would hide: the
// fewest of the largest size classes that hold half of all settle time.
func skewVerdict(r *profile.Report) string {
	var settles, nanos int64
	for _, class := range slices.Backward(r.Sizes) {
		settles, nanos = settles+class.Settles, nanos+class.Nanos
		if settles > r.Time.Count/rareSettles {
			break
		}
		if 2*nanos <= r.Time.Sum {
			continue
		}
		verdict := fmt.Sprintf("%s of settle time goes to %s of %s, with a region of %s or more",
			sharePercent(nanos, r.Time.Sum), prose.Count(settles, "settle"), prose.Number(r.Time.Count), prose.Number(class.Low))
		if i := slices.IndexFunc(r.Slowest, func(s profile.SlowSettle) bool { return int64(s.Region) >= class.Low }); i >= 0 {
			verdict += "; the slowest came from " + causeLabel(r.Slowest[i])
		}
		return verdict
	}
	return ""
}

func memoryVerdict(r *profile.Report) string {
	var total int64
	var largest profile.Relation
	for _, relation := range r.Relations {
		total += relation.Bytes
		if relation.Bytes > largest.Bytes {
			largest = relation
		}
	}
	if largest.Bytes < notableMemory || 2*largest.Bytes < total {
		return ""
	}
	return fmt.Sprintf("%s holds %s in %s, %s of the memory of all relations",
		clipped(largest.Name), roughly(largest.Rows, "row"), shortBytes(largest.Bytes), sharePercent(largest.Bytes, total))
}
