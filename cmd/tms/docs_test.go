package main

// The README and docs/ are tests. Each page gets a directory with a copy of testdata/ and the
// files of testdata/docs/PAGE.txtar, and its fenced blocks are taken in order, by their first line:
//
//	sh                   run each line, which must succeed
//	console [exit=N]     run each "$ " line, and compare what it prints; exit codes 0 and 1 pass, or N
//	console repl         the same, typing what follows each "tms> "
//	clojure [file=NAME]  load it, and save it under that name
//	go [in=FILE]         build it, or FILE with it in place of "// BLOCK", in a module of its own, and run it
//	text output          compare with what the latest program printed
//	LANGUAGE from=PATH   every line is in that file, which another test pins
//	LANGUAGE by=TEST     needs a terminal or minutes, so that test of this repository stands for it
//	LANGUAGE needs=PATH  as LANGUAGE, where that file or program exists
//
// Any other block fails. In expected output, times are masked, and … stands for any text or,
// alone on a line, for any lines. "tms serve" gets a free port, which stands in for 7420,
// and its token is in TMS_TOKEN.

import (
	"cmp"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tms/tms/internal/front/files"
)

const module = "github.com/tms/tms"

// prelude keeps the pages' commands quick: the command is built already, and make only plans.
const prelude = `
go() { if [ "$1 $2" = "run ./cmd/tms" ]; then shift 2; tms "$@"; else command go -C "$ROOT" "$@"; fi; }
make() { command make -C "$ROOT" -n "$@" >/dev/null; }
`

var (
	fenced      = regexp.MustCompile("(?ms)^ *```([^\n]*)\n(.*?)^ *```$")
	duration    = regexp.MustCompile(`[\d.]+ (ns|µs|ms|s)\b`)
	link        = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnchor = regexp.MustCompile(`[^\pL\pN_ -]`)
	address     = regexp.MustCompile(`(localhost|127\.0\.0\.1):7420`)
)

// A page is the state of one page's run.
type page struct {
	*testing.T
	root, dir string
	env       []string
	where     string // the block in hand
	server    string // its address, once the page has started one
	printed   string // by the latest Go program
}

func TestDocs(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("the pages' commands need sh")
	}
	root, err := filepath.Abs(filepath.Join("..", ".."))
	if err != nil {
		t.Fatal(err)
	}
	paths, _ := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	for _, path := range append(paths, filepath.Join(root, "README.md")) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			p, text := newPage(t, root, path), contentOf(t, path)
			for _, m := range fenced.FindAllStringSubmatchIndex(text, -1) {
				p.where = filepath.Base(path) + ":" + strconv.Itoa(1+strings.Count(text[:m[0]], "\n"))
				p.block(text[m[2]:m[3]], text[m[4]:m[5]])
			}
			for _, m := range link.FindAllStringSubmatch(fenced.ReplaceAllString(text, ""), -1) {
				if target := filepath.Join(filepath.Dir(path), cmp.Or(m[1], filepath.Base(path))); !files.Exists(target) {
					t.Errorf("the link to %s is broken", m[1])
				} else if m[2] != "" && !slices.Contains(anchors(contentOf(t, target)), m[2]) {
					t.Errorf("the link to %s#%s names no heading", m[1], m[2])
				}
			}
		})
	}
}

// anchors returns those of a page's headings: in lower case, with hyphens for spaces and no other punctuation.
func anchors(text string) (all []string) {
	for _, m := range heading.FindAllStringSubmatch(fenced.ReplaceAllString(text, ""), -1) {
		all = append(all, strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(m[1]), ""), " ", "-"))
	}
	return all
}

func newPage(t *testing.T, root, path string) *page {
	p := &page{T: t, root: root, dir: t.TempDir()}
	p.must(os.CopyFS(filepath.Join(p.dir, "testdata"), os.DirFS(filepath.Join(root, "testdata"))))
	if archive := filepath.Join(root, "testdata", "docs", strings.TrimSuffix(filepath.Base(path), ".md")+".txtar"); files.Exists(archive) {
		p.must(txtar.Write(txtar.Parse([]byte(contentOf(t, archive))), p.dir))
	}
	// The page has a cache of its own, but Go keeps the user's.
	caches, err := exec.Command("go", "env", "GOCACHE", "GOMODCACHE", "GOENV").Output()
	p.must(err)
	kept := strings.Split(string(caches), "\n")
	p.env = append(os.Environ(), "ROOT="+root, "GORACE=atexit_sleep_ms=0", "GOWORK=off", "GOCACHE="+kept[0], "GOMODCACHE="+kept[1], "GOENV="+kept[2])
	for _, name := range cacheVariables {
		p.env = append(p.env, name+"="+filepath.Join(p.dir, ".cache"))
	}
	p.env = append(p.env, "XDG_CONFIG_HOME="+os.DevNull) // so that Go leaves no telemetry to race the cleanup
	return p
}

func (p *page) must(err error) {
	if p.Helper(); err != nil {
		p.Fatalf("%s: %v", p.where, err)
	}
}

