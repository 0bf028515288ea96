package settle

// For the tests that need packages which import this one.
var (
	Try      = try
	Supports = supports
	Each     = each
)
