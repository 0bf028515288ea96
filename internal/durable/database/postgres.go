package database

import (
	"cmp"
	"context"
	"errors"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/tms/tms"
)

func openPostgres(address string) (*Database, error) {
	config, err := parsePostgres(address)
	if err != nil {
		return nil, err
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, 10*time.Second)
	config.RuntimeParams["client_encoding"] = "UTF8" // that of Go; the server does not know libpq's "auto"
	// A pooler gives each transaction another connection, where a named statement is unknown.
	if !strings.Contains(address, "default_query_exec_mode") {
		config.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	}
	l := &listener{config: config, own: map[uint32]<-chan struct{}{}}
	pool := stdlib.OpenDB(*config, stdlib.OptionAfterConnect(l.adopt))
	pool.SetMaxIdleConns(3) // for a write, a check of health and one more
	return &Database{Database: tms.PostgreSQL(pool), Name: nameOf(config), pool: pool, listener: l}, nil
}

// parsePostgres never quotes the address, nor an error that might.
func parsePostgres(address string) (*pgx.ConnConfig, error) {
	malformed := addressErrorf("the keywords of --db are malformed; write host=HOST port=PORT dbname=DATABASE user=USER, and put a value with spaces in single quotes")
	if isURL(address) {
		malformed = addressErrorf("the URL of --db is malformed; write postgres://USER:PASSWORD@HOST:PORT/DATABASE, and percent-encode any of / ? @ %% in the password")
	}
	config, err := pgx.ParseConfig(address)
	if err != nil {
		if reason := reasonOf(err); reason != "" {
			return nil, addressErrorf("the options of --db are not valid: %s; check them, the files that they name, and the PG… variables", reason)
		}
		return nil, malformed
	}
	if misread(address, config) {
		return nil, malformed
	}
	if numeric := config.RuntimeParams["hostaddr"]; numeric != "" {
		if config, err = withHostAddresses(address, config, numeric); err != nil {
			return nil, err
		}
	}
	return config, dropClientOptions(config.RuntimeParams)
}

// reasonOf returns why the driver refuses an address, unless it could not tell the password from the rest.
func reasonOf(err error) string {
	e, ok := errors.AsType[*pgconn.ParseConfigError](err)
	if !ok {
		return ""
	}
	e.ConnString = ""
	if reason := strings.TrimPrefix(e.Error(), "cannot parse ``: "); !strings.HasPrefix(reason, "failed to parse") {
		return reason
	}
	return ""
}

// misread reports whether part of a password may have been taken for something that errors show.
func misread(address string, c *pgx.ConnConfig) bool {
	hosts := strings.Join(hostsOf(c), ",")
	if matches(`(?i)password=|;\w+=`, hosts+" "+c.User+" "+c.Database) {
		return true
	}
	unescaped := func(part, sign string) bool { return strings.Contains(part, sign) && strings.Contains(address, part) }
	return isURL(address) && (unescaped(c.User, "?") || unescaped(c.Database, "@") || unescaped(c.Host, "@"))
}

// hostsOf returns each HOST:PORT in the order of trying.
func hostsOf(c *pgx.ConnConfig) []string {
	hosts := []string{net.JoinHostPort(c.Host, strconv.Itoa(int(c.Port)))}
	for _, f := range c.Fallbacks {
		hosts = append(hosts, net.JoinHostPort(f.Host, strconv.Itoa(int(f.Port))))
	}
	return slices.Compact(hosts) // one comes twice to be tried with TLS and without
}

func nameOf(c *pgx.ConnConfig) string {
	return "postgres://" + strings.ReplaceAll(strings.Join(hostsOf(c), ","), "/", "%2F") + "/" + c.Database
}

// withHostAddresses follows libpq's hostaddr: it gives the address of each host, whose name
// is then only for TLS, or else it stands for the hosts.
func withHostAddresses(address string, c *pgx.ConnConfig, numeric string) (*pgx.ConnConfig, error) {
	addresses := strings.Split(numeric, ",")
	if slices.ContainsFunc(addresses, func(a string) bool { return net.ParseIP(a) == nil }) {
		return nil, addressErrorf("hostaddr takes numeric addresses; give a name as host")
	}
	if network, _ := pgconn.NetworkAddress(c.Host, c.Port); network == "unix" {
		separator := " "
		if isURL(address) {
			if separator = "?"; strings.Contains(address, "?") {
				separator = "&"
			}
		}
		var err error
		if c, err = pgx.ParseConfig(address + separator + "host=" + numeric); err != nil {
			return nil, addressErrorf("hostaddr does not fit the other options of --db: %s", reasonOf(err))
		}
	}
	hosts, byName := hostsOf(c), map[string][]string{}
	if len(hosts) != len(addresses) {
		return nil, addressErrorf("--db has %d of host and %d of hostaddr; give as many of each", len(hosts), len(addresses))
	}
	for i, host := range hosts {
		name, _, _ := net.SplitHostPort(host) // hostsOf joined it
		byName[name] = append(byName[name], addresses[i])
	}
	c.LookupFunc = func(_ context.Context, name string) ([]string, error) { return byName[name], nil }
	return c, nil
}

// clientOptions are those of libpq that the driver lacks, and would send to the server.
// Each has a pattern of the values that are safe to pass over: any other asks for a
// protection that would be missing.
var clientOptions = map[string]string{
	"hostaddr": ".*", "fallback_application_name": ".*", "load_balance_hosts": ".*", "sslcompression": ".*",
	"keepalives": ".*", "keepalives_idle": ".*", "keepalives_interval": ".*", "keepalives_count": ".*", "tcp_user_timeout": ".*",
	"gssencmode": "disable|prefer", "gsslib": ".*", "gssdelegation": ".*",
	"ssl_min_protocol_version": `TLSv1|TLSv1\.[12]`, "ssl_max_protocol_version": `TLSv1\.3`,
	"requiressl": "0", "requirepeer": "", "sslcrl": "", "sslcrldir": "",
}

func dropClientOptions(params map[string]string) error {
	for key, value := range params {
		if harmless, ok := clientOptions[key]; ok {
			if !matches("^(|"+harmless+")$", value) {
				return addressErrorf("tms cannot honour the option %s of --db, and does not connect without it; remove it", key)
			}
			delete(params, key)
		}
	}
	return nil
}
