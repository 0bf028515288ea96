package main

import (
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

var updateScripts = flag.Bool("update", false, "rewrite the expected output in testdata/script")

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"tms": main}) }

// TestScripts runs testdata/script. Beside testscript's commands, a script has
//
//	exits N COMMAND…   run it, and require that exit code
//	transcript FILE    run the "$ tms" lines of FILE, and print each with its standard error
//	                   (marked "!"), its standard output and its exit code, to compare with FILE
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:           filepath.Join("..", "..", "testdata", "script"),
		UpdateScripts: *updateScripts,
		Setup: func(env *testscript.Env) error {
			for _, name := range cacheVariables {
				env.Setenv(name, filepath.Join(env.WorkDir, ".cache"))
			}
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			example, err := filepath.Abs(filepath.Join("..", "..", "testdata", "facts.edn"))
			env.Setenv("EXAMPLE", example)
			return err
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": scriptExits, "transcript": scriptTranscript},
	})
}

// cacheVariables are where os.UserCacheDir looks, on each system.
var cacheVariables = []string{"XDG_CACHE_HOME", "HOME", "LocalAppData"}

func scriptExits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		exit, ok := errors.AsType[*exec.ExitError](err)
		if !ok {
			ts.Fatalf("%v", err)
		}
		code = exit.ExitCode()
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

func scriptTranscript(ts *testscript.TestScript, _ bool, args []string) {
	var all strings.Builder
	for line := range strings.Lines(ts.ReadFile(args[0])) {
		command, ok := strings.CutPrefix(strings.TrimSpace(line), "$ tms")
		if !ok {
			continue
		}
		var words []string
		for _, word := range shellWord.FindAllString(command, -1) {
			words = append(words, strings.Trim(word, "'"))
		}
		cmd := exec.Command("tms")
		cmd.Dir = ts.MkAbs(".")
		if n := len(words) - 2; n >= 0 && words[n] == "<" {
			cmd.Stdin, words = strings.NewReader(ts.ReadFile(words[n+1])), words[:n]
		}
		cmd.Args, cmd.Env = append(cmd.Args, words...), os.Environ()
		for _, name := range append([]string{"GORACE"}, cacheVariables...) {
			cmd.Env = append(cmd.Env, name+"="+ts.Getenv(name))
		}
		var stdout, stderr strings.Builder
		cmd.Stdout, cmd.Stderr = &stdout, &stderr
		if err := cmd.Run(); cmd.ProcessState == nil {
			ts.Fatalf("%v", err)
		}
		all.WriteString(line)
		for message := range strings.Lines(stderr.String()) {
			all.WriteString("! " + message)
		}
		all.WriteString(stdout.String())
		if code := cmd.ProcessState.ExitCode(); code != 0 {
			all.WriteString("[exit " + strconv.Itoa(code) + "]\n")
		}
	}
	_, err := ts.Stdout().Write([]byte(all.String()))
	ts.Check(err)
}

var shellWord = regexp.MustCompile(`'[^']*'|\S+`)
