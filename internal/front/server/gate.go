package server

import (
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/tms/tms/internal/seq"
)

// A gate decides who may ask. A browser sends requests for any page that it shows, and a
// page can point a name of its own at this address, so loopback alone keeps nobody out.
type gate struct {
	local bool
	hosts []string
	token *[sha256.Size]byte // digests have one length, so that not even the token's shows in the time
}

func newGate(o Options, local bool) gate {
	g := gate{local: local, hosts: append(seq.Map(o.Hosts, hostname), "localhost")}
	if o.Token != "" {
		g.token = new(sha256.Sum256([]byte(o.Token)))
	}
	return g
}

func hostname(host string) string { return strings.ToLower((&url.URL{Host: host}).Hostname()) }

func (g *gate) admit(r *http.Request, public bool) error {
	switch {
	case !g.knows(hostname(r.Host)):
		return problemf(http.StatusForbidden, "foreign_host", "this server does not go by the name in the Host header; use its address, or start it with --allow-host NAME")
	case fromAnotherSite(r):
		return problemf(http.StatusForbidden, "foreign_site", "requests from the page of another site are refused")
	case !public && !g.trusts(r):
		return problemf(http.StatusUnauthorized, "unauthorized", "the token is missing or wrong; send the header Authorization: Bearer TOKEN")
	}
	return nil
}

func (g *gate) knows(name string) bool {
	address, err := netip.ParseAddr(name)
	return err == nil && (address.IsLoopback() || !g.local) || slices.Contains(g.hosts, name)
}

// fromAnotherSite differs from [http.CrossOriginProtection] in refusing a GET too, which
// can cost as much as a write, and whose timing tells what is believed.
func fromAnotherSite(r *http.Request) bool {
	if site := r.Header.Get("Sec-Fetch-Site"); site != "" && site != "same-origin" && site != "none" {
		return true
	}
	origin := r.Header.Get("Origin")
	return origin != "" && origin != "http://"+r.Host && origin != "https://"+r.Host
}

// trusts reports whether a request bears the token, if there is one.
func (g *gate) trusts(r *http.Request) bool {
	if g.token == nil {
		return true
	}
	scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	digest := sha256.Sum256([]byte(given))
	return subtle.ConstantTimeCompare(digest[:], g.token[:]) == 1 && strings.EqualFold(scheme, "Bearer")
}
