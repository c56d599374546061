package api

import (
	"strconv"

	"dlmp/authsite/matchmaking/ladder"
)

func (a *API) health(c *call) (any, error) {
	return struct{}{}, a.o.Store.Pool.Ping(c.ctx)
}

func (a *API) playlists(*call) (any, error) {
	all := []Playlist{}
	for _, p := range a.o.Store.Rules.Playlists {
		all = append(all, Playlist{
			ID: p.ID, Name: p.Name, Mode: p.Mode, TeamSize: p.TeamSize, RequireSteam: p.RequireSteam, MaxLatencyMS: p.MaxLatency.Milliseconds(),
		})
	}
	return Playlists{all}, nil
}

func (a *API) regions(*call) (any, error) {
	all := []Region{}
	for _, r := range a.o.Store.Rules.Regions {
		all = append(all, Region{ID: r.ID, Name: r.Name, ProbeURL: r.ProbeURL, RequireRelay: r.RequireRelay})
	}
	return Regions{all}, nil
}

func (c *call) page() (int, error) {
	if !c.query.Has("page") {
		return 1, nil
	}
	page, err := strconv.Atoi(c.query.Get("page"))
	if err != nil || page < 1 || page > ladder.MaxPages || len(c.query["page"]) > 1 {
		return 0, errBadPage
	}
	return page, nil
}

func (a *API) leaderboard(c *call) (any, error) {
	page, err := c.page()
	if err != nil {
		return nil, err
	}
	return ladder.Leaderboard(c.ctx, a.o.Store, c.r.PathValue("playlist"), page)
}

func (a *API) history(c *call, p player) (any, error) {
	page, err := c.page()
	if err != nil {
		return nil, err
	}
	return ladder.History(c.ctx, a.o.Store, p.account, page)
}

func (a *API) ratings(c *call, p player) (any, error) {
	standings, err := ladder.Standings(c.ctx, a.o.Store, p.account)
	return Ratings{standings}, err
}
