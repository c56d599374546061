package protocol

// ServerInfoPath is where a server describes itself.
const ServerInfoPath = "/server.json"

// ServerInfo is the document at [ServerInfoPath].
type ServerInfo struct {
	Name       string     `json:"name"`
	MOTD       string     `json:"motd"`
	Key        string     `json:"key"` // Ed25519, in base64url
	Protocol   Revisions  `json:"protocol"`
	WebSocket  string     `json:"websocket"`       // a path
	UDP        string     `json:"udp,omitempty"`   // a host and port; absent when the server offers no UDP
	Voice      *VoiceInfo `json:"voice,omitempty"` // absent when the server has no voice
	Match      string     `json:"match,omitempty"` // the id of the one match that it hosts; absent on a community server
	Queue      string     `json:"queue,omitempty"` // on a match server, the site's page that leads to it
	Players    int        `json:"players"`
	MaxPlayers int        `json:"max_players"`
	Ready      bool       `json:"ready"` // false while the server starts or stops, and while its site is out of reach
}

// Revisions is the range that a server accepts.
type Revisions struct {
	Oldest uint16 `json:"oldest"`
	Newest uint16 `json:"newest"`
}

// VoiceInfo is the part of [ServerInfo] that a server with voice has.
type VoiceInfo struct {
	WebSocket string  `json:"websocket"` // a path
	Range     float64 `json:"range"`     // in metres, unless a resource sets a player's own
}
