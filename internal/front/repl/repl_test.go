package repl

import (
	"strings"
	"testing"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/front/files"
	"github.com/tms/tms/internal/front/request"
	"github.com/tms/tms/internal/front/terminal"
)

// transcript runs a session on a pipe, and returns all that it prints.
func transcript(t *testing.T, entries string) string {
	t.Helper()
	kb, err := tms.New(tms.Options{ReloadFiles: true})
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	term := terminal.New(t.Context(), strings.NewReader(entries), &out, &out)
	term.Complain(Run(t.Context(), term, Options{Base: request.Base{Engine: kb}, Files: &files.Reader{Terminal: term}}))
	return out.String()
}

func TestSessions(t *testing.T) {
	for entries, want := range map[string]string{
		"(p 1)\nundo\nask (p 1)":       "+ (p 1)\nundid (p 1)\n- (p 1)\nunsupported\n",
		"(p 1)\nquery (p ?x) (> ?x 0)": "+ (p 1)\n?x 1\n",
		"dump --format json":           `{"lines":[]}` + "\n",
		"in 3x":                        "tms: \"3x\" cannot name a context; write a symbol or a keyword\n",
		"quit\n(p 1)":                  "",
		"why --al\n(p 1)":              "tms: there is no flag --al; did you mean --all? (help why lists the flags)\n",
		"whatif retract":               "tms: write: whatif [retract] FORM…, as in: whatif retract (penguin Opus) tell (bird Opus)\n",
	} {
		if got := transcript(t, entries); got != want {
			t.Errorf("%q gives %q", entries, got)
		}
	}
}

func TestARuleIsWarnedOfWhenItIsTyped(t *testing.T) {
	got := transcript(t, `(suspended Ann)
(implies (suspnded ?u) (out ?u))
(user Bob)
tell (implies (user ?u) (known ?u))
tell (implies (and (user ?u) (valid? ?u)) (in ?u))
whatif (implies (and (user ?u) (banned? ?u)) (out ?u))`)
	for _, want := range []string{
		"repl#2:1:11: warning: nothing tells or concludes suspnded, and no rule reads suspended",
		"repl#5:1:31: warning: nothing tells or concludes valid?", "warning: nothing tells or concludes banned?",
	} {
		if !strings.Contains(got, want) || strings.Count(got, "warning:") != 3 {
			t.Errorf("want %q among three warnings, got:\n%s", want, got)
		}
	}
}

func TestSearchesKeepNothingAndEndNoSession(t *testing.T) {
	const lamp = "(implies (and (ok bulb) (ok fuse)) (lit)) (set/default (ok bulb)) (set/default (ok fuse))\n"
	told := transcript(t, lamp)
	for entries, want := range map[string]string{
		"diagnose --tell (not (lit)) --suspect (ok _) --limit 1\nask (ok bulb)": `1. give up (ok bulb) (repl#1:1)
   · ends conflict 1: (lit) and (not (lit)) (tell:1, not kept)
     which follows from (ok bulb) and (ok fuse)
   (retract (ok bulb))

there may be more (--limit all looks for them)
believed
`,
		"how (lit) --not --may-retract (ok fuse)":          "1. retract (ok fuse)\n   · changes nothing else\n\nthere is no other way\n",
		"how (lit) --not --may-tell (ok _)\nask (ok fuse)": "there is no way\nbelieved\n",
		"why (lit) --sets": "1. from 2 facts\n   (ok bulb) (repl#1:1)\n   (ok fuse) (repl#1:1)\n\nthere is no other set\n",
		"how":              "tms: write: how SENTENCE, as in: how (flies Opus)\n",
		"diagnose (ok _)":  "tms: write: diagnose [FLAG…], as in: diagnose --suspect (ok _)\n",
	} {
		if got := strings.TrimPrefix(transcript(t, lamp+entries), told); got != want {
			t.Errorf("%q gives\n%s", entries, got)
		}
	}
	got := transcript(t, lamp+"in attic\n(not (lit))\ndiagnose")
	if !strings.Contains(got, "   (set/in attic (set/without (ok bulb)))\n") {
		t.Errorf("in a context, diagnose gives\n%s", got)
	}
}
