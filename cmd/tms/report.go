package main

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/front/report"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/prose"
)

func reportCommand() command {
	return command{
		name: "report", usage: "[FILE…] [SENTENCE…] -o report.html", summary: "write verdicts, proofs and the profile as one page",
		detail: `Writes one HTML file that works offline: the summary, searchable verdicts, each
proof as a graph and as a tree, and the profile as charts. Of a large knowledge
base it holds a bounded part, and says so. Each SENTENCE is on the page whatever
its verdict, and the page opens at the first.`,
		examples: []string{"tms report birds.edn -o report.html", "tms report birds.edn '(flies Rex)' -o rex.html"},
		files:    filesOrLast, form: "SENTENCE", forms: anyForms, formats: reportFormats(), profiled: true,
		define: func(fs *pflag.FlagSet) func(*call) error {
			output := fs.StringP("output", "o", "report.html", "write the page to `FILE`, or - for standard output")
			most := report.DefaultSentences
			valueFlag(fs, &most, "sentences", atLeast(0), "explain up to `N` sentences (default 2000)")
			return func(c *call) error { return runReport(c, *output, most) }
		},
	}
}

func runReport(c *call, output string, most int) error {
	if err := c.chooseFiles(); err != nil {
		return err
	}
	if err := c.checkPage(output); err != nil {
		return err
	}
	asked := make([]tms.Sentence, len(c.forms))
	parse := func(kb *tms.Engine) (err error) {
		for i, form := range c.forms {
			if asked[i], err = kb.ParseSentence(form); err != nil {
				return c.blame(err, "sentence", form)
			}
		}
		return nil
	}
	kb, err := c.openFor(parse)
	if err == nil {
		err = parse(kb)
	}
	if err != nil {
		return err
	}
	defer c.console.progress("explaining")()
	page := report.Page{Title: c.title(), Profile: kb.Profile()}
	if page.Contents, err = report.Gather(c.ctx, kb.View, most, asked...); err != nil {
		return err
	}
	if output == "-" {
		return c.printing(func() error { return page.Write(c.out) })
	}
	if err := c.printing(func() error { return writeWhole(output, c.outputMode(), page.Write) }); err != nil {
		return err
	}
	result := struct {
		Output    string `json:"output"`
		Explained int    `json:"explained"`
		Sentences int    `json:"sentences"`
	}{output, len(page.Contents.Proofs), page.Contents.Counts.Sentences()}
	return c.report(result, func() error {
		c.printf("wrote %s, with %s", edn.Printable(output), prose.Count(result.Explained, "explanation"))
		if result.Explained < result.Sentences {
			c.printf(" for %s sentences (--sentences shows more)", prose.Number(result.Sentences))
		}
		c.printf("\n")
		return nil
	})
}

// title names the files, without their directories.
func (c *call) title() string {
	names := make([]string, len(c.files))
	for i, f := range c.files {
		if names[i] = filepath.Base(f.path); isStdin(f) {
			names[i] = stdinName
		}
	}
	return strings.Join(names, ", ")
}

// checkPage lets a page replace only another page, and only a report unless -o names it.
// In "tms report -o *.edn" the first file is no input, and is not meant to be lost either.
func (c *call) checkPage(path string) error {
	if path == "-" {
		return nil
	}
	if err := c.checkOutputs(path); err != nil {
		return err
	}
	info, err := os.Stat(path)
	occupied := err == nil && info.Mode().IsRegular() && info.Size() > 0
	switch extension := strings.ToLower(filepath.Ext(path)); {
	case path == "" || err == nil && info.IsDir():
		return usagef("-o takes the name of a file, such as %s", filepath.Join(path, "report.html"))
	case occupied && extension != ".html" && extension != ".htm":
		return usagef("%s exists and is not named as a page, so it is not overwritten; write to a name that ends in .html", path)
	case occupied && !c.flags.Changed("output") && !holdsReport(path):
		return usagef("%s exists and tms did not write it, so it is not overwritten; name a file with -o, or replace it with -o %[1]s", path)
	}
	return nil
}

func holdsReport(path string) bool {
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	return report.IsPage(f)
}
