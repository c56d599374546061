package gameserver

import (
	"fmt"
	"testing"

	"dlmp/gameserver/protocol"
	"dlmp/gameserver/world"
)

func TestARushOfLoginsIsSpreadOverStepsInOrder(t *testing.T) {
	const playing, leaves = 99, 7
	gate, gone := newTurnstile(20), map[world.PlayerID]bool{playing: true}
	step := func(inputs ...Input) string {
		var ids []world.PlayerID
		for _, in := range gate.pass(inputs, func(id world.PlayerID) bool { return !gone[id] }) {
			ids = append(ids, in.Player)
		}
		return fmt.Sprint(ids)
	}
	login := func(id world.PlayerID) Input { return Input{Player: id, Message: &protocol.Login{}} }
	var rush []Input
	for id := range world.PlayerID(12) {
		rush = append(rush, login(id+1), login(id+1))
	}
	first := step(append(rush, Input{Player: 12, Message: &protocol.Pong{}}, login(playing))...)
	gone[leaves] = true
	if got := first + step(login(13)) + step() + step(); got != "[12 99 1 2 3 4 5][6 8 9 10 11][12 13][]" {
		t.Errorf("the steps took %s", got)
	}
}
