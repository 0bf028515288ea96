package limit

import "context"

type provisional struct{}

// Provisional returns a context whose transactions take only one step of each rule that computes new values.
// Their beliefs may be wrong, and so must be for a diagnosis alone, whose trials take the other steps.
func Provisional(ctx context.Context) context.Context {
	return context.WithValue(ctx, provisional{}, true)
}

// IsProvisional reports whether a context comes from [Provisional].
func IsProvisional(ctx context.Context) bool { return ctx.Value(provisional{}) != nil }
