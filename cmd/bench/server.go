//go:build linux

package main

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"dlmp/authsite/database"
	"dlmp/authsite/settings"
	"dlmp/cmd/app/datadir"
)

// config leaves the game as it is by default, and makes room for many players from one address.
var config = fmt.Sprintf(`
[web]
listen = "127.0.0.1:0"
[tls]
mode = "off"
[game]
max_players = %[1]d
max_preauth = %[1]d
[limits]
exempt = ["127.0.0.0/8"]
[metrics]
listen = "127.0.0.1:0"
profiles = true
`, maxPlayers)

// The server's counters.
const (
	stepsDue, stepsLate = "dlmp_scheduled_steps_total", "dlmp_late_steps_total"
	bytesIn, bytesOut   = `dlmp_network_bytes_total{direction="in"}`, `dlmp_network_bytes_total{direction="out"}`
	packetsIn           = `dlmp_network_packets_total{direction="in"}`
	packetsOut          = `dlmp_network_packets_total{direction="out"}`
)

var counters = []string{stepsDue, stepsLate, bytesIn, bytesOut, packetsIn, packetsOut}

func (m metrics) percentOnTime() float64 { return 100 * (1 - m[stepsLate]/m[stepsDue]) }

//go:embed resource
var resource embed.FS

// furnish makes the server's directory. It lets guests in, as the panel would: theirs is a real login that hashes no password.
func (b *bench) furnish(ctx context.Context) error {
	own, _ := fs.Sub(resource, "resource") // the name is valid
	err := errors.Join(os.WriteFile(b.folder.Path("server.toml"), []byte(config), 0o600),
		os.CopyFS(b.folder.Path("resources/bench"), own), os.MkdirAll(b.data("maps"), 0o700))
	if err != nil {
		return err
	}
	return b.editSite(ctx, func(site *database.DB) error { return settings.Guests.Set(ctx, site, true) })
}

// editSite is for when no server runs.
func (b *bench) editSite(ctx context.Context, edit func(*database.DB) error) error {
	site, err := database.Open(ctx, database.Source{Path: b.data("site.db")})
	if err != nil {
		return err
	}
	return errors.Join(edit(site), site.Close())
}

func (b *bench) data(name string) string { return datadir.Path(string(b.folder), name) }

// withServer lends work a new server process.
func (b *bench) withServer(ctx context.Context, work func(target) error) error {
	program, origin, monitor, err := b.folder.Serve(ctx, b.dlmp)
	if err != nil {
		return err
	}
	defer program.Stop()
	if err := work(target{program, origin, monitor}); err != nil {
		return fmt.Errorf("%w%s", err, program.Log())
	}
	return nil
}
