package main

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const status = `Package: dpkg
Essential: yes
Status: install ok installed
Architecture: amd64
Installed-Size: 10
Pre-Depends: libc6 (>= 2.34)
Depends: libc6, awk | gone,
 2048:any
Description: a manager
 of packages.
 .
 Depends: nothing

Package: libc6
Status: hold ok installed
Architecture: amd64

Package: libc6
Status: install ok installed
Architecture: i386

Package: gone
Status: deinstall ok config-files
Architecture: all

Package: mawk
Status: install ok installed
Priority: required
Architecture: amd64
Multi-Arch: foreign
Provides: awk

Package: 2048
Status: install ok installed
Architecture: all
Provides: game (= 1), awk

Package: wine
Status: install ok installed
Architecture: i386
Depends: libc6, awk
Recommends: gone, dpkg:amd64`

func TestConvert(t *testing.T) {
	want := `(package "dpkg" 10)
(essential "dpkg")
(depends "dpkg" "libc6")
(depends "dpkg" "2048 | mawk")
(either "2048 | mawk" 2048 "mawk")
(depends "dpkg" 2048)
(package "libc6" 0)
(package "libc6:i386" 0)
(package "mawk" 0)
(required "mawk")
(package 2048 0)
(package "wine:i386" 0)
(depends "wine:i386" "libc6:i386")
(depends "wine:i386" "mawk")
(recommends "wine:i386" "dpkg")
`
	var got strings.Builder
	if err := convert(&got, strings.NewReader(status)); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got.String()); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func TestOtherFilesAreRefused(t *testing.T) {
	for _, text := range []string{"", "(bird Robin)\n", "Package: a\nAuto-Installed: 1\n"} {
		var got strings.Builder
		if err := convert(&got, strings.NewReader(text)); err == nil || got.Len() > 0 {
			t.Errorf("%q gave %q and the error %v", text, got.String(), err)
		}
	}
}
