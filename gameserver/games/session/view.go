package session

import (
	"time"

	"dlmp/gameserver/games"
)

// Entry is a player's part in a session.
type Entry struct {
	games.Standing
	Player  games.Player
	Place   int // from 1; 0 in the lobby
	Present bool
}

// Phase returns the present phase.
func (s *Session) Phase() Phase { return s.phase }

// Times returns when the phase ends at the latest, and when the timer starts, which is 0 in the lobby.
func (s *Session) Times() (ends, goAt time.Duration) { return s.ends, s.goAt }

// Plan returns how the game is staged, from the intro on.
func (s *Session) Plan() games.Plan { return s.plan }

// Reason says why the session was called off, or is "".
func (s *Session) Reason() string { return s.reason }

// Starter returns who may start the session: whoever has been in its lobby longest. Once it has started, that is nobody.
func (s *Session) Starter() games.Player {
	if s.phase != Lobby || len(s.members) == 0 {
		return 0
	}
	return s.members[0].player
}

// Players returns those who are in the session now.
func (s *Session) Players() (players []games.Player) {
	for _, m := range s.members {
		if !m.gone {
			players = append(players, m.player)
		}
	}
	return players
}

// Entries returns everyone by place, with those who have left since the start.
func (s *Session) Entries() []Entry {
	entries := make([]Entry, len(s.members))
	for i, m := range s.members {
		if entries[i] = (Entry{Standing: m.Standing, Player: m.player, Present: !m.gone}); s.rules != nil {
			entries[i].Place = i + 1
		}
	}
	return entries
}
