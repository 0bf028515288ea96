package edn

import (
	"strings"
	"testing"
)

func TestGzipDataIsNamedAsTheCause(t *testing.T) {
	if _, err := Parse("\x1f\x8b\x08\x00", Limits{}); err == nil || !strings.Contains(err.Error(), ".gz") {
		t.Errorf("got %v", err)
	}
}
