package config_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"dlmp/authsite/matchmaking"
	"dlmp/cmd/app/config"
)

func TestNamedPlaylistsReplaceTheDefaultOnesAndVariablesOverrideThem(t *testing.T) {
	c := mustLoad(t, `
[matchmaking.playlists.trios]
team_size = 3
[matchmaking.playlists.doubles]
[matchmaking.playlists.big-4]
window = 0
`, "DLMP_MATCHMAKING_PLAYLISTS_BIG_4_TEAM_SIZE=4", "DLMP_MATCHMAKING_REGIONS_NA_REQUIRE_RELAY=true", "DLMP_MATCHMAKING_API_URL=HTTPS://Ranked.example.com/")
	var got []string
	for _, id := range c.PlaylistIDs() {
		p := c.Matchmaking.Playlists[id]
		got = append(got, fmt.Sprintf("%s %s %d %v", p.Name, p.Mode, p.TeamSize, p.Window))
	}
	if want := []string{"trios duel 3 100", "Doubles duel 2 100", "big-4 duel 4 0"}; !slices.Equal(got, want) || len(c.Matchmaking.Playlists) != 3 {
		t.Errorf("got %q, want %q", got, want)
	}
	m := c.Matchmaking
	if !slices.Equal(c.RegionIDs(), []string{"eu", "na"}) || m.Regions["eu"].RequireRelay || !m.Regions["na"].RequireRelay || m.APIURL != "https://ranked.example.com" {
		t.Errorf("got %+v", m)
	}
	dir := t.TempDir()
	if c, err := config.Load(dir, []string{"DLMP_MATCHMAKING_REGIONS_EU_TOKEN_FILE=token"}); err != nil || c.Matchmaking.Regions["eu"].TokenFile != filepath.Join(dir, "token") {
		t.Errorf("got %+v, %v", c.Matchmaking.Regions["eu"], err)
	}
}

func TestAMistakeAboutRankedPlayIsNamedAndShowsNoSecret(t *testing.T) {
	const duel, eu = "[matchmaking.playlists.duel]\n", "[matchmaking.regions.eu]\n"
	var crowd strings.Builder
	for i := range 17 {
		fmt.Fprintf(&crowd, "[matchmaking.regions.r%d]\n", i)
	}
	for input, want := range map[string]string{
		"[matchmaking.playlist.duel]":  "1: unknown key matchmaking.playlist (did you mean playlists?)",
		"[[matchmaking.playlists]]":    "1: matchmaking.playlists: expected a table, got a list",
		"[matchmaking]\nteam_size = 2": "2: unknown key matchmaking.team_size (it belongs under [matchmaking.playlists.NAME])",
		"[matchmaking.playlists.Duel]": "1: matchmaking.playlists.Duel: expected an id",
		"[matchmaking.regions.'e.u']":  `1: matchmaking.regions."e.u": expected an id`,
		crowd.String():                 "17: matchmaking.regions.r16: there may be at most 16 regions",
		duel + "teamsize = 2":          "2: unknown key matchmaking.playlists.duel.teamsize (did you mean team_size?)",
		duel + "team_size = 0":         fmt.Sprintf("2: matchmaking.playlists.duel.team_size: expected 1 to %d, got 0", matchmaking.MaxTeamSize),
		duel + "window = 700":          "2: matchmaking.playlists.duel.window: 700 is more than max_window",
		duel + "max_latency = 120":     "2: matchmaking.playlists.duel.max_latency: expected a duration",
		duel + "mode = '../x'":         "2: matchmaking.playlists.duel.mode: expected a resource's name",
		eu + "fleet = 'My Fleet'":      "2: matchmaking.regions.eu.fleet: expected a Kubernetes name",
		eu + "name = ' '":              "2: matchmaking.regions.eu.name: expected one line",

		duel + "[matchmaking.playlists.duel-max]":                 "2: matchmaking.playlists.duel-max.window: DLMP_MATCHMAKING_PLAYLISTS_DUEL_MAX_WINDOW would override both",
		eu + "probe_url = 'eu.example.com'":                       "2: matchmaking.regions.eu.probe_url: expected a URL",
		eu + "kubernetes_url = 'http://k8s.example.com'":          "2: matchmaking.regions.eu.kubernetes_url: expected a URL",
		eu + "kubernetes_url = 'https://u:hunter2@k.example.com'": "2: matchmaking.regions.eu.kubernetes_url: expected a URL",
		"matchmaking.api_url = 'https://example.com/api/v1'":      "1: matchmaking.api_url: ",
		"matchmaking.api_url = 'http://example.com'":              `1: matchmaking.api_url: "http://example.com" would carry`,
		"matchmaking.redis_url = 'localhost:6379'":                "1: matchmaking.redis_url: the Redis URL is not valid",
		"matchmaking.redis_url = 'redis://:12/hunter2@localhost'": "1: matchmaking.redis_url: the Redis URL is not valid",
		"matchmaking.redis_url = 'redis://:12#hunter2@localhost'": "1: matchmaking.redis_url: the Redis URL is not valid",

		"DLMP_MATCHMAKING_PLAYLISTS_DUEL_TEAM_SIZE=9": "DLMP_MATCHMAKING_PLAYLISTS_DUEL_TEAM_SIZE: expected 1 to 8, got 9",
		"DLMP_MATCHMAKING_PLAYLIST_DUEL_WIDEN=1":      "unknown variable DLMP_MATCHMAKING_PLAYLIST_DUEL_WIDEN (did you mean DLMP_MATCHMAKING_PLAYLISTS_DUEL_WIDEN?",
		"DLMP_MATCHMAKING_REGIONS_EU_FLET=a":          "unknown variable DLMP_MATCHMAKING_REGIONS_EU_FLET (did you mean DLMP_MATCHMAKING_REGIONS_EU_FLEET?",
		"DLMP_MATCHMAKING_REGIONS_OCEANIA_NAME=a":     "unknown variable DLMP_MATCHMAKING_REGIONS_OCEANIA_NAME (the regions are eu, na, and only server.toml adds one)",
		"DLMP_MATCHMAKING_REDIS=redis://:hunter2@a":   "unknown variable DLMP_MATCHMAKING_REDIS (did you mean DLMP_MATCHMAKING_REDIS_URL?)",
	} {
		var err error
		if strings.HasPrefix(input, "DLMP_") {
			_, err = load(t, "", input)
		} else {
			_, err = load(t, input)
			want = "server.toml:" + want
		}
		if err == nil || !strings.HasPrefix(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q:\ngot  %v\nwant %s", input, err, want)
		}
	}
}

func TestThePanelIsShownNoSecretAndTheRightValuesWhenPlaylistsHaveChanged(t *testing.T) {
	saved := mustLoad(t, "matchmaking.redis_url = 'redis://:hunter2@localhost'\n[matchmaking.playlists.one]")
	if shown := fmt.Sprint(saved.Editable(config.Default())); strings.Contains(shown, "hunter2") || !strings.Contains(shown, "Downlink Downlink") {
		t.Error(shown)
	}
}
