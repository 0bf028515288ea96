package input

import (
	"io"
	"path/filepath"
	"strings"
)

// Text returns the UTF-8 text that [Open] would parse, to which positions refer.
func Text(name string, r io.Reader, opts Options) (io.Reader, error) {
	_, _, zipped := splitName(filepath.Base(name))
	return decode(r, zipped || strings.HasSuffix(strings.ToLower(opts.Format), ".gz"), &opts)
}

// NamedFormat returns the format that the extension of name stands for, or "" if it names none.
func NamedFormat(name string) string {
	base := filepath.Base(name)
	stem, kind, _ := splitName(base)
	if kind == "edn" && !strings.HasPrefix(strings.ToLower(base[len(stem):]), ".edn") {
		return ""
	}
	return kind
}
