package facade

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"dlmp/authsite/link"
	"dlmp/authsite/token"
	"dlmp/gameserver/protocol"
	"dlmp/gameserver/world"
)

// MaxLinger is how long players may be kept on a server whose match has its result.
const MaxLinger = 20 * time.Second

var (
	errNoMatch   = errors.New("this server hosts no ranked match")
	errMatchOver = errors.New("the match is over")
)

// MatchTerms make a core the host of one ranked match.
type MatchTerms struct {
	// Manifest has passed [token.Manifest.Check].
	Manifest token.Manifest
	// AbsenceLimit is how long, in all, a player who has come may be away while others are there.
	AbsenceLimit time.Duration
}

// Match is the state of a ranked match.
type Match struct {
	MatchTerms
	Slots []MatchSlot // in the roster's order
	// Elapsed is the time since [Core.OpenMatch], which the manifest's limits count.
	Elapsed time.Duration
	// Result is nil until the match is decided, and then never changes.
	Result *link.MatchResult
}

// MatchSlot is one player's part in a match. It outlasts their connections.
type MatchSlot struct {
	token.Slot
	Player    world.PlayerID // 0 while away
	Came      bool
	Away      time.Duration // what counts against the limit
	Abandoned bool          // for good
}

type (
	// SlotAbandoned is a player who never came, stayed away too long or was ejected.
	SlotAbandoned struct{ Slot int }

	// MatchDecided comes once, when the match has its result.
	MatchDecided struct{ Result link.MatchResult }
)

type match struct {
	Match
	open, closed bool
	countedTo    time.Duration
	empty        time.Duration // since anybody was last there
	closesAt     time.Duration // once decided
}

func newMatch(terms *MatchTerms) *match {
	if terms == nil {
		return nil
	}
	m := &match{Match: Match{MatchTerms: *terms}}
	for _, slot := range terms.Manifest.Roster {
		slot.Name = protocol.Line(slot.Name, protocol.MaxName)
		m.Slots = append(m.Slots, MatchSlot{Slot: slot})
	}
	return m
}

func (m *match) slotOf(account string) *MatchSlot {
	return &m.Slots[slices.IndexFunc(m.Slots, func(s MatchSlot) bool { return s.Account == account })] // the gate admits no other
}

// Match returns the match that the server hosts, if it hosts one. The caller must change nothing in it.
func (c *Core) Match() (_ Match, hosted bool) {
	if c.match == nil {
		return Match{}, false
	}
	return c.match.Match, true
}

// SlotOf returns an admitted player's part in the match, also while the player is leaving.
func (c *Core) SlotOf(id world.PlayerID) (_ MatchSlot, hosted bool, _ error) {
	s, err := c.player(id)
	if err != nil || c.match == nil {
		return MatchSlot{}, false, err
	}
	return *c.match.slotOf(s.login.Account), true, nil
}

// OpenMatch starts the match's clock. Players are admitted before that too, since they may hear of the server first.
func (c *Core) OpenMatch() { c.match.open, c.match.countedTo = true, c.now }

// MatchClosed reports whether the match is decided and its players have been sent away.
func (c *Core) MatchClosed() bool { return c.match != nil && c.match.closed }

// FinishMatch decides the match. The winner is a team, or 0 for a draw, and scores has one for each slot or none.
// Players stay for linger.
func (c *Core) FinishMatch(winner int, scores []int, linger time.Duration) error {
	if err := c.matchUndecided(); err != nil {
		return err
	}
	if len(scores) != 0 && len(scores) != len(c.match.Slots) {
		return fmt.Errorf("the match has %d slots, and there are %d scores", len(c.match.Slots), len(scores))
	}
	result := link.MatchResult{Winner: winner}
	for i, slot := range c.match.Slots {
		result.Slots = append(result.Slots, link.SlotResult{Slot: i + 1, Abandoned: slot.Abandoned})
		if len(scores) > 0 {
			result.Slots[i].Score = scores[i]
		}
	}
	c.options.Log.Info("the match is decided", "winner", winner)
	c.decide(result, min(linger, MaxLinger))
	return nil
}

// VoidMatch decides the match as unsound, so that it counts for nobody. The reason is for players and staff.
func (c *Core) VoidMatch(reason string) error {
	if err := c.matchUndecided(); err != nil {
		return err
	}
	if reason = protocol.Line(reason, protocol.MaxLabel); reason == "" {
		return errors.New("an unsound match needs a reason")
	}
	c.options.Log.Warn("the match is unsound", "reason", reason)
	c.decide(link.MatchResult{Unsound: reason}, 0)
	return nil
}

func (c *Core) matchUndecided() error {
	switch {
	case c.match == nil:
		return errNoMatch
	case c.match.Result != nil:
		return errMatchOver
	}
	return nil
}

func (c *Core) decide(result link.MatchResult, linger time.Duration) {
	c.match.Result, c.match.closesAt = &result, c.now+linger
	c.Post(MatchDecided{result})
}

// CloseMatch sends the players of a decided match away at once, each with its outcome.
func (c *Core) CloseMatch() {
	m := c.match
	m.closed = true
	for _, slot := range m.Slots {
		c.Remove(slot.Player, m.farewell(slot.Team))
	}
	c.RemoveAll(m.farewell(0))
}

// farewell is for a member of a team, or with 0 for anybody.
func (m *match) farewell(team int) protocol.Disconnect {
	reason := "The match is over."
	switch {
	case m.Result.Unsound != "":
		reason = "The match was called off, and counts for nobody: " + m.Result.Unsound
	case team == 0:
	case m.Result.Winner == 0:
		reason += " It is a draw."
	case m.Result.Winner == team:
		reason += " You won."
	default:
		reason += " You lost."
	}
	return protocol.Disconnect{Cause: protocol.CauseFinished, Reason: reason}
}
