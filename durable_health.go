package tms

import "context"

// Ping reports whether the database of an engine from [Open] answers, and returns nil for any
// other engine. Unlike [Engine.Sync] it never waits for a write in progress.
func (e *Engine) Ping(ctx context.Context) error {
	s := e.base.store
	if s == nil {
		return nil
	}
	return storageError(ctx, s.journal.Check(ctx))
}

// Guarded returns a database whose engines call guard before each of their transactions and
// after each commit, and fail with its error. It takes the place of their own check, which is
// that an SQLite file has not been deleted or replaced.
func (d Database) Guarded(guard func() error) Database {
	d.journal.Dialect = d.journal.Dialect.Guarded(guard)
	return d
}
