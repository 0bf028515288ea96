package tms_test

import (
	"os/exec"
	"slices"
	"testing"
)

func TestTheLibraryLinksNoServerDriverOrFlags(t *testing.T) {
	linked := lines(string(must(exec.CommandContext(t.Context(), "go", "list", "-deps", ".").Output())))
	same(t, slices.Contains(linked, "github.com/tms/tms/settle"), true)
	for _, unwanted := range []string{"net/http", "flag", "github.com/spf13/pflag", "golang.org/x/term", "github.com/jackc/pgx/v5", "modernc.org/sqlite"} {
		if slices.Contains(linked, unwanted) {
			t.Errorf("the library links %s", unwanted)
		}
	}
}
