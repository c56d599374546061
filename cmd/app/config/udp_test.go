package config_test

import (
	"net/netip"
	"testing"
)

func TestUDPIsOfferedUnlessOnlyThisMachineCouldReachIt(t *testing.T) {
	const proxied = "web.public_url = 'https://play.example.com'\n"
	for text, want := range map[string]bool{
		"":                                      false,
		proxied:                                 true,
		proxied + "game.udp_listen = '[::1]:1'": true,
		proxied + "game.udp_listen = ':8443'":   false,
		proxied + "game.udp_listen = 'off'":     false,
		proxied + "web.listen = ':443'":         false,
		proxied + "game.udp_address = 'relay.example.com:1'": false,
	} {
		if got := mustLoad(t, text).UDPStaysLocal(); got != want {
			t.Errorf("with %q it stays local: %v", text, got)
		}
	}
	if lan, err := mustLoad(t, "").OnLAN("", []netip.Addr{netip.MustParseAddr("192.168.1.20")}); err != nil || lan.UDPStaysLocal() {
		t.Errorf("--lan offers no UDP: %v", err)
	}
}
