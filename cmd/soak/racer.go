//go:build linux

package main

import (
	"bytes"
	"io/fs"
	"time"

	"dlmp/gameserver/client"
	bundled "dlmp/resources"
)

const (
	// course is the bundled town's race for cars. Bots plan no jumps, so they cannot finish the one on the roofs.
	course = "grand_prix"
	// interact joins a lobby, and starts it for its starter.
	interact  = "missions.interact"
	lobbySpan = 6 * time.Second
)

// shortTown is the bundled map with one lap to its race, so that more races fit into a run.
func shortTown() ([]byte, error) {
	town, err := fs.ReadFile(bundled.Files(), "freeroam/maps/town.json")
	return bytes.Replace(town, []byte(`"laps": 2`), []byte(`"laps": 1`), 1), err
}

// racer opens and starts races, which a bot leaves to others, and counts those that it finishes.
type racer struct {
	tally           *tally
	actAt, openedAt time.Duration
}

func (r *racer) step(g *client.Game) {
	m, now := g.Missions(), g.Now()
	if m.Own.Finished {
		r.tally.finish(m.Own.ID)
	}
	if m.Own.Phase != client.PhaseLobby {
		r.openedAt = now
	}
	open := len(m.Sessions) == 0 || m.Sessions[0].Phase == client.PhaseLobby
	switch {
	case now < r.actAt:
	case open && m.Own.Phase == client.PhaseIdle && m.Ring != course:
		g.Command("mission " + course)
		r.actAt = now + 300*time.Millisecond
	case len(m.Sessions) == 0, m.Own.Starter == g.Self().Player && now >= r.openedAt+lobbySpan:
		g.Tap(interact)
		r.actAt = now + 2*time.Second
	}
}
