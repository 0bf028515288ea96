// Package render turns the engine's results into text, JSON and the formats of other tools.
// It keeps no state, so any goroutine may call it.
package render

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/tms/tms/internal/prose"
	"github.com/tms/tms/profile"
)

// profileRows is the most rows in the tables of settles, rules and relations.
const profileRows = 10

// ProfileText writes the report of --profile: centres, settles, rules and
// relations, and last the verdicts drawn from them.
func ProfileText(w io.Writer, r *profile.Report) error { return profileText(w, r, profileRows) }

func profileText(w io.Writer, r *profile.Report, top int) error {
	page := profilePage{report: r, top: top}
	fmt.Fprintf(&page.text, "profile: %s, %s\n", shortDuration(r.Wall), prose.Count(r.Time.Count, "settle"))
	page.centres()
	if r.Time.Count > 1 {
		page.percentiles()
		page.sizes()
	}
	page.slowest()
	page.rules()
	page.relations()
	page.text.WriteString("\nverdicts\n")
	for _, verdict := range profileVerdicts(r) {
		fmt.Fprintf(&page.text, "  · %s\n", verdict)
	}
	_, err := page.text.WriteTo(w)
	return err
}

type profilePage struct {
	report *profile.Report
	top    int
	text   bytes.Buffer
}

// table writes a section, unless it has no rows. Every column but the last is
// aligned to the right. Users' text goes in the last, where its width cannot matter.
func (p *profilePage) table(title string, head []string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	var aligned strings.Builder
	tw := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', tabwriter.AlignRight)
	for _, row := range slices.Insert(rows, 0, head) {
		last := len(row) - 1
		fmt.Fprintf(tw, "%s\t  %s\n", strings.Join(row[:last], "\t"), row[last])
	}
	tw.Flush() // a strings.Builder cannot fail
	fmt.Fprintf(&p.text, "\n%s\n", title)
	for line := range strings.Lines(aligned.String()) {
		p.text.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
}

// rowLabel pads the first cell of a row, which aligns it to the left.
func rowLabel(s string) string { return fmt.Sprintf("%-11s", s) }

// topTitle says so when a table shows only some of what there is.
func topTitle(title string, shown, all int) string {
	if shown == all {
		return title
	}
	return fmt.Sprintf("%s (%d of %s)", title, shown, prose.Number(all))
}

func (p *profilePage) centres() {
	r := p.report
	var rows [][]string
	add := func(name string, d int64) {
		rows = append(rows, []string{rowLabel(name), shortDuration(d), sharePercent(d, r.Wall), shareBar(d, r.Wall)})
	}
	for _, c := range slowestFirst[profile.Centre](r.Run[:]) {
		add(c.String(), r.Run[c])
		if c != profile.Outside {
			continue
		}
		for _, s := range slowestFirst[profile.Stage](r.Stages[:]) {
			if r.Stages[s] > 0 {
				add("  "+s.String(), r.Stages[s])
			}
		}
	}
	p.table("cost centres", []string{"", "time", "share", ""}, rows)
}

func (p *profilePage) percentiles() {
	all := settlePercentiles(p.report)
	row := func(name string, q percentiles, format func(int64) string) []string {
		return []string{rowLabel(name), format(q.P50), format(q.P90), format(q.P99), format(q.Max), ""}
	}
	title := "per settle"
	if !all.Exact {
		title += " (percentiles may be up to 6.25% high)"
	}
	p.table(title, []string{"", "p50", "p90", "p99", "max", ""}, [][]string{
		row("time", all.Nanos, shortDuration),
		row("region", all.Region, prose.Number),
		row("passes", all.Passes, prose.Number),
	})
}

func (p *profilePage) sizes() {
	var rows [][]string
	total := p.report.Time.Sum
	for _, c := range p.report.Sizes {
		region := prose.Number(c.Low)
		if c.High > c.Low {
			region += "–" + prose.Number(c.High)
		}
		rows = append(rows, []string{
			region, prose.Number(c.Settles), shortDuration(c.Nanos / c.Settles), shortDuration(c.MaxNanos),
			shortDuration(c.Nanos), sharePercent(c.Nanos, total), shareBar(c.Nanos, total),
		})
	}
	p.table("settles by size of region", []string{"region", "settles", "mean", "max", "time", "share", ""}, rows)
}

func (p *profilePage) slowest() {
	var rows [][]string
	for _, s := range p.report.Slowest[:min(p.top, len(p.report.Slowest))] {
		region, passes := prose.Number(s.Region), prose.Number(s.Passes)
		if s.Aborted {
			region, passes = "-", "-"
		}
		rows = append(rows, []string{
			prose.Number(s.Number), shortDuration(s.Total), region, passes, leadingCentre(s.Nanos).String(), causeLabel(s),
		})
	}
	p.table("slowest settles", []string{"settle", "time", "region", "passes", "most in", "cause"}, rows)
}

func (p *profilePage) rules() {
	r := p.report
	var rows [][]string
	shown := 0
	for _, rule := range r.Rules[:min(p.top, len(r.Rules))] {
		if rule.Nanos == 0 && rule.Tried == 0 {
			continue
		}
		shown++
		rows = append(rows, []string{
			shortDuration(rule.Nanos), sharePercent(rule.Nanos, r.Wall),
			prose.Number(rule.Tried), prose.Number(rule.Fired), prose.Number(rule.New), ruleLabel(&rule),
		})
		if len(rule.JoinOrder) > 1 && rule.Nanos >= r.Wall/notableRule {
			rows = append(rows, []string{"", "", "", "", "", "  joins " + joinLabel(&rule)})
		}
	}
	p.table(topTitle("top rules", shown, len(r.Rules)), []string{"time", "share", "tried", "fired", "new", "rule"}, rows)
}

func (p *profilePage) relations() {
	all := largestFirst(p.report.Relations)
	var rows [][]string
	for _, r := range all[:min(p.top, len(all))] {
		rows = append(rows, []string{prose.Number(r.Rows), prose.Number(r.Probes), shortBytes(r.Bytes), clipped(r.Name)})
	}
	p.table(topTitle("largest relations", len(rows), len(all)), []string{"rows", "probes", "memory", "relation"}, rows)
}
