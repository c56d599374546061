// Package matchmaking is ranked play's record in PostgreSQL, and every legal change of it. PostgreSQL alone decides
// who owns a ticket, who is in a match and what may follow what; the roles beneath this package only ask.
// It never reads the clock. Of ours it imports link, token, database and migrations.
//
// Transactions lock in one order, so none deadlocks: an idempotency key, then a match, then its players by account, then its region's route gap.
// A player's ticket, rating and penalties change only under that player's lock.
package matchmaking

import (
	"slices"
	"time"
)

// Rules are what an operator has chosen. Every process should be given the same.
type Rules struct {
	Playlists []Playlist
	Regions   []Region
	// AcceptTimeout is how long a proposal waits for its answers.
	AcceptTimeout time.Duration
	// JoinTimeout is how long a registered server waits for its players.
	JoinTimeout time.Duration
}

// Playlist is a queue, with ratings of its own.
type Playlist struct {
	ID, Name string
	// Mode is the resource that runs its matches.
	Mode string
	// TeamSize is the size of each of the two teams.
	TeamSize     int
	RequireSteam bool
	// A ticket takes opponents within Window rating points. That grows by Widen each second, up to MaxWindow.
	Window, Widen, MaxWindow float64
	// MaxLatency keeps a ticket out of slower regions, unless it has no faster one.
	MaxLatency time.Duration
	// MaxDuration is the longest that a match may last.
	MaxDuration time.Duration
}

// MaxTeamSize keeps a manifest within a token's size.
const MaxTeamSize = 8

// Region is one cluster of match servers.
type Region struct {
	ID, Name string
	// ProbeURL is where clients measure their latency to it. It may be empty.
	ProbeURL string
	// RequireRelay gives players the relay route and no other.
	RequireRelay bool
}

// Playlist finds one by its id.
func (r Rules) Playlist(id string) (Playlist, bool) {
	return find(r.Playlists, func(p Playlist) bool { return p.ID == id })
}

// Region finds one by its id.
func (r Rules) Region(id string) (Region, bool) {
	return find(r.Regions, func(region Region) bool { return region.ID == id })
}

func find[T any](all []T, wanted func(T) bool) (found T, ok bool) {
	if i := slices.IndexFunc(all, wanted); i >= 0 {
		return all[i], true
	}
	return found, false
}

// Terms are the rules of one match. They are fixed when it is proposed, so a change of the configuration breaks none under way.
type Terms struct {
	Mode         string `json:"mode"`
	RequireRelay bool   `json:"require_relay,omitempty"`
	JoinSeconds  int    `json:"join_seconds"`
	MaxSeconds   int    `json:"max_seconds"`
}

// How long each step may take before maintenance steps in.
const (
	// AllocationTimeout is for one attempt to get a server.
	AllocationTimeout = 10 * time.Second
	// StartTimeout is for that server to register.
	StartTimeout = 20 * time.Second
	// MaxAttempts is how many servers a match tries for.
	MaxAttempts = 3
	// HeartbeatTimeout is how long a match server may be silent.
	HeartbeatTimeout = 30 * time.Second
	// ResultPatience is how long after a match's latest end its server is left to deliver the result.
	ResultPatience = 10 * time.Minute
	// SettleTimeout is how long a result may wait for its job.
	SettleTimeout = 10 * time.Second
)

// Refusal is a request that the record does not allow. Its message is fit for a player.
type Refusal struct { //nolint:errname // it is sent as it is
	Code    string `json:"code"`
	Message string `json:"message"`
}

func (r *Refusal) Error() string { return r.Message }

// Every refusal by a [Store].
var (
	ErrUnknownPlaylist = &Refusal{"unknown_playlist", "There is no such playlist."}
	ErrBadLatencies    = &Refusal{"bad_latencies", "Give a latency from 0 to 10,000 ms for at least one region, and only for regions that exist."}
	ErrBadRoutes       = &Refusal{"bad_routes", "List the routes that your client can follow, each once: direct, websocket or relay."}
	ErrNoRegion        = &Refusal{"no_usable_region", "The servers in your regions cannot be reached from this client. Choose another region, or try again later."}
	ErrAlreadyQueued   = &Refusal{"already_queued", "You are already in a queue or a match."}
	ErrPenalised       = &Refusal{"penalised", "You cannot queue until your penalty is over."}
	ErrUnknownTicket   = &Refusal{"unknown_ticket", "You have no such ticket."}
	ErrAlreadyMatched  = &Refusal{"already_matched", "A match has been found for you, so it is too late to cancel."}
	ErrUnknownMatch    = &Refusal{"unknown_match", "There is no such match, or you are not in it."}
	ErrTooLate         = &Refusal{"too_late", "The match is past that point."}
	ErrNotRunning      = &Refusal{"not_running", "The match has no server to join."}
	ErrKeyReused       = &Refusal{"idempotency_key_reused", "This idempotency key was used for another request."}

	ErrNotBound    = &Refusal{"not_bound", "The match has no server yet."}
	ErrWrongServer = &Refusal{"wrong_server", "The match is not this server's."}
	ErrServerUsed  = &Refusal{"server_used", "This server's key has been bound before."}
	ErrBadRoute    = &Refusal{"bad_route", "The route is empty or malformed."}
	ErrNoRelay     = &Refusal{"no_relay", "The region requires a relay route, and the server has none."}
	ErrUnreachable = &Refusal{"unreachable", "A player's client can follow none of this server's routes. Browsers need match.websocket_url."}
	ErrBadResult   = &Refusal{"bad_result", "The result does not fit the roster."}
	ErrConflict    = &Refusal{"conflicting_result", "The match already has another result."}
)
