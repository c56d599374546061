package moderation

import (
	"errors"
	"net/netip"
	"strings"
)

// The widest ranges that can be banned: 65,536 IPv4 addresses, or what one provider gets of IPv6.
const (
	WidestIPv4 = 16
	WidestIPv6 = 32
)

// The reasons why a range cannot be banned.
var (
	ErrNotARange    = errors.New("not an address or a range")
	ErrRangeTooWide = errors.New("the range is too wide")
)

// ParseRange reads an address or a CIDR prefix, and returns it in its one normal form: no host bits, no zone,
// and IPv4 never mapped into IPv6. An address alone means [Household].
func ParseRange(typed string) (netip.Prefix, error) {
	typed = strings.TrimSpace(typed)
	if address, err := netip.ParseAddr(typed); err == nil {
		return Household(address), nil
	}
	prefix, err := netip.ParsePrefix(typed)
	if err != nil {
		return netip.Prefix{}, ErrNotARange
	}
	const mappedBits = 96
	if prefix.Addr().Is4In6() && prefix.Bits() >= mappedBits {
		prefix = netip.PrefixFrom(prefix.Addr().Unmap(), prefix.Bits()-mappedBits)
	}
	return prefix.Masked(), nil
}

// Household returns what one subscriber has: the IPv4 address, or the IPv6 /64, within which a device moves at will.
func Household(address netip.Addr) netip.Prefix {
	address = plain(address)
	prefix, _ := address.Prefix(min(address.BitLen(), 64)) // The length fits, and the zero address gives the zero prefix.
	return prefix
}

// RangeText writes a range of one address as that address.
func RangeText(r netip.Prefix) string {
	if r.IsSingleIP() {
		return r.Addr().String()
	}
	return r.String()
}

func tooWide(r netip.Prefix) bool {
	return r.Bits() < WidestIPv4 || (r.Addr().Is6() && r.Bits() < WidestIPv6)
}

func plain(address netip.Addr) netip.Addr { return address.Unmap().WithZone("") }

// parseAddress returns the zero address, which is in no range, for text that is none.
func parseAddress(text string) netip.Addr {
	address, _ := netip.ParseAddr(text)
	return plain(address)
}

// AddressKey is how an address is stored for comparing: bytes, or for the zero address nil, which is NULL.
func AddressKey(address netip.Addr) []byte {
	if !address.IsValid() {
		return nil
	}
	key := address.As16()
	return key[:]
}

// bounds returns the keys of a range's first and last address.
func bounds(r netip.Prefix) (first, last any) {
	if !r.IsValid() {
		return nil, nil
	}
	end := r.Addr().As16()
	for bit := range r.Addr().BitLen() - r.Bits() {
		end[15-bit/8] |= 1 << (bit % 8)
	}
	return AddressKey(r.Addr()), end[:]
}
