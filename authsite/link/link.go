// Package link defines the messages between a site and its game servers, and the connection that
// carries them. Of ours it imports only token.
//
// The game server dials a WebSocket at [Path]. Each text frame is one [Message]:
//
//	site → game   challenge
//	game → site   hello: key, proof, name, origins
//	site → game   refusal "not_enrolled", if the site does not know the key
//	game → site   enrol: the one-time token, only in answer to that
//	site → game   welcome, or a refusal that ends the connection
//
// After that the game server sends ping, roster, roster_changes and result, and the site sends pong, command, query, rulings, and
// welcome again whenever its keys change. Both ends ignore members that they do not know, so adding
// one needs no new [Version].
package link

import (
	"encoding/json"
	"strconv"
	"time"

	"dlmp/authsite/token"
)

// Path is where a site accepts links.
const Path = "/link"

// Version changes when a message changes its meaning.
const Version = 1

// Message holds exactly one member.
type Message struct {
	Challenge     *Challenge     `json:"challenge,omitempty"`
	Hello         *Hello         `json:"hello,omitempty"`
	Enrol         *Enrol         `json:"enrol,omitempty"`
	Welcome       *Welcome       `json:"welcome,omitempty"`
	Refusal       *Refusal       `json:"refusal,omitempty"`
	Ping          *Ping          `json:"ping,omitempty"`
	Pong          *Pong          `json:"pong,omitempty"`
	Roster        *Roster        `json:"roster,omitempty"`
	RosterChanges *RosterChanges `json:"roster_changes,omitempty"`
	Command       *Command       `json:"command,omitempty"`
	Query         *Command       `json:"query,omitempty"`
	Result        *Result        `json:"result,omitempty"`
	Rulings       []Ruling       `json:"rulings,omitempty"`
}

// Challenge opens every connection.
type Challenge struct {
	Version int    `json:"version"`
	Nonce   string `json:"nonce"`
}

// Enrol carries the one-time token that makes a site accept a new key.
type Enrol struct {
	Token string `json:"token"`
}

// Welcome tells a game server what it needs to verify the site's tokens.
type Welcome struct {
	Issuer   string       `json:"issuer"`
	LoginURL string       `json:"login_url"`
	Keys     token.KeySet `json:"keys"`
	Time     time.Time    `json:"time"`
	// RankedURL is the page that shows the ranked queue inside a game. It is empty if the site has no ranked play.
	RankedURL string `json:"ranked_url,omitempty"`
}

// Refusal says why a site does not accept a game server. It is an error.
type Refusal struct { //nolint:errname // It is named as a message, like the others.
	Code    string `json:"code"`
	Message string `json:"message"`
}

// The codes of a [Refusal].
const (
	RefusedVersion     = "version"
	RefusedInvalid     = "invalid"
	RefusedProof       = "bad_proof"
	RefusedNotEnrolled = "not_enrolled"
	RefusedEnrolment   = "bad_enrolment"
)

func (r *Refusal) Error() string { return r.Message }

// Ping is the game server's heartbeat.
type Ping struct{}

// Pong answers a [Ping] with the site's time.
type Pong struct {
	Time time.Time `json:"time"`
}

// Roster lists the players that a game server has admitted. Each replaces the one before, and [RosterChanges] amend it.
type Roster struct {
	MaxPlayers int      `json:"max_players"`
	Players    []Player `json:"players"`
}

// Reconnecting is the carrier of a player whose session waits for its client to come back.
const Reconnecting = "reconnecting"

// Player is one line of a [Roster].
type Player struct {
	// ID is never reused while the game server runs, and so never within one connection.
	ID      uint32 `json:"id"`
	Account string `json:"account"`
	Name    string `json:"name"`
	Address string `json:"address"`
	Bot     bool   `json:"bot"`
	Spawned bool   `json:"spawned"`
	PingMS  int    `json:"ping_ms"`
	// Carrier is "ws", "udp" or [Reconnecting].
	Carrier string `json:"carrier,omitempty"`
	// JoinedAt is by the site's clock, so that joins of different servers can be compared.
	JoinedAt time.Time `json:"joined_at"`
	// Device is the device's key in base64url, and Grant that of the login token.
	Device string `json:"device,omitempty"`
	Grant  string `json:"grant,omitempty"`
	// Standing is the [Standing.Digest] of what the game server holds true of the player.
	Standing string `json:"standing,omitempty"`
	// Receipts has one for each warning in that standing.
	Receipts []Receipt `json:"receipts,omitempty"`
}

// VisitKey names one stay of one player on one server. The id alone would not: ids start again when a game server restarts.
func (p Player) VisitKey() string {
	return strconv.FormatUint(uint64(p.ID), 10) + "-" + strconv.FormatInt(p.JoinedAt.UnixMilli(), 10) + "-" + p.Account
}

// Command asks a game server to act. All that it says is inside the token, a signed [token.Command].
//
// Commands run one at a time, in order, and are logged. One sent as a query is what a page asks in order to
// draw itself: it runs beside the others, may wait for news, and is not logged.
type Command struct {
	ID    uint64 `json:"id"`
	Token string `json:"token"`
	// Attachment is what is too large for the token. It is not signed, so a command that relies on one names its digest.
	Attachment []byte `json:"attachment,omitempty"`
}

// Result answers the [Command] with the same id. Error is empty if the command succeeded.
type Result struct {
	ID     uint64 `json:"id"`
	Output string `json:"output,omitempty"`
	// Data is the answer for a program.
	Data  json.RawMessage `json:"data,omitempty"`
	Error string          `json:"error,omitempty"`
}
