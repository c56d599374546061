package app

import (
	"testing"

	"dlmp/cmd/app/lan"
)

// FakeLAN has --lan find these interfaces and listen on loopback, until the test ends.
func FakeLAN(t *testing.T, interfaces ...lan.Interface) {
	before := lanNetwork
	t.Cleanup(func() { lanNetwork = before })
	lanNetwork.host, lanNetwork.interfaces = "127.0.0.1", func() ([]lan.Interface, error) { return interfaces, nil }
}
