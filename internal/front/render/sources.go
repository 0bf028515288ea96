package render

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/tms/tms"
	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/prose"
)

// Sources is the list of a knowledge base's sources.
type Sources struct {
	Sources []sourceJSON `json:"sources"`
}

type sourceJSON struct {
	Name        string   `json:"name"`
	Premises    int      `json:"premises"`
	Transaction uint64   `json:"transaction"`
	Files       []string `json:"files,omitempty"`
}

// NewSources returns sources as data.
func NewSources(sources []tms.Source) Sources {
	return Sources{jsonList(sources, func(s tms.Source) sourceJSON { return sourceJSON{s.Name, s.Premises, s.Transaction, s.Files} })}
}

// WriteText writes a line for each source.
func (s Sources) WriteText(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, source := range s.Sources {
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

// SourceChange is a [tms.SourceChange] as data.
type SourceChange struct {
	Name      string   `json:"name"`
	Forgotten bool     `json:"forgotten,omitempty"`
	Added     int      `json:"added"`
	Removed   int      `json:"removed"`
	Retracted int      `json:"retracted"`
	Withheld  int      `json:"withheld,omitempty"`
	Came      []string `json:"came,omitempty"`
	Went      []string `json:"went,omitempty"`
}

// SourceChanges returns changes as data, or nil if there are none.
func SourceChanges(changes []tms.SourceChange) (list []SourceChange) {
	for _, c := range changes {
		list = append(list, SourceChange(c))
	}
	return list
}

// String returns the name and the counts.
func (c SourceChange) String() string {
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
func reloads(changes []SourceChange) string {
	var b strings.Builder
	for _, c := range changes {
		fmt.Fprintln(&b, c)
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
	Transaction uint64          `json:"transaction"`
	Time        string          `json:"time,omitempty"`
	Sources     []SourceChange  `json:"sources"`
	Was         explain.Verdict `json:"was,omitempty"`
	Is          explain.Verdict `json:"is,omitempty"`
}

// NewLog returns transactions as data.
func NewLog(log []tms.Transaction) Log {
	return Log{jsonList(log, func(t tms.Transaction) transactionJSON {
		entry := transactionJSON{t.Number, "", append([]SourceChange{}, SourceChanges(t.Sources)...), t.Was, t.Is}
		if !t.Time.IsZero() {
			entry.Time = t.Time.Format(tms.TimeLayout)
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
		var sources []string
		for _, s := range t.Sources {
			sources = append(sources, s.String())
		}
		if i == 0 && t.Was == "" && (t.Transaction > 1 || len(sources) == 0) {
			sources = append(sources, "the history starts here")
		}
		if _, err := fmt.Fprintln(w, strings.TrimSpace(strings.Join(append(parts, strings.Join(sources, "; ")), "  "))); err != nil {
			return err
		}
	}
	return nil
}
