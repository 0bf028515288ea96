package main

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

func completionCommand() command {
	return command{
		name: "completion", usage: "bash|zsh|fish", summary: "print a script that completes commands and flags in a shell",
		detail:   "Run the example for your shell, or put it in the file that the shell starts with.",
		examples: []string{"source <(tms completion bash)", "source <(tms completion zsh)", "tms completion fish | source"},
		words:    func() []string { return slices.Sorted(maps.Keys(shells())) },
		define: withoutFlags(func(c *call) error {
			write := shells()[strings.Join(c.words, "")]
			if write == nil {
				return usagef("completion needs a shell: bash, zsh or fish")
			}
			write(c.out)
			return nil
		}),
	}
}

func shells() map[string]func(io.Writer) {
	return map[string]func(io.Writer){"bash": completeBash, "zsh": completeZsh, "fish": completeFish}
}

// A completion is what a shell needs to know of a flag.
type completion struct {
	*pflag.Flag
	value   string // the name of what it takes, or ""
	usage   string
	choices string // separated by spaces
}

func (cmd command) completions() (all []completion) {
	cmd.allFlags().VisitAll(func(f *pflag.Flag) {
		value, usage := pflag.UnquoteUsage(f)
		all = append(all, completion{f, value, usage, strings.Join(f.Annotations[choicesKey], " ")})
	})
	return all
}

func (cmd command) wordList() string {
	if cmd.words == nil {
		return ""
	}
	return strings.Join(cmd.words(), " ")
}

// shellQuote quotes text for all three shells.
func shellQuote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

func completeBash(w io.Writer) {
	fmt.Fprint(w, "_tms() {\n  local word=${COMP_WORDS[COMP_CWORD]} flags= words=\n  case ${COMP_WORDS[1]} in\n")
	var values strings.Builder
	for _, cmd := range commands() {
		flags := []string{"--help"}
		for _, f := range cmd.completions() {
			if flags = append(flags, spellings(f.Flag)...); f.choices != "" {
				fmt.Fprintf(&values, "    '%s --%s') words='%s' ;;\n", cmd.name, f.Name, f.choices)
			}
		}
		fmt.Fprintf(w, "    %s) flags='%s' words='%s' ;;\n", cmd.name, strings.Join(flags, " "), cmd.wordList())
	}
	fmt.Fprintf(w, `  esac
  case "${COMP_WORDS[1]} ${COMP_WORDS[COMP_CWORD-1]}" in
%s  esac
  [[ $word == -* ]] && words=$flags
  ((COMP_CWORD == 1)) && words='%s'
  COMPREPLY=($(compgen -W "$words" -- "$word"))
}
complete -o default -F _tms tms
`, &values, strings.Join(commandNames(), " "))
}

func completeZsh(w io.Writer) {
	fmt.Fprint(w, "#compdef tms\n_tms() {\n  if ((CURRENT == 2)); then\n    local -a all=(\n")
	for _, cmd := range commands() {
		fmt.Fprintf(w, "      %s\n", shellQuote(cmd.name+":"+cmd.summary))
	}
	fmt.Fprint(w, "    )\n    _describe command all\n    return\n  fi\n  shift words\n  ((CURRENT--))\n  case $words[1] in\n")
	escape := strings.NewReplacer("[", `\[`, "]", `\]`, ":", `\:`)
	for _, cmd := range commands() {
		fmt.Fprintf(w, "    %s) _arguments", cmd.name)
		for _, f := range cmd.completions() {
			spec := "*--" + f.Name + "[" + escape.Replace(f.usage) + "]"
			if f.choices != "" {
				spec += ":" + escape.Replace(f.value) + ":(" + f.choices + ")"
			} else if f.value != "" {
				spec += ":" + escape.Replace(f.value) + ":_files"
			}
			fmt.Fprintf(w, " \\\n      %s", shellQuote(spec))
		}
		if !cmd.takesPaths() {
			fmt.Fprintf(w, " '1:argument:(%s)' ;;\n", cmd.wordList())
		} else {
			fmt.Fprint(w, " '*:file:_files' ;;\n")
		}
	}
	fmt.Fprint(w, "  esac\n}\nif [[ $funcstack[1] == _tms ]]; then _tms \"$@\"; else compdef _tms tms; fi\n")
}

func completeFish(w io.Writer) {
	for _, cmd := range commands() {
		fmt.Fprintf(w, "complete -c tms -f -n __fish_use_subcommand -a %s -d %s\n", cmd.name, shellQuote(cmd.summary))
		within := "complete -c tms -n '__fish_seen_subcommand_from " + cmd.name + "'"
		if !cmd.takesPaths() {
			fmt.Fprintf(w, "%s -f -a '%s'\n", within, cmd.wordList())
		}
		for _, f := range cmd.completions() {
			takes := ""
			if f.choices != "" {
				takes = " -x -a '" + f.choices + "'"
			} else if f.value != "" {
				takes = " -r"
			}
			fmt.Fprintf(w, "%s -l %s%s -d %s\n", within, f.Name, takes, shellQuote(f.usage))
		}
	}
}
