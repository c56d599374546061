package app

import (
	"context"
	"errors"
	"slices"
	"time"

	"dlmp/authsite"
	"dlmp/authsite/database"
	"dlmp/authsite/matchmaking"
	"dlmp/cmd/app/config"
	"dlmp/gameserver/script/resource"
	"dlmp/gameserver/spelling"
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

// openRecord opens the site's database and then matchmaking's schema in it. While the first is open, no restore begins.
func openRecord(ctx context.Context, cfg config.Config, unwatched bool) (*database.DB, *matchmaking.Store, error) {
	if err := checkRankedDatabase(cfg); err != nil {
		return nil, nil, err
	}
	site, err := database.Open(ctx, database.Source{PostgresURL: cfg.Site.PostgresURL, Unwatched: unwatched})
	if err != nil {
		return nil, nil, siteError(cfg, err)
	}
	store, err := matchmaking.Open(ctx, cfg.Site.PostgresURL, matchRules(cfg))
	if err != nil {
		return nil, nil, errors.Join(siteError(cfg, err), site.Close())
	}
	return site, store, nil
}

func checkRankedDatabase(cfg config.Config) error {
	if cfg.Matchmaking.APIURL == "" || cfg.Site.PostgresURL != "" {
		return nil
	}
	return cfg.Errorf([]string{"matchmaking", "api_url"}, "ranked play needs the site's data on PostgreSQL, not SQLite; set site.postgres_url")
}

// openRanked returns what a site needs for its ranked pages, or nil if ranked play is off.
func (s *server) openRanked(ctx context.Context) (*authsite.Ranked, error) {
	if s.cfg.Matchmaking.APIURL == "" {
		return nil, nil
	}
	site, store, err := openRecord(ctx, s.cfg, true)
	if err != nil {
		return nil, err
	}
	s.closers = append(s.closers, store.Close)
	return &authsite.Ranked{Store: store, APIURL: s.cfg.Matchmaking.APIURL}, site.Close() // The site opens its own.
}

// rankedResources are those of a match server's that exist.
func rankedResources(cfg config.Config, catalog *resource.Catalog) []string {
	if cfg.Matchmaking.APIURL == "" {
		return nil
	}
	names, known := slices.Clone(cfg.Match.Resources), catalog.Names()
	for _, id := range cfg.PlaylistIDs() {
		names = append(names, cfg.Matchmaking.Playlists[id].Mode)
	}
	return slices.DeleteFunc(names, func(name string) bool { return !slices.Contains(known, name) })
}

// checkModes finds each playlist whose mode a match server in this directory would lack.
func checkModes(cfg config.Config, catalog *resource.Catalog) (faults []error) {
	known := catalog.Names()
	for _, id := range cfg.PlaylistIDs() {
		if mode := cfg.Matchmaking.Playlists[id].Mode; !slices.Contains(known, mode) {
			faults = append(faults, cfg.Errorf([]string{"matchmaking", "playlists", id, "mode"}, "there is no resource %q%s", mode, spelling.Suggest(mode, known)))
		}
	}
	return faults
}

// checkRanked is for dlmp check. What only dlmp match needs is a warning, since the directory may be the site's alone.
func checkRanked(cfg config.Config, catalog *resource.Catalog) (warnings []string, faults []error) {
	if faults = checkModes(cfg, catalog); cfg.Matchmaking.APIURL == "" {
		return nil, faults
	}
	if cfg.Site.URL == "" {
		faults = append(faults, checkRankedDatabase(cfg))
	}
	if cfg.Site.PostgresURL == "" { // a game server's directory
		return nil, faults
	}
	if cfg.Matchmaking.RedisURL == "" {
		warnings = append(warnings, "dlmp match will need matchmaking.redis_url.")
	}
	for _, id := range cfg.RegionIDs() {
		if cfg.Matchmaking.Regions[id].KubernetesURL == "" {
			warnings = append(warnings, "The region "+id+" has no kubernetes_url, so only dlmp match --local can host its matches.")
		} else if client, err := regionClient(cfg, id); err != nil {
			warnings = append(warnings, "The allocator would not start here: "+err.Error())
		} else {
			client.Close()
		}
	}
	return warnings, faults
}
