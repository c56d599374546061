package ladder

import (
	"time"

	"dlmp/authsite/matchmaking"
)

// Outcome is how a finished match went for one player.
type Outcome string

// The outcomes. Whoever abandoned has lost.
const (
	Win  Outcome = "win"
	Loss Outcome = "loss"
	Draw Outcome = "draw"
)

// Match is a match as one of its players may see it.
type Match struct {
	ID       string                 `json:"id"`
	Playlist string                 `json:"playlist"`
	Region   string                 `json:"region"`
	Status   matchmaking.MatchState `json:"status"`
	Size     int                    `json:"size"`
	Accepted int                    `json:"accepted"`

	// These are the viewer's. Outcome is empty unless the match is finished.
	Slot    int                `json:"slot"`
	Team    int                `json:"team"`
	Answer  matchmaking.Answer `json:"answer,omitempty"`
	Outcome Outcome            `json:"outcome,omitempty"`

	AcceptBy  time.Time `json:"accept_by,omitzero"`
	JoinBy    time.Time `json:"join_by,omitzero"`
	StartedAt time.Time `json:"started_at,omitzero"`
	EndedAt   time.Time `json:"ended_at,omitzero"`

	// Players is by slot. It is nil unless all have accepted, so that nobody can pick an opponent.
	Players []Player `json:"players,omitempty"`
}

// Player is one of a match's.
type Player struct {
	Slot int    `json:"slot"`
	Team int    `json:"team"`
	Name string `json:"name"` // empty once the account is deleted
	// The rest is set once the match is finished.
	Score        *int     `json:"score,omitempty"`
	Abandoned    bool     `json:"abandoned,omitempty"`
	RatingBefore *float64 `json:"rating_before,omitempty"`
	RatingAfter  *float64 `json:"rating_after,omitempty"`
}

// View returns what an account may see of a match, or nil if it is not in it.
func View(m *matchmaking.Match, account string) *Match {
	viewer := m.Participant(account)
	if viewer == nil {
		return nil
	}
	v := &Match{
		ID: m.ID, Playlist: m.Playlist, Region: m.Region, Status: m.State, Size: len(m.Participants),
		Slot: viewer.Slot, Team: viewer.Team, Answer: viewer.Answer, StartedAt: m.StartedAt.UTC(), EndedAt: m.EndedAt.UTC(),
	}
	for i, p := range m.Participants {
		if p.Answer == matchmaking.Accepted {
			v.Accepted++
		}
		player := Player{Slot: p.Slot, Team: p.Team, Name: p.Name}
		if m.State == matchmaking.Finished {
			slot := m.Result.Slots[i]
			player.Score, player.Abandoned, player.RatingBefore, player.RatingAfter = &slot.Score, slot.Abandoned, p.RatingBefore, p.RatingAfter
		}
		v.Players = append(v.Players, player)
	}
	if v.Accepted < v.Size {
		v.Players = nil
	}
	switch m.State {
	case matchmaking.Proposed:
		v.AcceptBy = m.Deadline.UTC()
	case matchmaking.Running:
		v.JoinBy = v.StartedAt.Add(time.Duration(m.Terms.JoinSeconds) * time.Second)
	case matchmaking.Finished:
		v.Outcome = map[float64]Outcome{1: Win, 0.5: Draw, 0: Loss}[m.Score(*viewer)]
	default:
	}
	return v
}
