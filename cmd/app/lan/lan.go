// Package lan serves friends on the same network: it finds this machine's addresses there, draws the invite,
// and offers the generated certificate to trust. Of Downlink it imports only views.
package lan

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"
)

// maxAddresses keeps the server within the origins that its site accepts.
const maxAddresses = 7

// Interface is a network interface that is up.
type Interface struct {
	Name      string
	Addresses []netip.Addr
}

// Interfaces reads the system's list. It sends nothing.
func Interfaces() ([]Interface, error) {
	all, err := net.Interfaces()
	if err != nil {
		return nil, fmt.Errorf("cannot list this machine's network interfaces: %w", err)
	}
	var up []Interface
	for _, candidate := range all {
		addresses, err := candidate.Addrs()
		if err != nil || candidate.Flags&net.FlagUp == 0 || candidate.Flags&net.FlagRunning == 0 {
			continue
		}
		found := Interface{Name: candidate.Name}
		for _, address := range addresses {
			if prefix, err := netip.ParsePrefix(address.String()); err == nil {
				found.Addresses = append(found.Addresses, prefix.Addr())
			}
		}
		up = append(up, found)
	}
	return up, nil
}

// virtual is how the interfaces of containers, virtual machines and tunnels begin their names.
var virtual = []string{"docker", "br-", "veth", "virbr", "vmnet", "vmware", "vbox", "virtualbox", "lxc", "lxd", "cni", "podman", "bridge", "tun", "utun", "tap", "wg", "zt", "tailscale"}

// Addresses returns the private addresses among the interfaces, first the one that a friend most likely reaches.
// IPv6 counts only where there is no IPv4: its addresses change daily, and each change would replace the certificate.
func Addresses(interfaces []Interface) ([]netip.Addr, error) {
	var found []netip.Addr
	unlikely := map[netip.Addr]int{}
	for _, i := range interfaces {
		isVirtual := slices.ContainsFunc(virtual, func(start string) bool { return strings.HasPrefix(strings.ToLower(i.Name), start) })
		for _, address := range i.Addresses {
			if address = address.Unmap(); address.IsPrivate() && !slices.Contains(found, address) {
				found = append(found, address)
				if isVirtual {
					unlikely[address] = 1
				}
			}
		}
	}
	if slices.ContainsFunc(found, netip.Addr.Is4) {
		found = slices.DeleteFunc(found, netip.Addr.Is6)
	}
	if len(found) == 0 {
		return nil, errors.New("--lan found no private address (such as 192.168.x.x or 10.x.x.x) on this machine; " +
			"join the network first, or set web.listen and web.public_url in place of --lan")
	}
	slices.SortStableFunc(found, func(a, b netip.Addr) int { return cmp.Compare(unlikely[a], unlikely[b]) })
	return found[:min(len(found), maxAddresses)], nil
}
