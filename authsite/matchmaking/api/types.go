package api

import (
	"time"

	"dlmp/authsite/link"
	"dlmp/authsite/matchmaking"
	"dlmp/authsite/matchmaking/ladder"
)

// The types in this file are the schemas of openapi.yaml, which describes their fields.

// Playlists answers GET /playlists.
type Playlists struct {
	Playlists []Playlist `json:"playlists"`
}

// Playlist is a queue.
type Playlist struct {
	ID           string `json:"id"`
	Name         string `json:"name"`
	Mode         string `json:"mode"`
	TeamSize     int    `json:"team_size"`
	RequireSteam bool   `json:"require_steam"`
	MaxLatencyMS int64  `json:"max_latency_ms"`
}

// Regions answers GET /regions.
type Regions struct {
	Regions []Region `json:"regions"`
}

// Region is where matches can be played.
type Region struct {
	ID           string `json:"id"`
	Name         string `json:"name"`
	ProbeURL     string `json:"probe_url,omitempty"`
	RequireRelay bool   `json:"require_relay"`
}

// SessionRequest is the body of POST /sessions.
type SessionRequest struct {
	LoginToken string `json:"login_token"`
}

// Session answers it.
type Session struct {
	Token     string    `json:"token"`
	ExpiresAt time.Time `json:"expires_at"`
	Account   string    `json:"account"`
	Name      string    `json:"name"`
	Steam     bool      `json:"steam"`
}

// TicketRequest is the body of POST /tickets.
type TicketRequest struct {
	Playlist  string                  `json:"playlist"`
	Latencies map[string]int          `json:"latencies"`
	Routes    []matchmaking.RouteKind `json:"routes"`
}

// JoinRequest is the body of POST /matches/{match}/join.
type JoinRequest struct {
	ProtocolRevision int `json:"protocol_revision"`
}

// Phase is what a client should show.
type Phase string

// The phases.
const (
	Idle       Phase = "idle"       // the player may queue, unless there is a penalty
	Queued     Phase = "queued"     // or cancel
	Proposed   Phase = "proposed"   // accept or decline
	Allocating Phase = "allocating" // all have accepted, and wait for a server
	Assigned   Phase = "assigned"   // join
	Settling   Phase = "settling"   // the result is in, and not yet applied
)

// State is where a player stands.
type State struct {
	Revision int64         `json:"revision"`
	Phase    Phase         `json:"phase"`
	Time     time.Time     `json:"time"`
	Ticket   *Ticket       `json:"ticket,omitempty"`
	Match    *ladder.Match `json:"match,omitempty"`
	Penalty  *Penalty      `json:"penalty,omitempty"`
}

// Ticket is a player's latest.
type Ticket struct {
	ID       string                   `json:"id"`
	Playlist string                   `json:"playlist"`
	QueuedAt time.Time                `json:"queued_at"`
	Ended    matchmaking.TicketReason `json:"ended,omitempty"`
	Avoids   []Avoidance              `json:"avoids,omitempty"`
	Excused  bool                     `json:"excused,omitempty"`
}

// Avoidance is a region that a ticket keeps out of, because it has failed.
type Avoidance struct {
	Region string            `json:"region"`
	Fault  matchmaking.Fault `json:"fault"`
	Until  time.Time         `json:"until"`
}

// Penalty keeps a player out of the queues.
type Penalty struct {
	Offence matchmaking.Offence `json:"offence"`
	EndsAt  time.Time           `json:"ends_at"`
}

// Assignment is all that a client needs to join its match.
type Assignment struct {
	Match      string     `json:"match"`
	Slot       int        `json:"slot"`
	Generation int        `json:"generation"`
	ServerKey  string     `json:"server_key"`
	Route      link.Route `json:"route"`
	Token      string     `json:"token"`
	ExpiresAt  time.Time  `json:"expires_at"`
}

// Ratings answers GET /ratings.
type Ratings struct {
	Ratings []ladder.Standing `json:"ratings"`
}

// MessageType tells a socket's messages apart.
type MessageType string

// A client sends the first two, and the server the others.
const (
	HelloMessage   MessageType = "hello"
	ResyncMessage  MessageType = "resync"
	StateMessage   MessageType = "state"
	CurrentMessage MessageType = "current"
	ErrorMessage   MessageType = "error"
)

// ClientMessage goes up a socket.
type ClientMessage struct {
	Type     MessageType `json:"type"`
	Session  string      `json:"session,omitempty"`
	Revision *int64      `json:"revision,omitempty"`
}

// ServerMessage comes down.
type ServerMessage struct {
	Type     MessageType          `json:"type"`
	State    *State               `json:"state,omitempty"`
	Revision *int64               `json:"revision,omitempty"`
	Error    *matchmaking.Refusal `json:"error,omitempty"`
}
