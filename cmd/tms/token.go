package main

import (
	"cmp"
	"crypto/rand"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/front/files"
	"github.com/tms/tms/internal/front/option"
	"github.com/tms/tms/internal/front/terminal"
)

const tokenVariable = "TMS_TOKEN"

// tokenFlags say what token a server requires.
type tokenFlags struct {
	text, file string
	none       bool
}

// given returns the user's token, or "" if there is none.
func (f *tokenFlags) given() (string, error) {
	switch {
	case f.none && f.file+f.text != "":
		return "", option.Usagef("a token is given, and so is --no-token; keep one")
	case f.none:
		return "", nil
	case f.file == "":
		return cmp.Or(f.text, strings.TrimSpace(os.Getenv(tokenVariable))), nil
	case f.text != "":
		return "", option.Usagef("--token and --token-file both give a token; keep one")
	}
	content, err := os.ReadFile(f.file)
	if err != nil {
		return "", option.Usagef("cannot read the token: %v", err)
	}
	token := strings.TrimSpace(strings.TrimPrefix(string(content), "\ufeff"))
	if token == "" || strings.ContainsAny(token, "\r\n\x00") {
		return "", option.Usagef("%s must hold the token as one line of UTF-8; make one with: openssl rand -hex 32", f.file)
	}
	return token, nil
}

// issueToken makes a token for the server at an address, keeps it in a private file until
// discard is called, and says where. The token dies with the server, so one that is left in
// a log, or sent to whoever takes the port next, opens nothing.
func issueToken(console *terminal.Console, address *net.TCPAddr) (token string, discard func()) {
	token, discard = rand.Text(), func() {}
	cache, err := os.UserCacheDir()
	path := filepath.Join(cache, "tms", "tokens", strconv.Itoa(address.Port))
	if err == nil {
		err = files.WritePrivate(path, token+"\n")
	}
	if err != nil {
		console.Warn(tms.Position{}, "cannot keep the token in a file, so it is only in the URL: "+err.Error())
	} else {
		console.Note("requests need the token in " + path)
		discard = func() { _ = os.Remove(path) } // what is left behind is worth nothing
	}
	host := address.String()
	if address.IP.IsUnspecified() {
		host = net.JoinHostPort("localhost", strconv.Itoa(address.Port))
	}
	// A browser sends no fragment, so the token reaches no proxy's log.
	page := url.URL{Scheme: "http", Host: host, Path: "/", Fragment: "token=" + token}
	console.Note("the page is at " + page.String())
	return token, discard
}
