package link

import (
	"cmp"
	"errors"
	"slices"
)

// RosterChanges turn the last [Roster] of a connection into the next. A whole one takes over 300 bytes a player,
// and from one second to the next little but the pings differs.
type RosterChanges struct {
	Left []uint32 `json:"left,omitempty"`
	// Players have joined, or differ in more than their ping.
	Players []Player `json:"players,omitempty"`
	// Pings, unless empty, has one for each player of the new roster, in the order of ids.
	Pings []int `json:"pings,omitempty"`
}

func byID(a, b Player) int { return cmp.Compare(a.ID, b.ID) }

// sameButPing reports whether two lines of one player agree.
func (p *Player) sameButPing(q *Player) bool {
	return p.Account == q.Account && p.Name == q.Name && p.Address == q.Address && p.Bot == q.Bot && p.Spawned == q.Spawned &&
		p.Carrier == q.Carrier && p.JoinedAt.Equal(q.JoinedAt) && p.Device == q.Device && p.Grant == q.Grant &&
		p.Standing == q.Standing && slices.Equal(p.Receipts, q.Receipts)
}

// After returns the message that brings a site to this roster from the one that it has, which is nil on a new connection.
// That is the whole roster unless both are in the order of ids.
func (r *Roster) After(last *Roster) Message {
	if last == nil || last.MaxPlayers != r.MaxPlayers || !slices.IsSortedFunc(last.Players, byID) || !slices.IsSortedFunc(r.Players, byID) {
		return Message{Roster: r}
	}
	changes, old, pinged := &RosterChanges{}, last.Players, false
	for i := range r.Players {
		p := &r.Players[i]
		for ; len(old) > 0 && old[0].ID < p.ID; old = old[1:] {
			changes.Left = append(changes.Left, old[0].ID)
		}
		stays := len(old) > 0 && old[0].ID == p.ID
		if !stays || !p.sameButPing(&old[0]) {
			changes.Players = append(changes.Players, *p)
		}
		if stays {
			pinged, old = pinged || p.PingMS != old[0].PingMS, old[1:]
		}
	}
	for _, p := range old {
		changes.Left = append(changes.Left, p.ID)
	}
	for i := 0; pinged && i < len(r.Players); i++ {
		changes.Pings = append(changes.Pings, r.Players[i].PingMS)
	}
	return Message{RosterChanges: changes}
}

// MaxRoster is the most players that changes may add up to.
const MaxRoster = 1 << 16

var errBadChanges = errors.New("the changes do not fit the last roster")

// With returns the roster after some changes, and leaves r as it is. After an error the connection must be closed.
func (r Roster) With(c RosterChanges) (Roster, error) {
	if len(c.Left)+len(c.Players)+len(c.Pings) == 0 {
		return r, nil
	}
	if !slices.IsSorted(c.Left) || !slices.IsSortedFunc(c.Players, byID) {
		return r, errBadChanges
	}
	players, changed := make([]Player, 0, len(r.Players)+len(c.Players)), c.Players
	for _, p := range r.Players {
		_, gone := slices.BinarySearch(c.Left, p.ID)
		for ; len(changed) > 0 && changed[0].ID <= p.ID; changed = changed[1:] {
			players, gone = append(players, changed[0]), gone || changed[0].ID == p.ID
		}
		if !gone {
			players = append(players, p)
		}
	}
	players = append(players, changed...)
	if len(players) > MaxRoster || (len(c.Pings) > 0 && len(c.Pings) != len(players)) {
		return r, errBadChanges
	}
	for i, ping := range c.Pings {
		players[i].PingMS = ping
	}
	return Roster{MaxPlayers: r.MaxPlayers, Players: players}, nil
}
