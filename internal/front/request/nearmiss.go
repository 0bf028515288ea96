package request

import (
	"context"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/seq"
)

const shownNearMisses = 20

// NearMisses returns a warning for each literal, in the rules or the queries, that reads an
// empty relation by a slip. It is for a knowledge base that may yet be told more.
func NearMisses(ctx context.Context, kb tms.View, queries ...*tms.Query) (warnings []tms.Warning, _ error) {
	misses, err := kb.NearMisses(ctx, queries...)
	for _, f := range misses[:min(len(misses), shownNearMisses)] {
		warnings = append(warnings, tms.Warning{Position: f.Position, Message: f.Message + "; " + f.Advice})
	}
	return warnings, err
}

// RefuseNearMisses is [NearMisses] for a knowledge base that has all its input: any is an error.
func RefuseNearMisses(ctx context.Context, kb tms.View, queries ...*tms.Query) error {
	warnings, err := NearMisses(ctx, kb, queries...)
	if err != nil || len(warnings) == 0 {
		return err
	}
	return &tms.RefusalError{Faults: seq.Map(warnings, func(w tms.Warning) tms.Fault { return tms.Fault{Position: w.Position, Message: w.Message} })}
}
