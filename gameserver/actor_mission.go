package gameserver

import (
	"errors"

	"dlmp/gameserver/games/session"
	"dlmp/gameserver/protocol"
)

// Mission returns the session that the actor is in, which is zero for none.
func (a *Actor) Mission() protocol.Mission {
	for _, m := range a.Missions.Sessions {
		if m.Session == a.Missions.Own.Session {
			return m
		}
	}
	return protocol.Mission{}
}

// PlayMission waits for GO, and then walks or drives to one target after another, until the actor has finished or the game is over.
func (a *Actor) PlayMission(speed float64) (finished bool, err error) {
	phase := func() session.Phase { return session.Phase(a.Mission().Phase) }
	if phase() < session.Intro {
		return false, errors.New("the player is in no game that has started")
	}
	for err == nil && a.Ended == nil && phase() >= session.Intro && phase() <= session.Running && !a.Missions.Own.Finished {
		switch targets := a.Missions.Own.Targets; {
		case phase() != session.Running || a.Frozen || !a.Alive || len(targets) == 0:
			a.rehearsal.Advance(a.rehearsal.interval)
		case a.Vehicle != 0:
			_, err = a.DriveTo(targets[0].Center, speed)
		default:
			_, err = a.WalkTo(targets[0].Center, speed)
		}
	}
	return a.Missions.Own.Finished, err
}
