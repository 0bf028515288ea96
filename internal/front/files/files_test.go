package files

import (
	"errors"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/tms/tms/internal/front/terminal"
)

func TestParse(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := errors.Join(WritePrivate("x=y.csv", ""), WritePrivate("x:y.edn", "")); err != nil {
		t.Fatal(err)
	}
	for arg, want := range map[string]File{
		"a.edn": {Path: "a.edn"}, "p=a.csv": {"a.csv", "p", ""}, "p=-": {"-", "p", ""},
		"x=y.csv": {Path: "x=y.csv"}, "dir/p=a.csv": {Path: "dir/p=a.csv"}, "p=": {Path: "p="},
		"c:a.edn": {"a.edn", "", "c"}, "p=c:a.csv": {"a.csv", "p", "c"}, "c:-": {"-", "", "c"}, "rdf:type=a.csv": {"a.csv", "rdf:type", ""},
		"x:y.edn": {Path: "x:y.edn"}, "c:x:y.edn": {"x:y.edn", "", "c"}, "c:x=y.csv": {"x=y.csv", "", "c"}, "eu/west:x:y.edn": {"x:y.edn", "", "eu/west"},
		"dir/c:a.edn": {Path: "dir/c:a.edn"}, "https://a/b.edn": {Path: "https://a/b.edn"}, "c:": {Path: "c:"},
		":c:a.edn": {"a.edn", "", ":c"}, ":a.edn": {Path: ":a.edn"}, ":p=a.csv": {"a.csv", ":p", ""},
	} {
		if got := Parse(arg); got != want || got.String() != arg {
			t.Errorf("%s gives %#v", arg, got)
		}
	}
}

func TestAFormatIsForTheFilesWhoseNamesTellLeast(t *testing.T) {
	r := Reader{Terminal: terminal.New(t.Context(), strings.NewReader(""), io.Discard, io.Discard), Files: []File{{Path: "rules.edn"}, {Path: "-", Predicate: "person"}}}
	r.Options.Format = "csv"
	if in := r.Inputs(); in[0].Options.Format != "" || in[1].Options.Format != "csv" || in[1].Options.Predicate != "person" {
		t.Errorf("got %+v", in)
	}
}

func TestAFailedWriteLeavesTheOldFile(t *testing.T) {
	t.Chdir(t.TempDir())
	failure := errors.New("the disk is full")
	err := errors.Join(WritePrivate("f", "old"), Write("f", 0o600, func(w io.Writer) error {
		_, err := io.WriteString(w, "part")
		return errors.Join(err, failure)
	}))
	content, _ := os.ReadFile("f")
	if entries, _ := os.ReadDir("."); !errors.Is(err, failure) || string(content) != "old" || len(entries) != 1 {
		t.Errorf("%v leaves %q among %v", err, content, entries)
	}
}
