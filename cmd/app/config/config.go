// Package config reads server.toml and the DLMP_ variables that override it.
//
// [Config] is the one description of the settings: its tags give the file's keys,
// the variables, the allowed values, the default file and docs/configuration.md.
// Of Downlink the package imports only leaves and link.
package config

//go:generate go test -run TestTheReferenceIsCurrent . -update

import (
	"net/netip"
	"time"

	"dlmp/gameserver/stricttoml"
)

// FileName is the name of the configuration file in a server's directory.
const FileName = "server.toml"

// The values of [TLS.Mode].
const (
	TLSGenerated = "generated"
	TLSFiles     = "files"
	TLSACME      = "acme"
	TLSOff       = "off"
)

const letsEncrypt = "https://acme-v02.api.letsencrypt.org/directory"

// Config is a server's configuration. A key's `range` tag bounds a number, a
// duration, the characters of a text or the items of a list, and its `oneof` tag
// lists the words that it takes.
type Config struct {
	Server  Server  `toml:"server"`
	Web     Web     `toml:"web"`
	TLS     TLS     `toml:"tls"`
	Game    Game    `toml:"game"`
	Voice   Voice   `toml:"voice"`
	Site    Site    `toml:"site"`
	Storage Storage `toml:"storage"`
	Steam   Steam   `toml:"steam"`

	Matchmaking Matchmaking `toml:"matchmaking"`
	Match       Match       `toml:"match"`

	Limits  Limits  `toml:"limits"`
	Metrics Metrics `toml:"metrics"`
	Log     Log     `toml:"log"`
	// Settings holds each resource's own table, by the resource's name.
	Settings map[string]map[string]any `toml:"settings"`

	file      *stricttoml.Source // nil without a file
	variables map[string]bool    // those that overrode a key
	written   map[string]string  // see AsWritten
	lan       []netip.Addr       // see OnLAN
}

// Server is how the server presents itself.
type Server struct {
	Name string `toml:"name" range:"1 to 64" doc:"The name that players and admins see."`
	MOTD string `toml:"motd" range:"0 to 256" doc:"The message of the day, shown to players."`
}

// Web is the one port that serves the game and the site.
type Web struct {
	Listen         string   `toml:"listen" doc:"The host and port to listen on. The default is reachable only from this machine; \":8443\" is reachable from others. Port 0 picks a free port."`
	PublicURL      string   `toml:"public_url" doc:"The origin that players open, such as \"https://play.example.com\". Empty means localhost, or the host in listen when that is another specific one, at the port listened on. Only a loopback host may use http."`
	TrustedProxies []Prefix `toml:"trusted_proxies" range:"0 to 256" doc:"Addresses or CIDR ranges of the reverse proxies whose X-Forwarded-For header is believed."`
}

// TLS says where the certificate comes from. [Load] joins relative paths to the
// server's directory.
type TLS struct {
	Mode     string `toml:"mode" oneof:"generated files acme off" doc:"\"generated\" keeps a certificate of the server's own in data/, about which browsers warn. \"files\" uses cert_file and key_file, and picks up renewed ones. \"acme\" gets and renews one from an authority, for the hosts of web.public_url and game.addresses. \"off\" serves plain HTTP, and only to loopback and web.trusted_proxies."`
	CertFile string `toml:"cert_file" doc:"The PEM certificate chain, relative to the server's directory."`
	KeyFile  string `toml:"key_file" doc:"The PEM private key, relative to the server's directory."`

	ACMEAcceptTerms bool   `toml:"acme_accept_terms" doc:"Whether you accept the authority's terms of service. \"acme\" does not start without it."`
	ACMEEmail       string `toml:"acme_email" doc:"An address at which the authority can reach you. It may be empty."`
	ACMEDirectory   string `toml:"acme_directory" doc:"The authority's ACME directory. The default is Let's Encrypt."`
	ACMECAFile      string `toml:"acme_ca_file" doc:"PEM certificates to trust for acme_directory in place of the system's, for a private authority."`
	HTTPListen      string `toml:"http_listen" doc:"A host and port for plain HTTP, such as \":80\". It answers the authority's HTTP-01 challenges, and redirects all else to web.public_url. Empty means none."`
}

// Game sets up the simulation.
type Game struct {
	MaxPlayers     int      `toml:"max_players" range:"1 to 4096" doc:"How many players may be in the game at once."`
	TickRate       int      `toml:"tick_rate" range:"1 to 120" doc:"Simulation steps per second."`
	Resources      []string `toml:"resources" range:"0 to 1024" doc:"The resources to start, each after those that it depends on. \"*\" stands for every folder in resources/."`
	AuthResource   string   `toml:"auth_resource" doc:"The resource that admits players. While it is not running, nobody gets in."`
	Addresses      []string `toml:"addresses" range:"0 to 24" doc:"Further origins that the server answers to, besides web.public_url."`
	ViewDistance   float64  `toml:"view_distance" range:"1 to 100000" doc:"How far players see each other, in metres."`
	PoseBandwidth  int      `toml:"pose_bandwidth" range:"8 to 100000" doc:"The most kB a second of poses that a player is sent. Past it, far players and vehicles update less often."`
	PreAuthTimeout Duration `toml:"preauth_timeout" range:"1s to 1h" doc:"How long a connection may take to log in."`
	MaxPreAuth     int      `toml:"max_preauth" range:"1 to 65536" doc:"How many connections may be logging in at once."`
	UDPListen      string   `toml:"udp_listen" doc:"The host and port at which native clients play over UDP. Empty means those of web.listen, and \"off\" means nowhere."`
	UDPAddress     string   `toml:"udp_address" doc:"The host and port that clients are told to send UDP to, when NAT or a proxy changes them. Empty means the host of web.public_url, at the port listened on."`
	ResumeGrace    Duration `toml:"resume_grace" range:"0s to 25s" doc:"How long a player whose connection has dropped keeps its place and may resume, in whole seconds. \"0s\" ends the session at once."`
}

