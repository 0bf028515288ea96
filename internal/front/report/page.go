// Package report writes verdicts, proofs and a profile as one self-contained HTML page.
//
// The page is a fixed style and script, and one block of JSON. The script puts users' text
// into the document only as text nodes, and the page's Content-Security-Policy allows
// that one script and style and nothing else. Any goroutine may gather or write a page.
package report

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"html/template"
	"io"
	"sync"

	"github.com/tms/tms/internal/front/render"
	"github.com/tms/tms/profile"
)

// A Page is a report. Any part may be left out.
type Page struct {
	Title    string          // what was loaded
	Contents *Contents       // from [Gather]
	Profile  *profile.Report // to draw as charts

	// Live adds a box that asks the server of the page, by GET v1/query?q= and
	// v1/explain?s=, with a bearer token if one is typed or follows #token= in its URL.
	// With no Contents and no Profile, such a page holds nothing of the knowledge base, and
	// can be served to anyone. Once it has the token, it gets its [Data] from v1/report.
	Live bool
}

var (
	//go:embed page/page.html
	html string
	//go:embed page/page.css
	style string
	//go:embed page/*.js
	scripts embed.FS
)

var layout = sync.OnceValue(func() *template.Template { return template.Must(template.New("page").Parse(html)) })

var script = sync.OnceValue(func() (text string) {
	for _, name := range []string{"dom", "proof", "graph", "verdicts", "profile", "live", "main"} {
		data, err := scripts.ReadFile("page/" + name + ".js")
		if err != nil {
			panic(err)
		}
		text += string(data)
	}
	return text
})

// Policy returns the Content-Security-Policy that the page carries. A server that sends one too should start from this.
func (p Page) Policy() string {
	hash := func(text string) string {
		sum := sha256.Sum256([]byte(text))
		return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
	}
	policy := "default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; require-trusted-types-for 'script'; " +
		"style-src " + hash(style) + "; script-src " + hash(script())
	if p.Live {
		policy += "; connect-src 'self'"
	}
	return policy
}

// Data is what the script of a page draws.
type Data struct {
	Title    string              `json:"title"`
	Contents *Contents           `json:"contents"`
	Profile  *render.ProfileJSON `json:"profile"`
}

// Data returns that of the page.
func (p Page) Data() Data {
	d := Data{Title: clip(p.Title), Contents: p.Contents}
	if p.Profile != nil {
		d.Profile = charts(p.Profile)
	}
	return d
}

// Write writes the page.
func (p Page) Write(w io.Writer) error {
	d := p.Data()
	p.Title = d.Title
	return layout().Execute(w, struct {
		Page
		Data   Data
		Style  template.CSS
		Script template.JS
	}{p, d, template.CSS(style), template.JS(script())})
}

// IsPage reports whether r holds a page that any version of [Page.Write] wrote.
func IsPage(r io.Reader) bool {
	const mark, within = `<span class="mark">tms</span>`, 64 << 10 // it follows the title and the style
	head, err := io.ReadAll(io.LimitReader(r, within))
	return err == nil && bytes.Contains(head, []byte(mark))
}
