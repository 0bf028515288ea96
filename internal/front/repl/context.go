package repl

import (
	"cmp"
	"context"
	"slices"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/front/repl/prompt"
	"github.com/tms/tms/internal/front/request"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
)

// choose makes a context the one that later entries edit and ask about. It need not exist yet.
func (s *session) choose(e prompt.Entry) error {
	if len(e.Args) == 1 {
		s.term.Out.Printf("%s\n", edn.Printable(cmp.Or(s.Context, tms.Root)))
		return nil
	} else if len(e.Args) > 2 || e.Args[1].IsForm() {
		v, _ := findVerb(e.Args[0].Text) // it has been found once
		return v.misused()
	}
	return s.enter(s.ctx, e.Args[1].Text)
}

func (s *session) enter(ctx context.Context, name string) error {
	if name == tms.Root {
		name = ""
	} else if err := rule.CheckContext(name); err != nil && name != "" {
		return err
	}
	scene, named, err := request.Where{Context: name}.Following(ctx, s.Engine)
	if err != nil {
		return err
	}
	counts, err := scene.Summary(ctx)
	if err != nil {
		return err
	}
	if s.Context, s.counts = name, counts; !named {
		note := "no premise names " + name + " yet, so tell it one before you ask"
		if near, found := rule.Nearest(name, slices.Values(s.contextNames())); found {
			note += "; did you mean " + near + "?"
		}
		s.term.Note(note)
	}
	return nil
}

func (s *session) contextNames() []string {
	return append(request.ContextNames(s.untimed, s.Engine.View), tms.Root)
}