func (p *page) block(info, body string) {
	language, rest, _ := strings.Cut(info, " ")
	marks := map[string]string{}
	for word := range strings.FieldsSeq(rest) {
		key, value, _ := strings.Cut(word, "=")
		marks[key] = cmp.Or(value, key)
	}
	if need := marks["needs"]; need != "" && !files.Exists(need) {
		if _, err := exec.LookPath(need); err != nil {
			p.Logf("%s is not run, for lack of %s", p.where, need)
			return
		}
	}
	switch {
	case marks["by"] != "":
		p.requireTest(marks["by"])
	case marks["from"] != "":
		source := contentOf(p.T, filepath.Join(p.root, marks["from"]))
		for line := range strings.Lines(body) {
			if !strings.Contains(source, line) {
				p.Errorf("%s: %s lacks %q", p.where, marks["from"], line)
			}
		}
	case language == "sh":
		for line := range strings.Lines(body) {
			p.run(line, "", "0")
		}
	case language == "console" && marks["repl"] != "":
		p.session(body)
	case language == "console" && strings.HasPrefix(body, "$ "):
		for _, entry := range strings.Split("\n"+body, "\n$ ")[1:] {
			command, want, _ := strings.Cut(entry, "\n")
			p.compare(command, p.run(command, "", "0", "1", marks["exit"]), want)
		}
	case language == "clojure":
		p.run("tms dump -", body, "0")
		if marks["file"] != "" {
			p.write(marks["file"], body)
		}
	case language == "go":
		p.program(body, marks["in"])
	case info == "text output":
		p.compare("the program", p.printed, body)
	default:
		p.Errorf("%s: the block %q is neither run nor marked; see docs_test.go", p.where, info)
	}
}

func (p *page) write(name, content string) {
	p.must(os.WriteFile(filepath.Join(p.dir, name), []byte(content), 0o600))
}

// run returns what a line of the shell prints on both streams. It must exit with one of codes.
func (p *page) run(line, stdin string, codes ...string) string {
	if args, ok := strings.CutPrefix(line, "tms serve "); ok {
		p.serve(args)
		return ""
	}
	if command, _, _ := strings.Cut(line, " #"); address.MatchString(command) && p.server == "" {
		p.Fatalf("%s: the page has started no server for %s", p.where, line)
	}
	cmd := exec.CommandContext(p.Context(), "sh", "-c", prelude+address.ReplaceAllString(line, p.server))
	cmd.Dir, cmd.Env, cmd.Stdin = p.dir, p.env, strings.NewReader(stdin)
	out, err := cmd.CombinedOutput()
	if !slices.Contains(codes, strconv.Itoa(cmd.ProcessState.ExitCode())) {
		p.Errorf("%s: %s: %v\n%s", p.where, strings.TrimSpace(line), err, out)
	}
	return string(out)
}

func (p *page) serve(line string) {
	line, _, _ = strings.Cut(line, "#")
	args := strings.Fields(line)
	for i, arg := range args {
		if path := filepath.Join(p.dir, arg); files.Exists(path) {
			args[i] = path
		}
	}
	server := startServer(p.T, args...)
	p.server, p.env = strings.TrimPrefix(server.url, "http://"), append(p.env, tokenVariable+"="+server.token)
}

// session runs a REPL on a pipe, where it shows no banner and no prompt.
func (p *page) session(body string) {
	entries := strings.Split(body, "tms> ")
	command, _, _ := strings.Cut(strings.TrimPrefix(entries[0], "$ "), "\n")
	var typed, want string
	for _, entry := range entries[1:] {
		line, answer, _ := strings.Cut(entry, "\n")
		typed, want = typed+line+"\n", want+answer
	}
	p.compare(command, p.run(command, typed, "0"), want)
}

func (p *page) compare(command, got, want string) {
	masked := func(s string) string { return duration.ReplaceAllString(strings.TrimSpace(s), "TIME") + "\n" }
	var pattern strings.Builder
	for line := range strings.Lines(masked(want)) {
		if strings.TrimSpace(line) == "…" {
			pattern.WriteString(`(?:.*\n)*`)
		} else {
			pattern.WriteString(strings.ReplaceAll(regexp.QuoteMeta(line), "…", ".*"))
		}
	}
	if !regexp.MustCompile(`\A` + pattern.String() + `\z`).MatchString(masked(got)) {
		p.Errorf("%s: %s printed\n%s\nand the page has\n%s", p.where, command, got, want)
	}
}

// program runs Go source from a module outside this one. A whole program must stay lean.
func (p *page) program(source, frame string) {
	if frame != "" {
		before, after, ok := strings.Cut(contentOf(p.T, filepath.Join(p.dir, frame)), "// BLOCK")
		if !ok {
			p.Fatalf("%s: %s has no // BLOCK", p.where, frame)
		}
		source = before + source + after
	}
	requirements := strings.Replace(contentOf(p.T, filepath.Join(p.root, "go.mod")), module, "example.com/reader", 1)
	p.write("go.mod", requirements+"require "+module+" v0.0.0\nreplace "+module+" => "+strconv.Quote(p.root)+"\n")
	p.write("go.sum", contentOf(p.T, filepath.Join(p.root, "go.sum")))
	p.write("main.go", source)
	if p.printed = p.run("command go run main.go", "", "0"); frame != "" {
		return
	}
	linked := strings.Fields(p.run("command go list -deps main.go", "", "0"))
	if !slices.Contains(linked, module) {
		p.Errorf("%s: the program does not use the library", p.where)
	}
	for _, path := range linked {
		if path == "net/http" || strings.HasSuffix(path, "flag") || strings.Contains(path, "sqlite") || strings.Contains(path, "pgx") {
			p.Errorf("%s: the program links %s", p.where, path)
		}
	}
}

func (p *page) requireTest(name string) {
	found := false
	p.must(filepath.WalkDir(p.root, func(path string, _ fs.DirEntry, err error) error {
		if err == nil && strings.HasSuffix(path, "_test.go") && strings.Contains(contentOf(p.T, path), "\nfunc "+name+"(") {
			found = true
			return fs.SkipAll
		}
		return err
	}))
	if !found {
		p.Errorf("%s: there is no test %s", p.where, name)
	}
}
