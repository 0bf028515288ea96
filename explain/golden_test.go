package explain_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tms/tms"
	"github.com/tms/tms/explain"
)

var update = flag.Bool("update", false, "rewrite the expected output in testdata")

// Each file in testdata is a knowledge base, and then sections whose names are questions
// and whose contents are the answers:
//
//	-- [flags] SENTENCE --
//	-- [flags] summary --
//	-- [flags] whatif FORM… --
func TestGolden(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.txt")
	if err != nil || len(paths) == 0 {
		t.Fatal("no cases:", err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			archive, err := txtar.ParseFile(path)
			must(t, err)
			e := load(t, string(archive.Comment))
			for i, section := range archive.Files {
				got := answer(t, e, section.Name)
				if diff := cmp.Diff(string(section.Data), got); diff != "" && !*update {
					t.Errorf("%s (-want +got; go test -update accepts it):\n%s", section.Name, diff)
				}
				archive.Files[i].Data = []byte(got)
			}
			if *update {
				must(t, os.WriteFile(path, txtar.Format(archive), 0o644))
			}
		})
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func load(t testing.TB, text string) *tms.Engine {
	t.Helper()
	e, err := tms.New(tms.Options{})
	must(t, err)
	_, err = e.Load(t.Context(), tms.Text("kb", text))
	must(t, err)
	return e
}

func answer(t *testing.T, e *tms.Engine, question string) string {
	t.Helper()
	var o explain.Options
	flags := flag.NewFlagSet(question, flag.ContinueOnError)
	flags.BoolVar(&o.All, "all", false, "")
	flags.BoolVar(&o.Shortest, "shortest", false, "")
	flags.IntVar(&o.Depth, "depth", 0, "")
	flags.IntVar(&o.Limit, "limit", 0, "")
	format := flags.String("format", "text", "")
	must(t, flags.Parse(strings.Fields(question)))

	var result interface{ String() string }
	var err error
	asked := strings.Join(flags.Args(), " ")
	if edits, ok := strings.CutPrefix(asked, "whatif "); ok {
		result, _, err = e.WhatIf(t.Context(), o, tms.Tell(edits).From("edit"))
	} else if asked == "summary" {
		result, err = e.ExplainAll(t.Context(), o)
	} else {
		result, err = e.ExplainMatches(t.Context(), asked, o)
	}
	must(t, err)

	var out bytes.Buffer
	switch *format {
	case "json":
		encoder := json.NewEncoder(&out)
		encoder.SetIndent("", " ")
		must(t, encoder.Encode(result))
	case "dot":
		must(t, explain.DOT(t.Context(), &out, result.(explain.Answer).Explanations))
	default:
		out.WriteString(result.String())
	}
	return out.String()
}
