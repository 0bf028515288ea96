package tms

import (
	"context"
	"strings"
)

// A Snapshot is a view whose answers never change. Close it when it is no longer needed.
type Snapshot struct {
	View
	// Warnings has those of the edits of [View.With].
	Warnings []Warning
}

// Snapshot returns what the view sees now.
func (v View) Snapshot(ctx context.Context) (*Snapshot, error) { return v.With(ctx) }

// With returns what the view would see after some edits, which are not kept.
func (v View) With(ctx context.Context, edits ...Edit) (*Snapshot, error) {
	var text strings.Builder
	if err := v.Export(ctx, &text); err != nil {
		return nil, err
	}
	e := newEngine(v.base.Config)
	out, err := e.Apply(ctx, append([]Edit{TellFrom(Text("base", text.String()))}, edits...)...)
	if err != nil {
		return nil, err
	}
	return &Snapshot{e.View, out.Warnings}, nil
}

// Close lets go of what the snapshot holds.
func (s *Snapshot) Close() {}

// LayerStats counts the layers of an engine, and the memory that they keep.
type LayerStats struct {
	Snapshots int   // that are open
	Contexts  int   // that are settled, and in memory
	Depth     int   // the layers of committed writes that are yet to be folded in
	Bytes     int64 // of all layers, and of the earlier states that only snapshots keep
}

// Layers waits for nothing.
func (e *Engine) Layers() LayerStats { return LayerStats{} }
