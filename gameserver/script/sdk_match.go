package script

import (
	"fmt"
	"math"
	"slices"
	"time"

	"dlmp/gameserver/facade"
	"dlmp/gameserver/script/binding"
)

var (
	teamType = binding.Whole[int64](1, 2)

	matchSlotType = binding.Record("dlmp.MatchSlot", "One player's part in a match. It outlasts their connections, each of which has a new player id.",
		need("slot", integerType, "From 1."), need("team", teamType, "1 or 2."), need("account", binding.String, ""), nameParam,
		option("player", playerType, "Nil while away."), need("came", binding.Boolean, "Whether the player has been here at all."),
		need("abandoned", binding.Boolean, "Whether the player is out for good."),
		need("absence_left", binding.Number, "For how many more seconds the player may be away."))

	matchType = binding.Record("dlmp.Match", "The manifest of a ranked match, and how it stands.",
		need("id", binding.String, ""), need("playlist", binding.String, ""), need("region", binding.String, ""),
		need("mode", binding.String, "The resource that runs it."), need("slots", binding.List(matchSlotType), ""),
		need("join_seconds_left", binding.Number, "Until those who have not come have abandoned it."),
		need("seconds_left", binding.Number, "Until it is unsound for not having finished."),
		need("decided", binding.Boolean, "Whether it has its result."))

	outcomeType = binding.Record("dlmp.MatchOutcome", "How a match ended.",
		option("winner", teamType, "A team. Nil is a draw."),
		option("scores", binding.List(binding.Whole[int64](math.MinInt32, math.MaxInt32)), "One for each slot, in order; all 0 by default."),
		option("linger", binding.Between(0, facade.MaxLinger.Seconds()), "For how many seconds the players stay to see the result; 0 by default, and at most 20."))

	slotAbandonedEvent = coreEvent{
		name: "slot_abandoned", params: fields{{Name: "slot", Type: matchSlotType}},
		doc: "A player of a ranked match did not come in time, stayed away too long or was banned. They lose and are penalised, unless the match is unsound.",
	}
	matchDecidedEvent = coreEvent{
		name: "match_decided", params: fields{option("winner", teamType, ""), option("unsound", binding.String, "")},
		doc: "A ranked match has its result. `winner` is nil for a draw, and `unsound` is the reason of a match that does not count.",
	}
)

func luaSlot(m facade.Match, s facade.MatchSlot) map[string]any {
	return map[string]any{
		"slot": s.Slot.Slot, "team": s.Team, "account": s.Account, "name": s.Name, "player": orNil(s.Player, s.Player != 0),
		"came": s.Came, "abandoned": s.Abandoned, "absence_left": max(m.AbsenceLimit-s.Away, 0).Seconds(),
	}
}

func luaMatch(m facade.Match) map[string]any {
	var slots []any
	for _, slot := range m.Slots {
		slots = append(slots, luaSlot(m, slot))
	}
	left := func(seconds int) float64 { return max(time.Duration(seconds)*time.Second-m.Elapsed, 0).Seconds() }
	return map[string]any{
		"id": m.Manifest.Match, "playlist": m.Manifest.Playlist, "region": m.Manifest.Region, "mode": m.Manifest.Mode, "slots": slots,
		"join_seconds_left": left(m.Manifest.JoinSeconds), "seconds_left": left(m.Manifest.MaxSeconds), "decided": m.Result != nil,
	}
}

func matchModule() module {
	return module{Name: "match", Doc: "The ranked match of a [match server](match-servers.md).", Functions: []function{{
		Name: "info", Doc: "Returns the match, or nil on a server that hosts none.", Results: maybe("match", matchType), Cost: 500,
		Run: func(r *instance, _ args) (any, error) {
			m, hosted := r.host.core.Match()
			return orNil(luaMatch(m), hosted), nil
		},
	}, {
		Name: "slot", Doc: "Returns a player's slot and team, or nil on a server that hosts no match.", Params: fields{playerParam}, Results: maybe("slot", matchSlotType),
		Run: func(r *instance, a args) (any, error) {
			m, _ := r.host.core.Match()
			slot, hosted, err := r.host.core.SlotOf(player(a))
			return orNil(luaSlot(m, slot), hosted), err
		},
	}, {
		Name: "finish", Doc: "Decides the match. Only its mode may, and only once. The result is sent at once; the players are then disconnected with the cause `finished`.",
		Params: fields{need("outcome", outcomeType, "")}, Cost: sendCost,
		Run: func(r *instance, a args) (any, error) {
			if m, hosted := r.host.core.Match(); hosted && m.Manifest.Mode != r.name {
				return nil, fmt.Errorf("only the match's mode, %s, may finish it", m.Manifest.Mode)
			}
			given := recordOf(outcomeType, a[0])
			var scores []int
			for _, score := range or(given, "scores", []any(nil)) {
				whole, _ := score.(int64)
				scores = append(scores, int(whole))
			}
			return nil, r.host.core.FinishMatch(int(or(given, "winner", int64(0))), scores, duration(or(given, "linger", 0.0)))
		},
	}, {
		Name: "void", Doc: "Ends the match as unsound, so that nobody is rated or penalised. Any resource may, until the match is decided.",
		Params: fields{need("reason", binding.String, "A sentence for players and staff, cut at 256 bytes.")}, Cost: sendCost,
		Run: func(r *instance, a args) (any, error) { return nil, r.host.core.VoidMatch(text(a, 0)) },
	}}}
}

func (h *Host) slotAbandoned(slot int) {
	m, _ := h.core.Match()
	h.emit(slotAbandonedEvent.name, luaSlot(m, m.Slots[slot-1]))
}

// spoilMatch voids an undecided match if its mode is this resource, or depends on it: no result of it could be trusted.
func (r *instance) spoilMatch(reason string) {
	if m, hosted := r.host.core.Match(); hosted && slices.Contains(r.host.withDependants(r.name, nil), m.Manifest.Mode) {
		_ = r.host.core.VoidMatch(reason) // an earlier result stands
	}
}
