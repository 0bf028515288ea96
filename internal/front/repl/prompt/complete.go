package prompt

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tms/tms/internal/lang/builtin"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/seq"
)

// A Vocabulary is what Tab completes.
type Vocabulary struct {
	Commands        []string
	FileCommands    []string // those whose arguments are files
	ContextCommands []string // those whose arguments are contexts

	Predicates, Contexts func() []string // as they are now
}

// complete returns what may follow head, in place of the rest of the line before the cursor.
// earlier is the entry's lines above. A terminal sends a pasted tab as it does the key, so
// where there is nothing to complete, the one choice is what the tab means as text.
func (v Vocabulary) complete(earlier, line string) (head string, choices []string) {
	var s scanner
	for l := range strings.SplitSeq(earlier+line, "\n") {
		s.feed(l)
	}
	start := strings.LastIndexAny(line, " ()[]{}") + 1
	head, word := line[:start], line[start:]
	var names []string
	switch first, _, _ := strings.Cut(strings.TrimSpace(head), " "); {
	case s.inString:
		return line, []string{`\t`}
	case strings.HasSuffix(head, "("):
		if s.inExpression() {
			names = append(builtin.Funcs.Names(""), "each")
		} else if names = v.Predicates(); word != "" {
			names = append(names, rule.Words()...)
		}
	case s.open():
	case first == "" && word != "", first == "help":
		names = v.Commands
	case strings.HasSuffix(head, " --in "), slices.Contains(v.ContextCommands, first):
		names = v.Contexts()
	case slices.Contains(v.FileCommands, first):
		start += strings.LastIndexAny(word, "=:") + 1
		head, word = line[:start], line[start:]
		names = filesBeside(word)
	}
	choices = seq.Where(names, func(name string) bool { return strings.HasPrefix(name, word) && edn.Printable(name) == name })
	slices.Sort(choices)
	switch choices = slices.Compact(choices); {
	case len(choices) == 0:
		return line, []string{" "}
	case len(choices) == 1 && !os.IsPathSeparator(choices[0][len(choices[0])-1]):
		choices[0] += " "
	}
	return head, choices
}

// inExpression reports whether the innermost open list is within an evaluate or a test.
func (s *scanner) inExpression() bool {
	return s.open() && slices.ContainsFunc(s.starts[:len(s.closers)-1], func(start int) bool {
		head, _, _ := strings.Cut(string(s.oneLine[start+1:]), " ")
		_, isTest := builtin.Tests.Named(head)
		return isTest || head == "evaluate"
	})
}

// filesBeside returns the paths in the directory of a path that is being typed.
func filesBeside(path string) (paths []string) {
	directory, base := filepath.Split(path)
	entries, _ := os.ReadDir(filepath.Clean(directory)) // with none there is nothing to offer
	for _, entry := range entries {
		name := entry.Name()
		if entry.IsDir() {
			name += string(filepath.Separator)
		}
		if (name[0] != '.' || base != "") && !strings.ContainsAny(name, ` ;"`) {
			paths = append(paths, directory+name)
		}
	}
	return paths
}
