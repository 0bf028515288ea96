//go:build !invariants

package settle

// checks does nothing without the invariants build tag.
type checks struct{}

func (checks) ascending(*Engine) {}
func (checks) settled(*Engine)   {}
func (checks) kept(*Engine)      {}
