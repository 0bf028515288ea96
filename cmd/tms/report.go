package main

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/front/files"
	"github.com/tms/tms/internal/front/option"
	"github.com/tms/tms/internal/front/report"
	"github.com/tms/tms/internal/front/request"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/prose"
)

func defineReport(fs *pflag.FlagSet) action {
	output := fs.StringP("output", "o", "report.html", "write the page to `FILE`, or - for standard output")
	most := report.DefaultSentences
	option.Value(fs, &most, "sentences", option.AtLeast(0), "explain up to `N` sentences (default 2000)")
	return func(c *call) error { return runReport(c, *output, most) }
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
			if asked[i], err = request.Sentence(kb.View, form); err != nil {
				return err
			}
		}
		return nil
	}
	err := c.openAfter(parse)
	if err == nil {
		err = parse(c.engine)
	}
	if err != nil {
		return err
	}
	defer c.term.Progress("explaining")()
	page := report.Page{Title: c.title(), Profile: c.engine.Profile()}
	if page.Contents, err = report.Gather(c.ctx, c.scene.View, most, asked...); err != nil {
		return err
	}
	if output == "-" {
		return c.engine.Printing(func() error { return page.Write(c.term.Out) })
	}
	if err := c.engine.Printing(func() error { return files.Write(output, c.db.outputMode(), page.Write) }); err != nil {
		return err
	}
	result := struct {
		Output    string `json:"output"`
		Explained int    `json:"explained"`
		Sentences int    `json:"sentences"`
	}{output, len(page.Contents.Proofs), page.Contents.Counts.Sentences()}
	more := ""
	if result.Explained < result.Sentences {
		more = " for " + prose.Number(result.Sentences) + " sentences (--sentences shows more)"
	}
	return c.print(request.Textf(result, "wrote %s, with %s%s\n", edn.Printable(output), prose.Count(result.Explained, "explanation"), more))
}

// title names the files, without their directories, and where the question is asked.
func (c *call) title() string {
	names := make([]string, len(c.in.Files))
	for i, f := range c.in.Files {
		names[i] = filepath.Base(f.Path)
		if f.IsStdin() {
			names[i] = files.StdinName
		}
	}
	title := strings.Join(names, ", ")
	if in := c.place.Context; in != "" {
		title = strings.TrimSpace(title + " in " + in)
	}
	if n := len(c.place.Proposals); n > 0 {
		title = strings.TrimSpace(title + " with " + prose.Count(n, "edit"))
	}
	return title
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
	occupied := files.Occupied(path)
	switch extension := strings.ToLower(filepath.Ext(path)); {
	case path == "" || err == nil && info.IsDir():
		return option.Usagef("-o takes the name of a file, such as %s", filepath.Join(path, "report.html"))
	case occupied && extension != ".html" && extension != ".htm":
		return option.Usagef("%s exists and is not named as a page, so it is not overwritten; write to a name that ends in .html", path)
	case occupied && !c.flags.Changed("output") && !files.Holds(path, report.IsPage):
		return option.Usagef("%s exists and tms did not write it, so it is not overwritten; name a file with -o, or replace it with -o %[1]s", path)
	}
	return nil
}
