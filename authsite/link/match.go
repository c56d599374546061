package link

import (
	"crypto/ed25519"
	"encoding/base64"
	"time"

	"dlmp/authsite/token"
)

// What an allocator and a match server tell each other through Agones.
const (
	// MatchLabel is put on a GameServer by its allocation, and holds the match's id.
	MatchLabel = "dlmp/match"
	// KeyAnnotation is what a match server gives the sidecar, before it is ready. Its value is the server's [token.ServerID].
	KeyAnnotation = "dlmp-key"
	// PublishedKeyAnnotation is the name under which Agones keeps that.
	PublishedKeyAnnotation = "agones.dev/sdk-" + KeyAnnotation
)

// MatchCall is one of a match server's requests to the matchmaking API. Each is a POST of JSON, and may be repeated.
// A refusal is a JSON object with a code and a message. 409 "not_bound" and any 5xx are worth another try; other refusals are final.
type MatchCall string

// The calls, in their order.
const (
	CallManifest     MatchCall = "manifest"     // {}, answered with a [Briefing]
	CallRegistration MatchCall = "registration" // a [Route], answered with a [Pulse]
	CallHeartbeat    MatchCall = "heartbeat"    // {}, answered with a [Pulse]
	CallResult       MatchCall = "result"       // a [MatchResult], answered with {} once it is stored
)

// MatchHeartbeat is how often a registered match server calls, until its result is acknowledged.
const MatchHeartbeat = 5 * time.Second

// Path is where the call goes, beneath the API's origin.
func (c MatchCall) Path(match string) string { return "/api/v1/matches/" + match + "/" + string(c) }

// The headers with which a match server proves its key.
const (
	ServerHeader    = "Dlmp-Server"    // its [token.ServerID]
	SignatureHeader = "Dlmp-Signature" // from [SignMatchCall]
)

func matchStatement(path string, body []byte) []byte {
	return append([]byte("dlmp match v1\n"+path+"\n"), body...)
}

// SignMatchCall returns the value of [SignatureHeader].
func SignMatchCall(key ed25519.PrivateKey, path string, body []byte) string {
	return base64.RawURLEncoding.EncodeToString(ed25519.Sign(key, matchStatement(path, body)))
}

// VerifyMatchCall reports whether the server with this id made the call.
func VerifyMatchCall(server, signature, path string, body []byte) bool {
	key, badKey := base64.RawURLEncoding.Strict().DecodeString(server)
	proof, badProof := base64.RawURLEncoding.DecodeString(signature)
	return badKey == nil && badProof == nil && len(key) == ed25519.PublicKeySize && ed25519.Verify(key, matchStatement(path, body), proof)
}

// Pulse keeps a match server's trust and clock in step with the site's.
type Pulse struct {
	Issuer string       `json:"issuer"`
	Keys   token.KeySet `json:"keys"`
	Time   time.Time    `json:"time"`
	// Ejections are the slots whose accounts have been banned or deleted since the match was made.
	Ejections []Ejection `json:"ejections,omitempty"`
}

// Ejection ends a slot's part in a match.
type Ejection struct {
	Slot   int    `json:"slot"`
	Reason string `json:"reason"`
}

// Briefing is a match server's manifest, with what it takes to verify it.
type Briefing struct {
	Pulse
	// Manifest is a [token.Manifest], signed for that server alone.
	Manifest string `json:"manifest"`
}

// Route is how players reach a match server. It has at least one way.
type Route struct {
	Direct *DirectRoute `json:"direct,omitempty"`
	// WebSocket is a wss:// origin for browsers, whose https:// twin serves /play. On loopback it may be ws://.
	WebSocket string `json:"websocket,omitempty"`
	// Relay is a Steam Datagram Relay route, which only Valve's SDK can read.
	Relay string `json:"relay,omitempty"`
}

// DirectRoute is for native clients.
type DirectRoute struct {
	// UDP is the carrier's "host:port".
	UDP string `json:"udp"`
	// Origin serves the map and views, and names the address of the handshake.
	Origin string `json:"origin"`
}

// MatchResult is how a match ended.
type MatchResult struct {
	// Unsound says why the match must not count, and is empty for one that does. Nobody is rated or penalised for an unsound match.
	Unsound string `json:"unsound,omitempty"`
	// Winner is team 1 or 2, or 0 for a draw.
	Winner int `json:"winner"`
	// Slots has each slot of the roster, in order. An unsound result may have none.
	Slots []SlotResult `json:"slots,omitempty"`
}

// SlotResult is how one player did.
type SlotResult struct {
	Slot  int `json:"slot"`
	Score int `json:"score"`
	// Abandoned is true of a player who never came, or left and did not return.
	Abandoned bool `json:"abandoned,omitempty"`
}
