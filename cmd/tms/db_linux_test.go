package main

import (
	"os"
	"strings"
	"syscall"
	"testing"
)

func TestADatabaseInADirectoryThatCannotBeWritten(t *testing.T) {
	inScratch(t, map[string]string{"a.edn": "(p 1)"})
	dir, err := os.MkdirTemp("", "tms-closed") // not t.TempDir, whose parent only its owner may enter
	succeed(t, err)
	t.Cleanup(func() { succeed(t, os.Chmod(dir, 0o700)); succeed(t, os.RemoveAll(dir)) })
	db := dir + "/kb.db"
	runLine(t, "", "load", "a.edn", "--db", db)
	succeed(t, os.Chmod(db, 0o666))
	succeed(t, os.Chmod(dir, 0o555))
	if os.Geteuid() == 0 { // whom no mode keeps out
		succeed(t, syscall.Seteuid(65534))
		t.Cleanup(func() { succeed(t, syscall.Seteuid(0)) })
	}
	for args, want := range map[string]string{"dump": "in monotonic (p 1)\n", "load -": "may not write in its directory"} {
		var out strings.Builder
		if run(t.Context(), append(strings.Fields(args), "--db", db), strings.NewReader("(p 2)"), &out, &out); !strings.Contains(out.String(), want) {
			t.Errorf("%s gives %s", args, &out)
		}
	}
}
