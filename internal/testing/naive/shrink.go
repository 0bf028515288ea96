package naive

import (
	"slices"
	"strings"
)

// Shrink returns a shorter history that still fails: one from which no single
// transaction, form or boundary between transactions can be dropped. The history
// must have one form to a line, as those of [History] and [Transactions] have.
func Shrink(history []string, fails func(history []string) bool) []string {
	for shrunk := true; shrunk; {
		shrunk = false
		try := func(from, to int, replacement ...string) {
			if shorter := slices.Concat(history[:from], replacement, history[to:]); fails(shorter) {
				history, shrunk = shorter, true
			}
		}
		for i := len(history) - 1; i >= 0; i-- {
			try(i, i+1)
		}
		for i := range history {
			for j := len(lines(history[i])) - 1; j >= 0; j-- {
				try(i, i+1, strings.Join(slices.Delete(lines(history[i]), j, j+1), ""))
			}
		}
		for i := len(history) - 2; i >= 0; i-- {
			try(i, i+2, terminated(history[i])+history[i+1])
		}
	}
	return history
}

// Script prints a history as one file, with (settle) after each transaction.
func Script(history []string) string {
	return strings.Join(mapped(history, func(transaction string) string { return terminated(transaction) + "(settle)\n" }), "")
}

func lines(text string) []string { return slices.Collect(strings.Lines(text)) }

func terminated(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + "\n"
}
