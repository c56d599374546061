package luatest

import (
	"cmp"
	"errors"
	"time"

	"dlmp/authsite/link"
	"dlmp/authsite/token"
	"dlmp/gameserver"
	"dlmp/gameserver/facade"
	"dlmp/gameserver/script/binding"
)

var (
	secondsType = binding.Whole[int64](1, int64(maxAdvance/time.Second))

	manifestType = binding.Record("dlmp.test.Match", "A ranked match to test in.",
		binding.Field{Name: "teams", Type: binding.List(binding.List(binding.String)), Doc: "Two lists of names. Slots count through the first, then the second."},
		binding.Field{Name: "settings", Type: binding.Object, Optional: true, Doc: "Of the resource under test."},
		binding.Field{Name: "resources", Type: binding.List(binding.String), Optional: true, Doc: "To start beside it."},
		binding.Field{Name: "mode", Type: binding.String, Optional: true, Doc: "The resource under test unless given."},
		binding.Field{Name: "join_seconds", Type: secondsType, Optional: true, Doc: "60 unless given."},
		binding.Field{Name: "absence_seconds", Type: secondsType, Optional: true, Doc: "60 unless given."},
		binding.Field{Name: "max_seconds", Type: secondsType, Optional: true, Doc: "900 unless given."})

	resultType = binding.Record("dlmp.test.MatchResult", "What a match server would report.",
		binding.Field{Name: "unsound", Type: binding.String, Optional: true, Doc: "Why it does not count. It then has no other key."},
		binding.Field{Name: "winner", Type: binding.Number, Optional: true, Doc: "Nil for a draw."},
		binding.Field{Name: "scores", Type: binding.List(binding.Number), Optional: true, Doc: "By slot."},
		binding.Field{Name: "abandoned", Type: binding.List(binding.Number), Optional: true, Doc: "The slots that did."})
)

func matchFunctions() []function {
	return []function{{
		Name: "match", Doc: "Replaces the case's game with a match server's. Call it before anybody joins. " +
			"`join` then takes a name of the roster, and for a name that has joined before it uses a newer generation.",
		Params: fields{{Name: "match", Type: manifestType}},
		Run:    func(r *runner, a args) (any, error) { return nil, r.hostMatch(binding.Get[args](a, 0)) },
	}, {
		Name: "match_result", Doc: "Returns the match's result, or nil while it is undecided.", Results: fields{{Name: "result", Type: resultType, Optional: true}},
		Run: func(r *runner, _ args) (any, error) {
			m, _ := r.game.Core.Match()
			return luaResult(m.Result), nil
		},
	}, {
		Name: "eject", Doc: "Has the site ban the player of a slot, who has then abandoned the match.", Params: fields{{Name: "slot", Type: binding.Whole[int64](1, 1<<16)}},
		Run: func(r *runner, a args) (any, error) {
			r.game.Queue(func() {
				r.game.Core.Eject(link.Ejection{Slot: int(binding.Get[int64](a, 0)), Reason: "You are banned."})
			})
			r.game.Advance(time.Second / stepRate)
			return nil, nil
		},
	}}
}

func texts(list []any) (all []string) {
	for i := range list {
		all = append(all, text(list, i))
	}
	return all
}

func (r *runner) hostMatch(given args) error {
	if len(r.actors) > 0 {
		return errors.New("players have joined already")
	}
	seconds := func(i int, usual int64) int { return int(cmp.Or(binding.Get[int64](given, i), usual)) }
	manifest := token.Manifest{
		Match: "test", Playlist: "test", Region: "test", Mode: cmp.Or(text(given, 3), r.options.Resource), JoinSeconds: seconds(4, 60), MaxSeconds: seconds(6, 900),
	}
	teams := binding.Get[[]any](given, 0)
	for team := range teams {
		for _, name := range texts(binding.Get[[]any](teams, team)) {
			manifest.Roster = append(manifest.Roster, token.Slot{Slot: len(manifest.Roster) + 1, Team: team + 1, Account: loginOf(name, nil).Account, Name: name})
		}
	}
	if err := errors.Join(manifest.Check(), r.game.Close()); err != nil {
		return err
	}
	r.configure(r.options.Resource, binding.Get[map[string]any](given, 1))
	rules := r.rules
	rules.Match = &gameserver.MatchRules{MatchTerms: facade.MatchTerms{Manifest: manifest, AbsenceLimit: time.Duration(seconds(5, 60)) * time.Second}}
	r.game = gameserver.NewRehearsal(rules, stepRate)
	clear(r.tabs)
	r.output.Reset()
	faults := len(r.faults)
	err := r.game.StartMatch(append(texts(binding.Get[[]any](given, 2)), manifest.Mode, r.options.Resource)...)
	if err != nil {
		r.faults = r.faults[:faults] // err says the same
	}
	return err
}

func luaResult(result *link.MatchResult) any {
	if result == nil {
		return nil
	}
	if result.Unsound != "" {
		return map[string]any{"unsound": result.Unsound}
	}
	var scores, abandoned []int
	for _, slot := range result.Slots {
		if scores = append(scores, slot.Score); slot.Abandoned {
			abandoned = append(abandoned, slot.Slot)
		}
	}
	table := map[string]any{"scores": scores, "abandoned": abandoned}
	if result.Winner != 0 {
		table["winner"] = result.Winner
	}
	return table
}
