package tms_test

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestTheLibraryLinksNoServerDriverOrFlags(t *testing.T) {
	linked := lines(string(must(exec.CommandContext(t.Context(), "go", "list", "-deps", ".").Output())))
	same(t, slices.Contains(linked, "github.com/tms/tms/settle"), true)
	for _, unwanted := range []string{"net/http", "flag", "github.com/spf13/pflag", "golang.org/x/term", "github.com/jackc/pgx/v5", "modernc.org/sqlite"} {
		if slices.Contains(linked, unwanted) {
			t.Errorf("the library links %s", unwanted)
		}
	}
}

// A pkg is what go list says of a package of this module.
type pkg struct {
	ImportPath, Dir                  string
	Imports, GoFiles, IgnoredGoFiles []string
}

const module = "github.com/tms/tms"

func packages(t *testing.T) (all []pkg) {
	listed := must(exec.CommandContext(t.Context(), "go", "list", "-json=ImportPath,Dir,Imports,GoFiles,IgnoredGoFiles", "./...").Output())
	for d := json.NewDecoder(bytes.NewReader(listed)); d.More(); {
		var p pkg
		must(0, d.Decode(&p))
		all = append(all, p)
	}
	return all
}

func TestImportsPointDownTheTable(t *testing.T) {
	_, table, _ := strings.Cut(string(must(os.ReadFile("docs/architecture.md"))), "| room | package | its job |\n")
	table, _, _ = strings.Cut(table, "\n\n")
	var order []string
	for row := range strings.Lines(table) {
		for _, name := range regexp.MustCompile("`(.+?)`").FindAllStringSubmatch(strings.Split(row, "|")[2], -1) {
			order = append(order, module+"/"+strings.Replace(name[1], "…", "internal", 1))
		}
	}
	order[slices.Index(order, module+"/tms")] = module
	all := packages(t)
	if len(order) != len(all) {
		t.Errorf("the table has %d packages, and the module %d", len(order), len(all))
	}
	for _, p := range all {
		at := slices.Index(order, p.ImportPath)
		if at < 0 {
			t.Errorf("%s is not in the table", p.ImportPath)
		}
		for _, imported := range p.Imports {
			if slices.Contains(order[:at+1], imported) {
				t.Errorf("%s imports %s, which is above it", p.ImportPath, imported)
			}
		}
	}
}

func TestQuestionsReadTheEngineOnlyThroughBelief(t *testing.T) {
	asks := regexp.MustCompile(`/(explain|explainer|query|feed|check/.*|belief/dump)$`)
	for _, p := range packages(t) {
		for _, hidden := range []string{"chain", "nogood", "settle"} {
			if asks.MatchString(p.ImportPath) && slices.Contains(p.Imports, module+"/"+hidden) {
				t.Errorf("%s imports %s", p.ImportPath, hidden)
			}
		}
	}
}

func TestNothingOutgrowsItsJob(t *testing.T) {
	const mostRootFiles, mostLines, mostMethods = 14, 3500, 50
	receiver := regexp.MustCompile(`(?m)^func \((?:\w+ )?\*?(\w+)`)
	for _, p := range packages(t) {
		files := slices.DeleteFunc(slices.Concat(p.GoFiles, p.IgnoredGoFiles), func(name string) bool { return strings.HasSuffix(name, "_test.go") })
		length, methods := 0, map[string]int{}
		for _, name := range files {
			text := string(must(os.ReadFile(filepath.Join(p.Dir, name))))
			length += strings.Count(text, "\n")
			for _, m := range receiver.FindAllStringSubmatch(text, -1) {
				methods[m[1]]++
			}
		}
		if length > mostLines || p.ImportPath == module && len(files) > mostRootFiles {
			t.Errorf("%s has %d lines in %d files", p.ImportPath, length, len(files))
		}
		for name, count := range methods {
			if count > mostMethods {
				t.Errorf("%s.%s has %d methods", p.ImportPath, name, count)
			}
		}
	}
}
