package main

import (
	"fmt"
	"io"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tms/tms/internal/front/option"
	"github.com/tms/tms/internal/front/request"
)

// version is stamped by the linker in a release build.
var version string

const (
	purpose  = "keeps track of what follows from facts, rules and defaults, and says why"
	overview = `An argument that starts with ( is a form. Any other is a file of EDN, CSV, TSV,
JSON or Soufflé facts, and - is standard input. P=FILE names the predicate of a
table. With no FILE, a command reads those of the last load in this directory.

Exit codes: 0 done; 1 ask or check says no; 2 wrong usage or refused input;
3 stopped by a limit, --timeout or an interrupt.`
	overviewExamples = "  tms load birds.edn\n  tms explain '(flies Opus)'\n  tms help query"
)

func writeOverview(w io.Writer, usage string) {
	fmt.Fprintf(w, "tms %s.\n\nUsage: %s\n\n", purpose, usage)
	for _, cmd := range commands() {
		fmt.Fprintf(w, "  %-10s  %s\n", cmd.name, cmd.summary)
	}
	fmt.Fprintf(w, "\n%s\n\nExamples:\n%s\n", overview, overviewExamples)
}

// helpCommand stands in for cobra's own, which exits 0 for a command that does not exist.
func helpCommand() command {
	return command{
		name: "help", usage: "[COMMAND]", summary: "describe a command, with its flags and an example",
		detail:   "With no command, lists them all. COMMAND --help does the same as help COMMAND.",
		examples: []string{"tms help explain"},
		files:    oneWord,
		complete: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return commandNames(), cobra.ShellCompDirectiveNoFileComp
		},
		define: withoutFlags(func(c *call) error {
			topic, unknown, _ := c.root.Find(c.words) // it fails only for a root that takes no arguments
			if len(unknown) > 0 {
				_, err := findCommand(unknown[0])
				return err
			}
			return topic.Help()
		}),
	}
}

// bareBash lets cobra's script work without the bash-completion package, which it takes for granted.
const bareBash = `
declare -F _get_comp_words_by_ref >/dev/null || __tms_init_completion() {
    words=("${COMP_WORDS[@]}") cword=$COMP_CWORD cur=${COMP_WORDS[COMP_CWORD]} prev=${COMP_WORDS[COMP_CWORD-1]}
}
`

func completionCommand() command {
	return command{
		name: "completion", usage: "bash|zsh|fish", summary: "print a script that completes commands and flags in a shell",
		detail:   "Run the example for your shell, or put it in the file that the shell starts with.",
		examples: []string{"source <(tms completion bash)", "source <(tms completion zsh)", "tms completion fish | source"},
		files:    oneWord, complete: cobra.FixedCompletions([]string{"bash", "fish", "zsh"}, cobra.ShellCompDirectiveNoFileComp),
		define: withoutFlags(func(c *call) error {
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
		}),
	}
}

func versionCommand() command {
	return command{
		name: "version", summary: "print the version",
		detail:   "Prints the version of tms, the Go that built it, and the platform.",
		examples: []string{"tms version"},
		formats:  request.Formats(), complete: cobra.NoFileCompletions,
		define: withoutFlags(runVersion),
	}
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); version == "" && ok {
		return info.Main.Version
	}
	return version
}

func runVersion(c *call) error {
	v := struct {
		Version  string `json:"version"`
		Go       string `json:"go"`
		Platform string `json:"platform"`
	}{buildVersion(), runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH}
	return c.print(request.Textf(v, "tms %s %s %s\n", v.Version, v.Go, v.Platform))
}
