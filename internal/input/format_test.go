package input

import "testing"

func TestEachFormatIsFoundByItsNameAndItsExtensions(t *testing.T) {
	for _, f := range formats {
		if got := FormatOf("misleading.xml", f.Name+".GZ"); got.Name != f.Name {
			t.Errorf("the option %s.GZ gives %q", f.Name, got.Name)
		}
		for _, extension := range append([]string{f.Name}, f.extensions...) {
			name := "dir.csv/p." + extension
			if got := FormatOfFile(name + ".gz"); got.Name != f.Name {
				t.Errorf("%s.gz gives %q", name, got.Name)
			}
			if got := readText(name, "", Options{}); got.err != nil || got.summary.Format != f.Name {
				t.Errorf("%s is read as %q, %v; is it among the foreign formats too?", name, got.summary.Format, got.err)
			}
		}
	}
	if got := [...]Shape{FormatOfFile("p.txt").Shape, FormatOf("p.txt", "").Shape, FormatOf("p.csv", "xml").Shape}; got != [...]Shape{NoShape, Forms, NoShape} {
		t.Errorf("names of no format give %v", got)
	}
}
