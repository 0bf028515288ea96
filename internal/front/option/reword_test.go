package option

import "testing"

func TestEachFrontEndSpellsOptionsItsOwnWay(t *testing.T) {
	for _, c := range [][3]string{
		{"give InputOptions{Skip: 2} with InputOptions{NoHeader: true}", "give --skip 2 with --no-header", "give skip=2 with header=false"},
		{`InputOptions{Format: "edn.gz"}, InputOptions{Decimal: ','}`, "--input-format edn.gz, --decimal ,", "format=edn.gz, decimal=,"},
		{"InputOptions{Delimiter: ' '}; InputOptions.Predicate", "--delimiter ' '; P=FILE", "delimiter=%20; predicate="},
		{"raise Limits.Expansion", "raise --max-expansion", "raise the server's --max-expansion"},
	} {
		if flags, parameters := AsFlags(c[0]), AsParameters(c[0]); flags != c[1] || parameters != c[2] {
			t.Errorf("%s gives %s and %s", c[0], flags, parameters)
		}
	}
}
