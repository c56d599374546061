package app

import (
	"time"

	"dlmp/authsite/matchmaking"
	"dlmp/cmd/app/config"
)

// matchRules gives the configuration's playlists, regions and timeouts to matchmaking.
func matchRules(cfg config.Config) matchmaking.Rules {
	m := cfg.Matchmaking
	rules := matchmaking.Rules{AcceptTimeout: time.Duration(m.AcceptTimeout), JoinTimeout: time.Duration(m.JoinTimeout)}
	for _, id := range cfg.PlaylistIDs() {
		p := m.Playlists[id]
		rules.Playlists = append(rules.Playlists, matchmaking.Playlist{
			ID: id, Name: p.Name, Mode: p.Mode, TeamSize: p.TeamSize, RequireSteam: p.RequireSteam, Window: p.Window, Widen: p.Widen, MaxWindow: p.MaxWindow,
			MaxLatency: time.Duration(p.MaxLatency), MaxDuration: time.Duration(p.MaxDuration),
		})
	}
	for _, id := range cfg.RegionIDs() {
		r := m.Regions[id]
		rules.Regions = append(rules.Regions, matchmaking.Region{ID: id, Name: r.Name, ProbeURL: r.ProbeURL, RequireRelay: r.RequireRelay})
	}
	return rules
}
