package render

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	pprof "github.com/google/pprof/profile"

	"github.com/tms/tms/profile"
)

// scriptedRun is a profiler whose clock moves only by the time that a test spends.
type scriptedRun struct {
	*profile.Profiler
	now int64
}

func newScriptedRun(o profile.Options, rules ...profile.Rule) *scriptedRun {
	run := &scriptedRun{}
	o.Clock = func() int64 { return run.now }
	o.Describe = func(r *profile.Rule) {
		described := rules[r.ID-1]
		described.ID, described.Nanos, described.ByCentre, described.ByLiteral = r.ID, r.Nanos, r.ByCentre, r.ByLiteral
		*r = described
	}
	run.Profiler = profile.Start(o)
	return run
}

func (r *scriptedRun) spend(c profile.Centre, rule profile.RuleID, literal int, nanos int64) {
	r.EnterRule(c, rule, literal)
	r.now += nanos
	r.Leave()
}

func (r *scriptedRun) stage(s profile.Stage, nanos int64) {
	r.EnterStage(s)
	r.now += nanos
	r.Leave()
}

// policyProfile is a load with a cross product, and then 200 small edits.
func policyProfile() *profile.Report {
	body := []string{"(user ?a)", "(grant ?b ?r)", "(< ?r 3)"}
	run := newScriptedRun(profile.Options{Trace: 1 << 12},
		profile.Rule{
			Name: "r7", Source: "policy.edn", Line: 31, Tried: 40e6, Fired: 12, New: 12,
			Literals: body, JoinOrder: body, Unjoined: [2]string{"?a", "?b"},
		},
		profile.Rule{Name: "policy.edn:8", Source: "policy.edn", Line: 8, Tried: 950e3, Fired: 900e3, New: 45e3},
		profile.Rule{Name: "two-owners", Kind: profile.KindNogood, Source: "policy.edn", Line: 40, Tried: 5200, Fired: 2, New: 2},
	)
	run.stage(profile.Reading, 90e6)
	run.stage(profile.Checking, 4e6)
	run.stage(profile.Interning, 31e6)
	run.BeginSettle()
	run.spend(profile.Chaining, 1, 0, 600e6)
	run.spend(profile.Chaining, 1, 2, 20e6)
	run.spend(profile.Chaining, 2, profile.NoLiteral, 140e6)
	run.spend(profile.Discovery, 3, 0, 22e6)
	run.spend(profile.Resolution, profile.NoRule, profile.NoLiteral, 15e3)
	run.EndSettle(145_014, 2, profile.Cause{Source: "policy.edn", Line: 1, Form: "(user Ada)", Edits: 100_000})
	for i := range 200 {
		run.BeginSettle()
		run.now += 150
		run.spend(profile.Belief, profile.NoRule, profile.NoLiteral, int64(900+i*i))
		run.spend(profile.Finish, profile.NoRule, profile.NoLiteral, 200)
		run.EndSettle(i/10, 1, profile.Cause{Source: "edits.edn", Line: i + 1, Form: fmt.Sprintf("(retract (user U%d))", i), Edits: 1})
	}
	run.now += 2e6
	r := run.Stop()
	r.Relations = []profile.Relation{
		{Name: "user/1", Rows: 5000, Probes: 12, Bytes: 80 << 10},
		{Name: "grant/2", Rows: 95_000, Probes: 40e6, Bytes: 3 << 20},
	}
	return r
}

// stoppedProfile is a run that was interrupted in a rule. The user's every text is name.
func stoppedProfile(name string) *profile.Report {
	run := newScriptedRun(profile.Options{Trace: 8}, profile.Rule{
		Name: name, Source: name + ".edn", Line: 2, Text: name, Tried: 2500, Fired: 2500, New: 2500,
		Literals: []string{name},
	})
	run.BeginSettle()
	run.EndSettle(1, 1, profile.Cause{Source: name, Line: 1, Form: name, Edits: 1})
	run.BeginSettle()
	run.EnterRule(profile.Chaining, 1, 0)
	run.now += 2e9
	r := run.Stop()
	r.Relations = []profile.Relation{{Name: name, Rows: 30e6, Bytes: 1 << 30}}
	return r
}

func emptyProfile() *profile.Report { return newScriptedRun(profile.Options{}).Stop() }

