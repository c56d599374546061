package link

import (
	"net/netip"
	"regexp"
	"strings"
)

const hiddenAddress = "(address)"

var (
	maybeIPv6 = regexp.MustCompile(`[\w.]*(:[\w.]*){2,}`)
	maybeIPv4 = regexp.MustCompile(`\b\d{1,3}(\.\d{1,3}){3}\b`)
)

// HideAddresses takes the IP addresses out of a text, for a reader who lacks [PlayersAddresses].
func HideAddresses(text string) string {
	text = maybeIPv6.ReplaceAllStringFunc(text, hideIPv6)
	return maybeIPv4.ReplaceAllString(text, hiddenAddress)
}

// hideIPv6 allows for a label before the address, and for a port or punctuation after it.
func hideIPv6(word string) string {
	for _, from := range []int{0, strings.IndexByte(word, ':') + 1} {
		for _, to := range []int{len(word), len(strings.TrimRight(word, ".")), strings.LastIndexByte(word, ':')} {
			if address, err := netip.ParseAddr(word[from:max(from, to)]); err == nil && address.Is6() && !address.IsUnspecified() {
				return word[:from] + hiddenAddress + word[to:]
			}
		}
	}
	return word
}
