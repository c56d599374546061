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