var profileWriters = map[string]func(io.Writer, *profile.Report) error{
	"text":  func(w io.Writer, r *profile.Report) error { return profileText(w, r, 3) },
	"json":  func(w io.Writer, r *profile.Report) error { return json.NewEncoder(w).Encode(NewProfileJSON(r)) },
	"pprof": Pprof,
	"trace": Trace,
}

func writtenProfile(t *testing.T, format string, r *profile.Report) string {
	t.Helper()
	var out strings.Builder
	if err := profileWriters[format](&out, r); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestProfilePercentiles(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	times := make([]int64, 1000)
	for i := range times {
		times[i] = random.Int64N(1 << random.IntN(32))
	}
	measure := func(recent int) settleFigures {
		run := newScriptedRun(profile.Options{Recent: recent})
		for i, d := range times {
			run.BeginSettle()
			run.now += d
			run.EndSettle(i+1, 1, profile.Cause{})
		}
		return settlePercentiles(run.Stop())
	}
	sorted := slices.Sorted(slices.Values(times))
	want := settleFigures{
		Exact:  true,
		Nanos:  percentiles{sorted[499], sorted[899], sorted[989], sorted[999]},
		Region: percentiles{500, 900, 990, 1000},
		Passes: percentiles{1, 1, 1, 1},
	}
	if got := measure(1000); got != want {
		t.Errorf("from records: got %+v, want %+v", got, want)
	}
	near := func(got, want int64) bool { return want <= got && got <= want+want/16 }
	got, exact := measure(10), want.Nanos
	if q := got.Nanos; got.Exact || !near(q.P50, exact.P50) || !near(q.P90, exact.P90) || !near(q.P99, exact.P99) || q.Max != exact.Max {
		t.Errorf("from histograms: got %+v, want near %+v", got, exact)
	}
}

func TestProfileRuleVerdicts(t *testing.T) {
	order := []string{"(p ?x)", "(q ?x ?y)"}
	unjoined := [2]string{"?x", "?y"}
	for _, c := range []struct {
		rule profile.Rule
		want string
	}{
		{profile.Rule{Nanos: 4, Tried: 1e6, Unjoined: unjoined}, ""},
		{profile.Rule{Nanos: 90, Tried: 999, Unjoined: unjoined}, ""},
		{profile.Rule{Nanos: 24, Tried: 1e6, Fired: 1e6, New: 1e6}, ""},
		{profile.Rule{Nanos: 25, Tried: 999_600_000, Fired: 1e8, New: 1e8}, "r takes 25.0% of the run, and tried 1G matches for 100M beliefs"},
		{profile.Rule{Nanos: 5, Tried: 1e3, New: 1, Unjoined: unjoined}, "r tried 1,000 matches for 1 belief: ?x and ?y are not joined"},
		{profile.Rule{Nanos: 5, Tried: 1e6, Fired: 1e6, New: 1e5}, "r fired 1M times for 100,000 beliefs: most firings find what is already known"},
		{
			profile.Rule{Nanos: 5, Tried: 1_234_567, Kind: profile.KindNogood, JoinOrder: order},
			"nogood r tried 1.23M matches for 0 nogoods: nearly all are thrown away; narrow the first steps of (p ?x) → (q ?x ?y)",
		},
	} {
		c.rule.Name = "r"
		if got := ruleVerdict(&c.rule, 100); got != c.want {
			t.Errorf("%+v:\n got %q\nwant %q", c.rule, got, c.want)
		}
	}
}

func TestProfileNamesTheLeadingCentre(t *testing.T) {
	for c := range profile.Outside + 1 {
		run := newScriptedRun(profile.Options{})
		run.stage(profile.Reading, 1e6)
		run.spend(c, profile.NoRule, profile.NoLiteral, 9e6)
		r := run.Stop()
		_, table, _ := strings.Cut(writtenProfile(t, "text", r), "share\n")
		if first, verdict := strings.Fields(table)[0], profileVerdicts(r)[0]; first != c.String() || !strings.HasPrefix(verdict, first+" leads") {
			t.Errorf("%s has most of the time, but the first row is %s and the verdict %q", c, first, verdict)
		}
	}
}

func TestProfileDurations(t *testing.T) {
	for nanos, want := range map[int64]string{
		0: "0 ns", 7: "7 ns", 999: "999 ns", 1000: "1.00 µs", 9996: "10.0 µs", 999_600: "1.00 ms",
		123_456_789: "123 ms", 59_940e6: "59.9 s", 7200e9: "7200 s",
	} {
		if got := shortDuration(nanos); got != want {
			t.Errorf("%d: got %q, want %q", nanos, got, want)
		}
	}
}

func TestProfileKeepsUserTextInert(t *testing.T) {
	acts := func(r rune) bool { return r != '\n' && !unicode.IsGraphic(r) }
	lines := strings.Count(writtenProfile(t, "text", stoppedProfile("a")), "\n")
	for _, name := range []string{"a\x1b[2J", "a\nb\tc\r", "a\u009b2J", "a\u202eb", "caf\xe9", strings.Repeat("é\a", 200)} {
		r := stoppedProfile(name)
		text := writtenProfile(t, "text", r)
		for _, out := range []string{text, writtenProfile(t, "trace", r), parsedPprof(t, r).String()} {
			if strings.ContainsFunc(out, acts) || !utf8.ValidString(out) {
				t.Errorf("%q is raw in %q", name, out)
			}
		}
		if got := strings.Count(text, "\n"); got != lines {
			t.Errorf("%q makes %d lines of %d", name, got, lines)
		}
	}
}

func parsedPprof(t *testing.T, r *profile.Report) *pprof.Profile {
	t.Helper()
	p, err := pprof.ParseData([]byte(writtenProfile(t, "pprof", r)))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestPprofStacks(t *testing.T) {
	r := policyProfile()
	var wall, tried int64
	chaining := map[string]int64{}
	for _, s := range parsedPprof(t, r).Sample {
		wall, tried = wall+s.Value[0], tried+s.Value[1]
		var frames []string
		for _, l := range slices.Backward(s.Location) {
			frames = append(frames, l.Line[0].Function.Name)
		}
		if leaf := s.Location[0].Line[0]; frames[0] == "chaining" && s.Value[0] != 0 {
			chaining[fmt.Sprintf("%s @ %s:%d", strings.Join(frames[1:], "; "), leaf.Function.Filename, leaf.Line)] += s.Value[0]
		}
	}
	if wall != r.Wall || tried != 40_955_200 {
		t.Errorf("samples sum to %d ns of %d, and to %d tried", wall, r.Wall, tried)
	}
	want := map[string]int64{
		"r7 (policy.edn:31); r7 (policy.edn:31) from (user ?a) @ policy.edn:31": 600e6,
		"r7 (policy.edn:31); r7 (policy.edn:31) from (< ?r 3) @ policy.edn:31":  20e6,
		"policy.edn:8 @ policy.edn:8":                                           140e6,
	}
	if diff := cmp.Diff(want, chaining); diff != "" {
		t.Error(diff)
	}
}

func TestTraceIsJSONWithEverySpan(t *testing.T) {
	for _, r := range []*profile.Report{emptyProfile(), policyProfile()} {
		var trace struct{ TraceEvents []traceEvent }
		if err := json.Unmarshal([]byte(writtenProfile(t, "trace", r)), &trace); err != nil {
			t.Fatal(err)
		}
		if got, want := len(trace.TraceEvents), len(r.Trace)+1; got != want {
			t.Errorf("%d events, want %d", got, want)
		}
	}
}

func TestProfileWritersReportFailure(t *testing.T) {
	reader, closed := io.Pipe()
	reader.Close()
	for format, write := range profileWriters {
		if err := write(closed, policyProfile()); !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("%s: got %v", format, err)
		}
	}
}

// Set UPDATE_GOLDEN=1 to rewrite the files, and read the diff.
func TestProfileGolden(t *testing.T) {
	stopped := stoppedProfile("count-up")
	var indented bytes.Buffer
	if err := json.Indent(&indented, []byte(writtenProfile(t, "json", stopped)), "", " "); err != nil {
		t.Fatal(err)
	}
	for name, got := range map[string]string{
		"policy.txt":    writtenProfile(t, "text", policyProfile()),
		"empty.txt":     writtenProfile(t, "text", emptyProfile()),
		"empty.json":    writtenProfile(t, "json", emptyProfile()),
		"stopped.txt":   writtenProfile(t, "text", stopped),
		"stopped.json":  indented.String(),
		"stopped.trace": writtenProfile(t, "trace", stopped),
	} {
		path := filepath.Join("testdata", "profile", name)
		if os.Getenv("UPDATE_GOLDEN") != "" {
			if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		want, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(string(want), got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", path, diff)
		}
	}
}
