package builtin

import (
	"net/netip"
	"strings"

	"github.com/tms/tms/internal/store/value"
)

func inNetwork(c call, s, cidr value.ID) (bool, error) {
	inner, ok := parseNetwork(c.Text(s))
	if !ok {
		return false, c.Fail("%s is not an IP address or a network", s)
	}
	outer, ok := parseNetwork(c.Text(cidr))
	if !ok {
		return false, c.Fail(`%s is not a network, such as "10.0.0.0/8"`, cidr)
	}
	return outer.Bits() <= inner.Bits() && outer.Contains(inner.Addr()), nil
}

// parseNetwork reads a network, or an address as the network of just itself. It drops a zone, and reads
// an IPv4-mapped address as IPv4: netip puts either in no network, which would let it past a list of denials.
func parseNetwork(text string) (netip.Prefix, bool) {
	const mappedBits = 96
	var network netip.Prefix
	if address, err := netip.ParseAddr(text); err == nil && !strings.Contains(address.Zone(), "/") {
		network = netip.PrefixFrom(address, address.BitLen())
	} else if network, err = netip.ParsePrefix(text); err != nil {
		return network, false
	}
	if network.Addr().Is4In6() && network.Bits() >= mappedBits {
		network = netip.PrefixFrom(network.Addr().Unmap(), network.Bits()-mappedBits)
	}
	return network, true
}
