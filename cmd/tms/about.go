package main

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tms/tms/internal/front/option"
	"github.com/tms/tms/internal/front/request"
	"github.com/tms/tms/internal/lang/builtin"
)

// version is stamped by the linker in a release build.
var version string

const overview = `tms keeps track of what follows from facts, rules and defaults, and says why.

An argument that starts with ( is a form. Any other is a file of EDN, CSV, TSV,
JSON, YAML or Soufflé facts, and - is standard input. P=FILE names the predicate
of a table, and reads each document of JSON or YAML as one fact (P DOCUMENT).
CONTEXT:FILE and P=CONTEXT:FILE load a file into a context. With no FILE, a
command reads those of the last load in this directory.
tms help functions lists what rules and queries can call.

Exit codes: 0 done; 1 ask or check says no; 2 wrong usage or refused input;
3 stopped by a limit, --timeout or an interrupt.`

// runHelp stands in for cobra's own, which exits 0 for a command that does not exist.
func runHelp(c *call) error {
	if slices.Equal(c.words, []string{functionsTopic}) {
		c.term.Out.Printf("%s", functionsHelp())
		return nil
	}
	topic, unknown, _ := c.root.Find(c.words) // it fails only for a root that takes no arguments
	if len(unknown) > 0 {
		return checkCommand(unknown[0])
	}
	return topic.Help()
}

const functionsTopic = "functions"

// functionsHelp lists the functions and tests of the language.
func functionsHelp() string {
	var b strings.Builder
	b.WriteString("A rule or a query calls a function in (evaluate ?result EXPR), or in an argument\nof a test. A test is a condition by itself. [X] is optional, and X… may repeat.\n")
	for _, topic := range builtin.Topics {
		fmt.Fprintf(&b, "\n%s:\n", topic)
		for _, d := range topic.Definitions() {
			fmt.Fprintf(&b, "  %s\n      %s\n      %s is %s\n", d.Usage(), d.Meaning, d.Example, d.Result)
		}
	}
	return b.String()
}

func completeTopics(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return append(commandNames(), functionsTopic), cobra.ShellCompDirectiveNoFileComp
}

// bareBash lets cobra's script work without the bash-completion package, which it takes for granted.
const bareBash = `
declare -F _get_comp_words_by_ref >/dev/null || __tms_init_completion() {
    words=("${COMP_WORDS[@]}") cword=$COMP_CWORD cur=${COMP_WORDS[COMP_CWORD]} prev=${COMP_WORDS[COMP_CWORD-1]}
}
`

func runCompletion(c *call) error {
	switch strings.Join(c.words, "") {
	case "bash":
		defer c.term.Out.Printf("%s", bareBash)
		return c.root.GenBashCompletionV2(c.term.Out, true)
	case "zsh":
		return c.root.GenZshCompletion(c.term.Out)
	case "fish":
		return c.root.GenFishCompletion(c.term.Out, true)
	}
	return option.Usagef("completion needs a shell: bash, zsh or fish")
}

func runVersion(c *call) error {
	v := struct {
		Version  string `json:"version"`
		Go       string `json:"go"`
		Platform string `json:"platform"`
	}{version, runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH}
	if info, ok := debug.ReadBuildInfo(); version == "" && ok {
		v.Version = info.Main.Version
	}
	return c.print(request.Textf(v, "tms %s %s %s\n", v.Version, v.Go, v.Platform))
}
