package database

import (
	"os"
	"strings"
	"testing"
)

func TestWhatAnAddressNames(t *testing.T) {
	t.Chdir(t.TempDir())
	for address, want := range map[string]bool{
		"kb.db": true, "env=prod/kb.db": true, "./host=db": true, `C:\data\kb.db`: true, "my host=db": true,
		"host=127.0.0.1 dbname=t": false, "service=prod": false, " dbname = t": false,
		"hots=db dbname=t": false, "Server=db;Database=t": false, "postgresql://a,b/t": false,
	} {
		if got, err := isFile(address); got != want || err != nil {
			t.Errorf("%q is a file: %t, %v", address, got, err)
		}
	}
	if err := os.WriteFile("service=prod", nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := isFile("service=prod"); err == nil || !strings.Contains(err.Error(), "put ./ before it") {
		t.Errorf("a file named as keywords gives %v", err)
	}
}

func TestWithoutPassword(t *testing.T) {
	for address, want := range map[string]string{
		"kb.db":                         "kb.db",
		"postgres://a:1,b:2/t":          "postgres://a:1,b:2/t",
		"postgres://ann:hu?s:h@a:1,b/t": "postgres://ann@a:1,b/t",
		"postgres://a/t?pass%77ord=hush&sslmode=require&sslpassword=hush": "postgres://a/t?sslmode=require",
		`host=a password = 'hu \' sh' options='-c x=1'`:                   "host=a options='-c x=1'",
		`password=hu\ sh dbname=t`:                                        "dbname=t",
	} {
		if got := WithoutPassword(address); got != want {
			t.Errorf("%q gives %q", address, got)
		}
	}
}

// These are only parsed. Nothing connects to them.
func TestTheOptionsThatOnlyLibpqKnows(t *testing.T) {
	for _, name := range []string{"PGHOST", "PGPORT", "PGSERVICE"} {
		t.Setenv(name, "")
	}
	for address, want := range map[string]string{
		"host=a,b hostaddr=127.0.0.1,127.0.0.2 port=1,2 dbname=t": "postgres://a:1,b:2/t at 127.0.0.1",
		"postgres:///t?hostaddr=127.0.0.1&keepalives_idle=5":      "postgres://127.0.0.1:5432/t at 127.0.0.1",
		"host=a,b hostaddr=127.0.0.1":                             "give as many of each",
		"hostaddr=a":                                              "numeric",
		"host=a gssencmode=require":                               "cannot honour the option gssencmode",
		"host=a sslcrl=revoked.pem":                               "cannot honour the option sslcrl",
	} {
		config, err := parsePostgres(address)
		var got string
		if err != nil {
			got = err.Error()
		} else if addresses, _ := config.LookupFunc(t.Context(), config.Host); config.RuntimeParams["hostaddr"]+config.RuntimeParams["keepalives_idle"] == "" {
			got = nameOf(config) + " at " + strings.Join(addresses, " ")
		}
		if !strings.Contains(got, want) {
			t.Errorf("%q gives %q", address, got)
		}
	}
}
