package request

import (
	"cmp"
	"context"
	"io"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/front/option"
	"github.com/tms/tms/internal/front/render"
)

// A SourceKeeper is an engine or a database.
type SourceKeeper interface {
	Sources(context.Context) ([]tms.Source, error)
	ExportSources(context.Context, io.Writer) error
}

// SourceKeeper returns the engine if there is one, and else the database.
func (b Base) SourceKeeper() SourceKeeper {
	if b.Engine != nil {
		return b.Engine
	}
	return b.Database
}

// A SourceList is the data of [Sources].
type SourceList struct {
	Sources []tms.Source `json:"sources"`
}

// Sources lists who has told the premises.
var Sources = &Kind{
	Formats: Formats(), Doing: "listing",
	define: withoutOptions(func(ctx context.Context, r *Request) (Result, error) {
		sources, err := r.SourceKeeper().Sources(ctx)
		data := SourceList{append([]tms.Source{}, sources...)}
		return Result{Data: data, Print: func(p Printer) error { return render.Sources(p, sources) }}, err
	}),
}

// Log lists the transactions of a database, or those that changed the verdict on a sentence.
var Log = &Kind{
	Forms: OptionalForm, Scope: InContext, Formats: Formats(), Doing: "replaying",
	define: withoutOptions(func(ctx context.Context, r *Request) (Result, error) {
		transactions, err := r.transactions(ctx)
		log := render.NewLog(transactions)
		result := Result{Data: log, Print: func(p Printer) error { return log.WriteText(p) }}
		if len(transactions) == 0 && len(r.Forms) > 0 {
			result.Note = "no transaction has changed the verdict, which is unsupported"
		}
		return result, err
	}),
}

func (r *Request) transactions(ctx context.Context) ([]tms.Transaction, error) {
	if r.Database == nil {
		return nil, option.Usagef("only a database has a history; give --db, as in: tms log --db kb.db")
	}
	if len(r.Forms) == 0 {
		return r.Database.Log(ctx)
	}
	empty, err := tms.New(r.Replay)
	if err != nil {
		return nil, err
	}
	sentence, err := Sentence(empty.View, r.Forms[0])
	if err != nil {
		return nil, err
	}
	return r.Database.LogIn(ctx, r.Replay, cmp.Or(r.Context, tms.Root), sentence)
}
