package server

import (
	"cmp"
	"net/http"

	"github.com/tms/tms/internal/front/render"
	"github.com/tms/tms/internal/front/report"
)

func (s *server) profile(x *exchange) error {
	report := s.engine.RecentProfile()
	if report == nil {
		return problemf(http.StatusNotFound, "not_found", "the profiler is off")
	}
	return x.json(render.NewProfileJSON(report))
}

// gather returns the page about the state that the URL names.
func (s *server) gather(x *exchange) (report.Page, error) {
	page := report.Page{Title: cmp.Or(s.Title, "tms"), Profile: s.engine.RecentProfile(), Live: true}
	for _, name := range []string{"in", "at"} {
		if x.query.Has(name) {
			page.Title += " " + name + " " + x.query.Get(name)
		}
	}
	err := s.reading(func(x *exchange) (err error) {
		page.Contents, err = report.Gather(x.ctx, x.scene.View, report.DefaultSentences)
		return err
	})(x)
	return page, err
}

func (s *server) report(x *exchange) error {
	page, err := s.gather(x)
	if err != nil {
		return err
	}
	return x.json(page.Data())
}

// page shows nothing of the knowledge base to a request without the token, as a browser's
// is: that gets the live box alone, which asks for it.
func (s *server) page(x *exchange) (err error) {
	page := report.Page{Title: "tms", Live: true}
	if s.gate.trusts(x.request) {
		if page, err = s.gather(x); err != nil {
			return err
		}
	}
	x.Header().Set("Content-Security-Policy", page.Policy()+"; frame-ancestors 'none'")
	return page.Write(x)
}
