package report_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/front/report"
	"github.com/tms/tms/profile"
)

// markup would run, or end the block of data, if it were ever taken for HTML.
const markup = `</script><!--<script><img src=x onerror=alert(1)>`

const birds = `
(genl penguin bird)
(set/name birds-fly (set/default (implies (bird ?x) (flies ?x))))
(implies (penguin ?x) (not (flies ?x)))
(implies (flies ?x) (travels ?x))
(bird Robin) (penguin Opus)
(set/default (tame Robin)) (set/default (not (tame Robin)))
(implies (and (weight ?x ?w) (evaluate ?r (/ 1 ?w))) (lift ?x ?r))
(weight Robin 0)
(ring Robin 9007199254740993)
(motto "` + markup + `")
`

func must[T any](x T, err error) T {
	if err != nil {
		panic(err)
	}
	return x
}

func load(t *testing.T, text string) *tms.Engine {
	e := must(tms.New(tms.Options{Profile: &profile.Options{}}))
	must(e.Load(t.Context(), tms.Text(markup+".edn", text)))
	return e
}

func written(t *testing.T, p report.Page) []byte {
	t.Helper()
	var out bytes.Buffer
	if err := p.Write(&out); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func verdicts(t *testing.T, c *report.Contents) map[string]string {
	t.Helper()
	all := map[string]string{}
	for _, proof := range c.Proofs {
		var steps []struct{ Sentence, Verdict string }
		if err := json.Unmarshal(proof, &steps); err != nil {
			t.Fatal(err)
		}
		all[steps[0].Sentence] = steps[0].Verdict
	}
	return all
}

func TestGather(t *testing.T) {
	rex, opus := tms.Atom("flies", tms.Symbol("Rex")), tms.Atom("flies", tms.Symbol("Opus"))
	c := must(report.Gather(t.Context(), load(t, birds).View, 100, rex, opus))
	if want := (report.Counts{Believed: 10, Contested: 2, Defeated: 1, Dilemmas: 1, Failures: 1}); c.Counts != want {
		t.Errorf("got %+v, want %+v", c.Counts, want)
	}
	if got := verdicts(t, c); len(c.Proofs) != 14 || got["(flies Rex)"] != "unsupported" || got["(flies Opus)"] != "defeated" {
		t.Errorf("%d proofs give %v", len(c.Proofs), got)
	}
}

func TestSampleShowsTheRare(t *testing.T) {
	text := []byte(birds)
	for i := range 3000 {
		text = fmt.Appendf(text, "(bird B%d)", i)
	}
	c := must(report.Gather(t.Context(), load(t, string(text)).View, 20))
	got := verdicts(t, c)
	if len(got) != 20 || c.Counts.Sentences() != 9013 {
		t.Errorf("it has %d of %d sentences", len(got), c.Counts.Sentences())
	}
	for _, rare := range []string{"(flies Opus)", "(tame Robin)", "(penguin Opus)"} {
		if got[rare] == "" {
			t.Errorf("%s is missing from %v", rare, got)
		}
	}
}

func TestLongValuesAndProofsKeepThePageSmall(t *testing.T) {
	e := load(t, `(n 0 "`+strings.Repeat("é", 20000)+`") (implies (and (n ?i ?s) (< ?i 600) (evaluate ?j (+ ?i 1))) (n ?j ?s))`)
	c := must(report.Gather(t.Context(), e.View, report.DefaultSentences))
	if size := len(written(t, report.Page{Contents: c, Profile: e.Profile()})); size > 7<<20 || len(c.Proofs) == 0 {
		t.Errorf("the page has %d bytes and %d proofs", size, len(c.Proofs))
	}
}

func TestTextStaysText(t *testing.T) {
	e := load(t, birds)
	page := written(t, report.Page{Title: markup, Contents: must(report.Gather(t.Context(), e.View, 100)), Profile: e.Profile()})
	for text, want := range map[string]int{"<img": 0, "<!--": 0, "<script": 2, "</script": 2, "connect-src": 0} {
		if got := bytes.Count(page, []byte(text)); got != want {
			t.Errorf("the page has %q %d times, and should have it %d", text, got, want)
		}
	}
}

func TestExplainingTiedValuesCostsLittleMoreWhenThereAreMany(t *testing.T) {
	allocated := func(values int) uint64 {
		text := []byte("(functional owner)")
		for i := range values {
			text = fmt.Appendf(text, "(owner Car v%d)", i)
		}
		e := load(t, string(text))
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		c := must(report.Gather(t.Context(), e.View, 300))
		if runtime.ReadMemStats(&after); len(c.Proofs) != 300 {
			t.Errorf("there are %d proofs", len(c.Proofs))
		}
		return after.TotalAlloc - before.TotalAlloc
	}
	if few, many := allocated(300), allocated(6000); many > 2*few {
		t.Errorf("300 explanations allocate %d bytes among 300 values, and %d among 6,000", few, many)
	}
}
