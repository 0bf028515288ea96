package terminal

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/front/option"
	"github.com/tms/tms/internal/front/request"
	"github.com/tms/tms/internal/seq"
)

// The ways in which work ends early, or well but with a no.
var (
	ErrInterrupted = errors.New("interrupted")
	ErrTimedOut    = errors.New("timed out")
	ErrNegative    = errors.New("the answer is no") // which has been printed
)

// Complain prints an error, with the lines that it points at. It says nothing of nil, of
// [ErrNegative] or of a pipe whose reader has left.
func (c *Console) Complain(err error) {
	if err == nil || errors.Is(err, ErrNegative) || errors.Is(err, syscall.EPIPE) {
		return
	}
	placeInForm := func(p *tms.Position) {
		if form, ok := errors.AsType[*request.FormError](err); ok && p.Source == "" && p.Line > 0 {
			p.Source = form.Name
			c.CiteText(form.Name, form.Text)
		}
	}
	if refusal, ok := errors.AsType[*tms.RefusalError](err); ok {
		places := make([]tms.Position, len(refusal.Faults))
		for i, f := range refusal.Faults {
			places[i] = f.Position
			placeInForm(&places[i])
		}
		for i, line := range c.quote(places) {
			c.say(places[i], faultMessage(refusal.Faults[i]))
			c.Detail(line.lines()...)
		}
	} else if stop, ok := errors.AsType[*tms.StopError](err); ok {
		placeInForm(&stop.Position)
		c.printStop(stop)
	} else {
		c.say(tms.Position{}, err.Error())
	}
	if _, ok := errors.AsType[option.UsageError](err); ok {
		c.Detail("see: " + c.Help)
	}
}

func faultMessage(f tms.Fault) string {
	path, ok := errors.AsType[*fs.PathError](f.Err)
	switch {
	case !ok:
		return f.Message
	case errors.Is(path, fs.ErrNotExist):
		return "there is no such file" + missingFileHint(f.Position.Source)
	case errors.Is(path, syscall.EISDIR):
		return "this is a directory; name the files in it"
	}
	return "cannot be read: " + path.Err.Error()
}

// missingFileHint says what may have been meant by a file that is not there.
func missingFileHint(path string) string {
	directory, base := filepath.Split(path)
	entries, _ := os.ReadDir(filepath.Clean(directory)) // with none there is no suggestion
	if near := option.Nearest(base, seq.Map(entries, fs.DirEntry.Name)); near != "" && near != base {
		return "; did you mean " + directory + near + "?"
	}
	if directory == "" && filepath.Ext(base) == "" {
		return "; if this is a form, put it in brackets"
	}
	return "; check its path"
}

func (c *Console) printStop(stop *tms.StopError) {
	message := strings.TrimPrefix(stop.Error(), stop.Position.String()+": ")
	limit, _ := errors.AsType[*tms.LimitError](stop.Err)
	c.say(stop.Position, message)
	if limit == nil || limit.Limit != tms.LimitExpansion { // which no one line is to blame for
		c.Detail(c.quote([]tms.Position{stop.Position})[0].lines()...)
	}
	if len(stop.Latest) > 0 {
		c.Detail("its latest conclusions:")
	}
	for _, sentence := range stop.Latest {
		c.Detail("  " + sentence)
	}
	if limit == nil {
		return
	}
	switch flag := option.ForLimit(limit.Limit); {
	case flag == "" || strings.Contains(message, "--"+flag):
	case stop.Rule != "" && len(stop.Latest) > 0:
		c.Detail("bound the rule with a test or a shared variable, or raise --" + flag)
	default:
		c.Detail("the flag for this limit is --" + flag)
	}
}

// shownFailures is how many failed matches a warning lists.
const shownFailures = 3

// WarnOf prints the warnings of a transaction, with some of the failures that they speak of.
func (c *Console) WarnOf(ctx context.Context, kb tms.View, warnings []tms.Warning) {
	for _, w := range warnings {
		c.Warn(w.Position, w.Message)
		if w.Kind != tms.WarnFailures {
			continue
		}
		if failures, err := kb.Failures(ctx, shownFailures+1); err == nil {
			c.listFailures(failures, "and more, which tms explain lists")
		}
	}
}

func (c *Console) listFailures(failures []tms.Failure, more string) {
	for _, f := range failures[:min(len(failures), shownFailures)] {
		c.Detail(f.String())
	}
	if len(failures) > shownFailures {
		c.Detail(more)
	}
}
