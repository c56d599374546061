package client

import "time"

// restAfter is how long after its last pose a player is taken to have stopped sending them.
const restAfter = 500 * time.Millisecond

// setReconnecting tells the game whether its session waits to resume.
func (g *Game) setReconnecting(on bool) {
	if !on && g.life.heldBack {
		g.life.heldBack = false
		g.self.Placements++
	}
	g.self.Reconnecting = on
}

// mayAct reports whether what the player does now can count. In a drop it would only pile up, and be too late.
func (g *Game) mayAct() bool { return g.self.Alive() && !g.self.Reconnecting }

// mayPose reports whether a pose can be sent now, and notes that one was sent or held back.
func (g *Game) mayPose() bool {
	if g.self.Reconnecting {
		g.life.heldBack = true
		return false
	}
	g.life.posed, g.life.posedAt = true, g.now
	return true
}

// repeatPose says again where a player has come to rest. A pose may be lost, and no later one would make up for the last.
func (g *Game) repeatPose() {
	switch {
	case !g.life.posed || g.now-g.life.posedAt < restAfter || !g.mayAct():
	case g.driving():
		g.Drive(g.life.driven)
	default:
		g.Move(g.self.Pose)
	}
}
