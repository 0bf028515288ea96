package input

// As in a spreadsheet, an apostrophe at the start of a cell says that the rest is text. A table
// that is written here has one where the text would otherwise be run as a formula, be read back as
// another value, or act on a terminal. On reading, it is dropped only where it would have been written.

import (
	"strings"

	"github.com/tms/tms/internal/lang/edn"
)

// Mark returns the cell that is read as the given text.
func Mark(text string) string {
	if !needsApostrophe(text) {
		return text
	}
	return "'" + edn.Printable(strings.ReplaceAll(text, `\`, `\\`))
}

func needsApostrophe(text string) bool {
	bare := strings.TrimLeft(text, "'")
	return bare == "" || scanNumeral(bare).ok || strings.IndexAny(strings.TrimSpace(bare), "=+-@＝＋－＠") == 0 ||
		edn.Printable(bare) != bare || bare != text && strings.Contains(bare, `\`)
}

// unmark returns the text of a cell that starts with an apostrophe.
func unmark(cell string) string {
	text := cell[1:]
	if strings.Contains(text, `\`) {
		values, err := edn.Parse(`"`+strings.ReplaceAll(text, `"`, `\"`)+`"`, edn.Limits{})
		if err != nil {
			return cell
		}
		text = values[0].Text
	}
	if Mark(text) != cell {
		return cell
	}
	return text
}

// AppendRow appends a line of cells. It is not left to encoding/csv, which does not quote a space
// at the end of a cell, nor the delimiters that a reader might take in place of the right one.
func AppendRow(dst []byte, cells []string, delimiter byte) []byte {
	for i, cell := range cells {
		if i > 0 {
			dst = append(dst, delimiter)
		}
		mayBeSplit := strings.IndexByte(cell, delimiter) >= 0 || (delimiter == ',' || len(cells) == 1) && strings.ContainsAny(cell, ",;|")
		if mayBeSplit || strings.Contains(cell, `"`) || strings.TrimSpace(cell) != cell || cell == "" && len(cells) == 1 {
			cell = `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
		}
		dst = append(dst, cell...)
	}
	return append(dst, '\n')
}