// Voice sets up voice chat.
type Voice struct {
	Enabled bool    `toml:"enabled" doc:"Whether the server relays voice. Players also need a resource that gives them a key to talk with, such as the bundled voice."`
	Range   float64 `toml:"range" range:"1 to 100000" doc:"How far a voice carries, in metres, unless a resource says otherwise. It never carries beyond game.view_distance."`
}

// Site is where the site keeps its data, or how `dlmp game` reaches it. [Load] joins a relative path to the server's directory.
type Site struct {
	PostgresURL    string `toml:"postgres_url" doc:"A PostgreSQL URL for accounts, bans and the rest of the site's data, which several dlmp site and dlmp match processes can share. Empty means the SQLite file data/site.db."`
	URL            string `toml:"url" doc:"For dlmp game and dlmp match: the public URL of the site."`
	EnrolmentToken string `toml:"enrolment_token" doc:"For dlmp game: the one-time token from dlmp admin enrol. It is not needed once the site knows this server."`
	CAFile         string `toml:"ca_file" doc:"For dlmp game: a PEM certificate to trust for the site, such as a copy of the site's data/tls.crt."`
}

// Storage is where resources keep their data.
type Storage struct {
	PostgresURL string   `toml:"postgres_url" doc:"A PostgreSQL URL whose role may create roles and schemas. Empty means a SQLite file for each resource, in data/storage/."`
	Timeout     Duration `toml:"timeout" range:"100ms to 5m" doc:"How long one statement, or one whole transaction, may take."`
}

// Steam sets up sign-in with a Steam session ticket.
type Steam struct {
	APIKey   string `toml:"api_key" doc:"Your publisher Web API key. Empty turns Steam sign-in off."`
	AppID    int    `toml:"app_id" range:"0 to 2147483647" doc:"Your game's Steam app id."`
	Identity string `toml:"identity" range:"1 to 30" doc:"The identity that your client passes to GetAuthTicketForWebApi."`
	URL      string `toml:"url" doc:"The origin of Steam's Web API."`
}

// Metrics is the listener for Prometheus.
type Metrics struct {
	Listen   string `toml:"listen" doc:"The host and port at which /metrics is served, in plain HTTP and with no login, such as \"127.0.0.1:9443\". Empty means nowhere."`
	Profiles bool   `toml:"profiles" doc:"Whether Go's profiles are served there too, at /debug/pprof/. Whoever can fetch them can slow the server."`
}

// Limits bounds what one address or one resource can use, and says when a disk is too full.
type Limits struct {
	ConnectionsPerAddress int      `toml:"connections_per_address" range:"1 to 65536" doc:"Game connections that one IP address may hold."`
	RegistrationsPerHour  int      `toml:"registrations_per_hour" range:"1 to 1000000" doc:"Accounts that one IP address may create in an hour."`
	FailedLoginsPerMinute int      `toml:"failed_logins_per_minute" range:"1 to 1000000" doc:"Wrong passwords that one IP address may try in a minute."`
	Exempt                []Prefix `toml:"exempt" range:"0 to 256" doc:"Addresses or CIDR ranges to which no per-address limit applies, such as a LAN party's."`
	LuaInstructions       int      `toml:"lua_instructions" range:"0 to 1000000000" doc:"Lua instructions that one call into a resource may run. 0 means the built-in default."`
	LuaMemoryMB           int      `toml:"lua_memory_mb" range:"1 to 16384" doc:"Memory for each resource's Lua state, in MiB."`
	LowDiskMB             int      `toml:"low_disk_mb" range:"0 to 1000000000" doc:"The free space on the disk of data/, in MB, below which the log and the dashboard warn. 0 means never."`
}

// Log sets up the server's log.
type Log struct {
	Level  string `toml:"level" oneof:"debug info warn error" doc:"The least severe messages to log."`
	Format string `toml:"format" oneof:"text json" doc:"\"text\" is for people, \"json\" for log collectors."`
}

// Default returns the configuration of a directory without a server.toml.
func Default() Config {
	return Config{
		Server: Server{Name: "Downlink"},
		Web:    Web{Listen: defaultHost + ":8443"},
		TLS:    TLS{Mode: TLSGenerated, ACMEDirectory: letsEncrypt},
		Game: Game{
			MaxPlayers:     128,
			TickRate:       20,
			Resources:      []string{"login", "chat", "voice", "scoreboard", "ranked", "arsenal", "hud", "freeroam", "deathmatch", "missions", "editor", "anticheat", "*"},
			AuthResource:   "login",
			ViewDistance:   250,
			PoseBandwidth:  64,
			PreAuthTimeout: Duration(5 * time.Minute),
			MaxPreAuth:     1024,
			ResumeGrace:    Duration(20 * time.Second),
		},
		Voice:   Voice{Enabled: true, Range: 30},
		Steam:   Steam{Identity: "dlmp", URL: "https://partner.steam-api.com"},
		Storage: Storage{Timeout: Duration(5 * time.Second)},
		Limits:  Limits{ConnectionsPerAddress: 16, RegistrationsPerHour: 10, FailedLoginsPerMinute: 10, LuaMemoryMB: 64, LowDiskMB: 500},
		Log:     Log{Level: "info", Format: "text"},

		Matchmaking: defaultMatchmaking(),
		Match:       defaultMatch(),
	}
}
