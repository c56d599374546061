package gameserver

import "dlmp/gameserver/protocol"

func (s surroundings) RankedURL() string {
	if !s.Ranked {
		return ""
	}
	return "https://site.invalid/ranked/game"
}

// QueuesShown counts the times that the actor has been shown the ranked queue.
func (a *Actor) QueuesShown() (times int) {
	for _, m := range a.Received {
		if ranked, is := m.(*protocol.Ranked); is && ranked.Open {
			times++
		}
	}
	return times
}
