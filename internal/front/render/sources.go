package render

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/tms/tms"
	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/durable"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/prose"
	"github.com/tms/tms/internal/seq"
)

// Sources writes a line for each source.
func Sources(w io.Writer, sources []tms.Source) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, source := range sources {
		fmt.Fprintf(table, "%s\t%s\ttransaction %d", oneCell(source.Name), prose.Count(source.Premises, "premise"), source.Transaction)
		if len(source.Files) > 0 {
			fmt.Fprintf(table, "\t%s", oneCell(strings.Join(source.Files, " ")))
		}
		fmt.Fprintln(table)
	}
	return table.Flush()
}

// oneCell keeps a name from starting a column or a line.
func oneCell(name string) string {
	return strings.NewReplacer("\t", `\t`, "\n", `\n`).Replace(edn.Printable(name))
}

// SourceChange returns the name and the counts.
func SourceChange(c tms.SourceChange) string {
	var parts []string
	if c.Forgotten {
		parts = append(parts, "forgotten")
	}
	for i, n := range []int{c.Added, c.Removed, c.Retracted} {
		if n > 0 {
			parts = append(parts, prose.Number(n)+[...]string{" added", " removed", " retracted"}[i])
		}
	}
	if len(parts) == 0 {
		parts = append(parts, "no change")
	}
	text := oneCell(c.Name) + ": " + strings.Join(parts, ", ")
	if c.Withheld > 0 {
		text += "; " + prose.Count(c.Withheld, "premise") + " retracted since, and not told again"
	}
	return text
}

// reloads returns a line for each source, and under it some of what came and went.
func reloads(changes []tms.SourceChange) string {
	var b strings.Builder
	for _, c := range changes {
		fmt.Fprintln(&b, SourceChange(c))
		for _, text := range c.Came {
			fmt.Fprintln(&b, "  +", edn.Printable(brief(text)))
		}
		for _, text := range c.Went {
			fmt.Fprintln(&b, "  -", edn.Printable(brief(text)))
		}
		if more := c.Added + c.Removed + c.Retracted - len(c.Came) - len(c.Went); more > 0 {
			fmt.Fprintf(&b, "  … and %s more\n", prose.Number(more))
		}
	}
	return b.String()
}

func brief(text string) string {
	const most = 160
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + "…"
}

// Log is a list of transactions.
type Log struct {
	Transactions []transactionJSON `json:"transactions"`
}

type transactionJSON struct {
	Transaction uint64             `json:"transaction"`
	Time        string             `json:"time,omitempty"`
	Sources     []tms.SourceChange `json:"sources"`
	Was         explain.Verdict    `json:"was,omitempty"`
	Is          explain.Verdict    `json:"is,omitempty"`
}

// NewLog returns transactions as data.
func NewLog(log []tms.Transaction) Log {
	return Log{seq.Map(log, func(t tms.Transaction) transactionJSON {
		entry := transactionJSON{t.Number, "", append([]tms.SourceChange{}, t.Sources...), t.Was, t.Is}
		if !t.Time.IsZero() {
			entry.Time = t.Time.Format(durable.TimeLayout)
		}
		return entry
	})}
}

// WriteText writes a line for each transaction.
func (l Log) WriteText(w io.Writer) error {
	for i, t := range l.Transactions {
		parts := []string{fmt.Sprint(t.Transaction), t.Time}
		if t.Was != "" {
			parts = append(parts, string(t.Was+" → "+t.Is))
		} else if t.Is != "" {
			parts = append(parts, string(t.Is))
		}
		sources := seq.Map(t.Sources, SourceChange)
		if i == 0 && t.Was == "" && (t.Transaction > 1 || len(sources) == 0) {
			sources = append(sources, "the history starts here")
		}
		if _, err := fmt.Fprintln(w, strings.TrimSpace(strings.Join(append(parts, strings.Join(sources, "; ")), "  "))); err != nil {
			return err
		}
	}
	return nil
}
