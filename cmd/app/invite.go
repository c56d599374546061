package app

import (
	"fmt"
	"strings"

	"dlmp/cmd/app/config"
	"dlmp/cmd/app/lan"
)

// lanNetwork is where --lan listens and finds its addresses. Tests keep it on loopback.
var lanNetwork = struct {
	host       string
	interfaces func() ([]lan.Interface, error)
}{"", lan.Interfaces}

func onLAN(cfg config.Config) (config.Config, error) {
	interfaces, err := lanNetwork.interfaces()
	if err != nil {
		return cfg, err
	}
	addresses, err := lan.Addresses(interfaces)
	if err != nil {
		return cfg, err
	}
	return cfg.OnLAN(lanNetwork.host, addresses)
}

// invite returns what the host passes on to friends, and adds the same to links.
func (s *server) invite(in *invocation, links map[string]any) string {
	here, chain := s.web.origins[0].String(), s.web.keeper.Certificate("").Certificate
	shown, offered := lan.Fingerprint(chain[0]), lan.Fingerprint(chain[1])
	links["invite_url"], links["trust_url"], links["fingerprint"], links["issuer_fingerprint"] = here+"/play", here+lan.TrustPath, shown, offered

	text := fmt.Sprintf("\nFriends on your network open the same link as you:\n\n  Invite  %s/play\n\n", here)
	if _, atPrompt := in.Stdout.(*terminal); atPrompt || isTerminal(in.Stdout) {
		text += lan.QR(here+"/play") + "\n"
	}
	ports := fmt.Sprint("TCP port ", s.web.local().Port())
	if s.udp.conn != nil {
		ports += " (and for native clients UDP port " + s.udp.port() + ")"
	}
	text += fmt.Sprintf("Browsers warn about the certificate. Choose to go on, or install it from %s%s\nIts SHA-256 fingerprints, to compare:\n\n"+
		"  In the warning   %s\n  Of the download  %s\n\n"+
		"Passkeys are off at an IP address, since browsers bind them to a domain name. Use a password.\n"+
		"If friends cannot connect, allow %s in this machine's firewall.\n", here, lan.TrustPath, shown, offered, ports)
	var others []string
	for _, origin := range s.web.origins[1:] {
		others = append(others, origin.String())
	}
	if len(others) > 0 {
		text += "If they are on the network of " + strings.Join(others, " or ") + ", set web.public_url to that.\n"
	}
	return text
}
