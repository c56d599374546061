package config_test

import (
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"dlmp/cmd/app/config"
)

// load reads a directory with this server.toml, or with none when file is "".
func load(t *testing.T, file string, environ ...string) (config.Config, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	if file != "" {
		if err := os.WriteFile(config.FileName, []byte(file), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return config.Load(".", environ)
}

func mustLoad(t *testing.T, file string, environ ...string) config.Config {
	t.Helper()
	c, err := load(t, file, environ...)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestVariablesOverrideTheFileWhichOverridesTheDefaults(t *testing.T) {
	c := mustLoad(t, `
server.name = "Café"
game = { max_players = 10, preauth_timeout = "90s", addresses = ["HTTPS://Example.com:443/"] }
settings.shop.tax = 0.5`,
		"DLMP_GAME_MAX_PLAYERS=32", "DLMP_GAME_VIEW_DISTANCE=12.5", "DLMP_GAME_RESOURCES=login, race",
		"DLMP_WEB_TRUSTED_PROXIES=10.1.2.3/8,::ffff:192.0.2.1", "DLMP_SCREENSHOTS=out", "DLMP_GAMEPAD=1", "HOME=/")

	game := c.Game
	if c.Server.Name != "Café" || game.MaxPlayers != 32 || game.TickRate != 20 || game.ViewDistance != 12.5 ||
		time.Duration(game.PreAuthTimeout) != 90*time.Second || c.Settings["shop"]["tax"] != 0.5 ||
		!slices.Equal(game.Resources, []string{"login", "race"}) || game.Addresses[0] != "https://example.com" {
		t.Errorf("got %+v", c)
	}
	want := []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8"), netip.MustParsePrefix("192.0.2.1/32")}
	if got := c.Web.Proxies(); !slices.Equal(got, want) {
		t.Errorf("proxies are %v, want %v", got, want)
	}
}

func TestCertificatePathsAreRelativeToTheDirectory(t *testing.T) {
	dir, key := t.TempDir(), filepath.Join(t.TempDir(), "key.pem")
	c, err := config.Load(dir, []string{"DLMP_TLS_MODE=files", "DLMP_TLS_CERT_FILE=cert.pem", "DLMP_TLS_KEY_FILE=" + key})
	if err != nil || c.TLS.CertFile != filepath.Join(dir, "cert.pem") || c.TLS.KeyFile != key {
		t.Errorf("got %+v, %v", c.TLS, err)
	}
}

func TestAMistakeInTheFileIsNamedWithItsLine(t *testing.T) {
	const acme = "tls.mode = 'acme'\nweb.public_url = 'https://play.example.com'\n"
	for _, c := range [][2]string{
		{"[game]\nmax_player = 1", "2: unknown key game.max_player (did you mean max_players?)"},
		{"[server]\nmax_players = 1", "2: unknown key server.max_players (it belongs under [game])"},
		{"[game]\nmax_players = 0", "2: game.max_players: expected 1 to 4096, got 0"},
		{"game.preauth_timeout = 90", `1: game.preauth_timeout: expected a duration such as "90s" or "5m", got "90"`},
		{"game.preauth_timeout = '2h'", "1: game.preauth_timeout: expected 1s to 1h, got 2h"},
		{"server.name = ''", "1: server.name: expected 1 to 64 characters, got 0"},
		{`server.name = "a\nb"`, "1: server.name: expected one line"},
		{"log.format = 'JSON'", `1: log.format: expected "text" or "json", got "JSON" (did you mean json?)`},
		{"web.listen = '8443'", "1: web.listen: expected a host and port"},
		{"web.listen = ':70000'", "1: web.listen: expected a port from 0 to 65535"},
		{"web.listen = '127.0.0:1'", `1: web.listen: "127.0.0" is neither`},
		{"game.udp_address = ':8443'", "1: game.udp_address: expected the host and port that players reach"},
		{"game.udp_address = 'play.example.com:0'", "1: game.udp_address: expected the host and port that players reach"},
		{"game.udp_listen = 'off'\ngame.udp_address = 'play.example.com:1'", "2: game.udp_address: game.udp_listen is \"off\""},
		{"game.resume_grace = '1500ms'", "1: game.resume_grace: expected whole seconds"},
		{"game.resume_grace = '26s'", "1: game.resume_grace: expected 0s to 25s"},
		{"game.udp_listen = 'x'", "1: game.udp_listen: expected a host and port"},
		{"web.trusted_proxies = ['proxy']", "1: web.trusted_proxies: expected an IP address"},
		{"web.public_url = 'https://example.com/play'", "1: web.public_url: "},
		{"web.public_url = 'example.com'", "1: web.public_url: "},
		{"web.public_url = 'http://example.com'", `1: web.public_url: "http://example.com" would carry passwords unencrypted`},
		{"web.public_url = 'http://localhost'", "1: web.public_url: the server speaks https"},
		{"game.addresses = [\n'https://example.com',\n'http://192.0.2.1']", `3: game.addresses: "http://192.0.2.1" would carry`},
		{"web.listen = ':80'\ntls.mode = 'off'", `2: tls.mode: "off" would carry passwords unencrypted`},
		{"tls.mode = 'off'\n[web]\nlisten = '192.0.2.1:80'\ntrusted_proxies = ['192.0.2.2']", "2: web.public_url: set it"},
		{"tls.cert_file = 'c'\ntls.mode = 'files'", `2: tls.mode: "files" needs tls.key_file`},
		{"tls.cert_file = 'c'", "1: tls.cert_file: it has no effect until"},
		{"tls.mode = 'acme'", `1: tls.mode: "acme" needs web.public_url`},
		{"tls.mode = 'acme'\nweb.public_url = 'https://192.0.2.1'", `2: web.public_url: tls.mode "acme" needs a domain name`},
		{"tls.mode = 'acme'\nweb.public_url = 'https://localhost'", "2: web.public_url: no certificate authority can reach localhost"},
		{acme + "game.addresses = ['https://[2001:db8::1]']", `3: game.addresses: tls.mode "acme" needs a domain name`},
		{acme, `1: tls.mode: "acme" opens an account`},
		{acme + "tls.acme_email = 'ops'", "3: tls.acme_email: expected one address"},
		{acme + "tls.acme_directory = 'http://127.0.0.1/dir'", "3: tls.acme_directory: expected an https URL"},
		{"tls.acme_accept_terms = true", "1: tls.acme_accept_terms: it has no effect until"},
		{"tls.mode = 'off'\ntls.http_listen = ':80'", "2: tls.http_listen: with tls.mode"},
		{"metrics.listen = '9443'", "1: metrics.listen: expected a host and port"},
		{"metrics.listen = ':8443'", "1: metrics.listen: web.listen has that port"},
		{"site.postgres_url = 'mysql://u:hunter2@localhost/db'", "1: site.postgres_url: the PostgreSQL URL is not valid"},
		{"site.postgres_url = 'postgres://u:12/hunter2@localhost/db'", "1: site.postgres_url: the PostgreSQL URL is not valid"},
		{"site.url = 'https://example.com'\nsite.postgres_url = 'postgres://localhost/db'", "2: site.postgres_url: with site.url"},
		{"steam.api_key = 'hunter2'", "1: steam.api_key: Steam sign-in needs steam.app_id"},
		{"steam.app_id = 480", "1: steam.app_id: Steam sign-in needs steam.api_key"},
		{"steam.app_id = 480\nsteam.api_key = 'hunter2 '", "2: steam.api_key: it holds a space"},
		{"steam.url = 'http://example.com'", `1: steam.url: "http://example.com" would carry`},
		{"game.resources = ['a',\n'a']", `2: game.resources: "a" is listed twice`},
		{"game.resources = ['../a']", "1: game.resources: expected a resource's name"},
		{"game.auth_resource = ''", "1: game.auth_resource: expected a resource's name"},
		{"[settings]\ntax = 1", "2: settings.tax: expected a table, got 1"},
		{"[settings.'a b']", `1: settings."a b": expected a resource's name`},
	} {
		if _, err := load(t, c[0]); err == nil || !strings.HasPrefix(err.Error(), "server.toml:"+c[1]) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q:\ngot  %v\nwant server.toml:%s", c[0], err, c[1])
		}
	}
}

func TestAMistakeInAVariableIsNamed(t *testing.T) {
	for entry, want := range map[string]string{
		"DLMP_GAME_MAX_PLAYERS=ten":   `DLMP_GAME_MAX_PLAYERS: expected a whole number, got "ten"`,
		"DLMP_GAME_MAX_PLAYERS=-1":    "DLMP_GAME_MAX_PLAYERS: expected 1 to 4096, got -1",
		"DLMP_GAME_VIEW_DISTANCE=NaN": "DLMP_GAME_VIEW_DISTANCE: expected 1 to 100000, got NaN",
		"DLMP_GAME_RESOURCES=a,a":     `DLMP_GAME_RESOURCES: "a" is listed twice`,
		`DLMP_GAME_RESOURCES=["a"]`:   "DLMP_GAME_RESOURCES: expected items parted by commas",
		"DLMP_SERVER_NAME=Caf\xe9":    "DLMP_SERVER_NAME: expected UTF-8",
		"DLMP_GAME_MAX_PLAYER=1":      "unknown variable DLMP_GAME_MAX_PLAYER (did you mean DLMP_GAME_MAX_PLAYERS?)",
		"DLMP_SERVER_LISTEN=:1":       "unknown variable DLMP_SERVER_LISTEN (did you mean DLMP_WEB_LISTEN?)",
		"DLMP_LOG_COLOUR=1":           "unknown variable DLMP_LOG_COLOUR (known: DLMP_LOG_FORMAT, DLMP_LOG_LEVEL)",
		"DLMP_SETTINGS_SHOP_TAX=1":    "unknown variable DLMP_SETTINGS_SHOP_TAX (a resource's settings go in server.toml)",
	} {
		if _, err := load(t, "game.max_players = 5", entry); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s:\ngot  %v\nwant %s", entry, err, want)
		}
	}
}

func TestLaterChecksNameWhatSetTheKey(t *testing.T) {
	const file = "[web]\nlisten = ':1'"
	for want, c := range map[string]config.Config{
		"server.toml: web.listen: port 1 is in use":   mustLoad(t, ""),
		"server.toml:2: web.listen: port 1 is in use": mustLoad(t, file),
		"DLMP_WEB_LISTEN: port 1 is in use":           mustLoad(t, file, "DLMP_WEB_LISTEN=:1"),
	} {
		if got := c.Errorf([]string{"web", "listen"}, "port %d is in use", 1); got.Error() != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestThePublicURLFollowsTheListenerUnlessItIsSet(t *testing.T) {
	for _, c := range []struct {
		file string
		port int
		want string
	}{
		{"", 8443, "https://localhost:8443"},
		{"web.listen = '127.0.0.1:0'\ntls.mode = 'off'", 4321, "http://localhost:4321"},
		{"web.listen = '[::]:443'", 443, "https://localhost"},
		{"web.listen = '192.0.2.1:1'", 1, "https://192.0.2.1:1"},
		{"web.listen = '[::1]:1'\ntls.mode = 'off'", 1, "http://[::1]:1"},
		{"web.public_url = 'https://Play.example.com/'\ntls.mode = 'off'", 1, "https://play.example.com"},
	} {
		if got := mustLoad(t, c.file).PublicURL(&net.TCPAddr{Port: c.port}); got.String() != c.want {
			t.Errorf("%q: got %s, want %s", c.file, got, c.want)
		}
	}
}

func TestTheDefaultsStayOnLoopbackAndNeedNoOtherService(t *testing.T) {
	c := mustLoad(t, "")
	if c.Web.Listen != "127.0.0.1:8443" || c.PublicURL(nil).String() != "https://localhost:8443" || c.TLS.Mode != "generated" {
		t.Errorf("the web port is %+v, with %+v", c.Web, c.TLS)
	}
	if others := c.Game.UDPListen + c.TLS.HTTPListen + c.Metrics.Listen + c.Site.URL + c.Site.PostgresURL + c.Storage.PostgresURL +
		c.Matchmaking.APIURL + c.Matchmaking.RedisURL + c.Steam.APIKey; others != "" {
		t.Errorf("the defaults name %s", others)
	}
}
