package tuning

// The cross-checks of loaded files.
const (
	// AuditedPerRow values of a column are looked at for each row read, so that a small load stays cheap in a large base.
	AuditedPerRow = 64

	// AuditedPerFile rows are added to those of a file, whose load is no single edit and can afford a wider look.
	AuditedPerFile = 1 << 10

	// AuditedForOrder rows of a table are enough to show which of its columns holds the values of another.
	AuditedForOrder = 128

	// MostFolded rows, on the smaller side of a join, bound the map that a search for lookalikes builds.
	MostFolded = 1 << 16
)
