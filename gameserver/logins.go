package gameserver

import (
	"slices"

	"dlmp/gameserver/protocol"
	"dlmp/gameserver/world"
)

// loginsPerSecond is how fast sessions get from PreAuth into the game. Each costs the step a signature's check
// and every resource's handler for a join, and after a restart all players come back at once.
const loginsPerSecond = 100

// turnstile spreads a rush of logins over steps. It holds at most one for each session in PreAuth.
type turnstile struct {
	perStep int
	waiting []Input // oldest first
}

func newTurnstile(stepRate int) turnstile {
	return turnstile{perStep: max(loginsPerSecond/stepRate, 1)}
}

// pass takes the logins out of a step's inputs, and puts those whose turn it is at the end.
// A client has nothing to send behind its login until it is admitted, so the order does it no harm.
func (t *turnstile) pass(inputs []Input, inPreAuth func(world.PlayerID) bool) []Input {
	t.waiting = slices.DeleteFunc(t.waiting, func(in Input) bool { return !inPreAuth(in.Player) })
	inputs = slices.DeleteFunc(inputs, func(in Input) bool {
		if _, login := in.Message.(*protocol.Login); !login || !inPreAuth(in.Player) {
			return false
		}
		if !slices.ContainsFunc(t.waiting, func(earlier Input) bool { return earlier.Player == in.Player }) {
			t.waiting = append(t.waiting, in)
		}
		return true
	})
	n := min(t.perStep, len(t.waiting))
	inputs = append(inputs, t.waiting[:n]...)
	t.waiting = slices.Delete(t.waiting, 0, n)
	return inputs
}
