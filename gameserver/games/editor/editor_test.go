package editor_test

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"dlmp/gameserver/games"
	"dlmp/gameserver/games/builtin"
	"dlmp/gameserver/games/editor"
	"dlmp/gameserver/maps"
)

// studio is a host whose saves end only when the test says, and now and then fail.
type studio struct {
	edition  *maps.Edition
	revision editor.Revision
	saves    []func(fails bool)
}

func (s *studio) Map() (*maps.Edition, editor.Revision) { return s.edition, s.revision }
func (*studio) Forms() []games.Form                     { return builtin.Forms() }
func (*studio) Tell(string)                             {}
func (*studio) Refuse(string)                           {}
func (*studio) Changed()                                {}

func (s *studio) Propose(_ editor.Revision, edit maps.Edit, done func(editor.Revision, maps.Edit, error)) {
	s.saves = append(s.saves, func(fails bool) {
		next, undo, err := s.edition.Document.Apply(edit)
		if err = errors.Join(err, edit.Check(s.Forms())); err != nil || fails {
			done(0, nil, errors.Join(err, errors.New("not saved")))
			return
		}
		s.edition, s.revision = maps.NewEdition(next, s.edition), s.revision+1
		done(s.revision, undo, nil)
	})
}

func (s *studio) save(fails bool) {
	if len(s.saves) > 0 {
		next := s.saves[0]
		s.saves = s.saves[1:]
		next(fails)
	}
}

func (s *studio) settle() {
	for len(s.saves) > 0 {
		s.save(false)
	}
}

func (s *studio) actAtRandom(a *editor.Author, random *rand.Rand) {
	ids := slices.Collect(s.edition.Document.IDs)
	for _, place := range a.State().Draft.Places() {
		ids = append(ids, place.ID)
	}
	at := editor.Vec{float64(random.IntN(50)), float64(random.IntN(50))}
	aim := editor.Aim{Target: ids[random.IntN(len(ids))], Point: at, Below: at, Normal: editor.Vec{2: 1}, Yaw: float64(random.IntN(360))}
	switch n := random.IntN(100); {
	case n < 5:
		a.Begin([]string{"race", "hill"}[random.IntN(2)], aim)
	case n < 17:
		a.Mark(random.IntN(3), aim)
	case n < 22:
		a.Hold(editor.NewThing(editor.Object+editor.Kind(random.IntN(4)), "box"), aim)
	case n < 24:
		a.DeleteCourse(aim.Target)
	case n < 27:
		a.Leave()
	case n < 28:
		a.Interrupt()
	case n < 45:
		a.Do("use", aim)
	case n < 60:
		s.save(random.IntN(8) == 0)
	default:
		a.Do(editor.Acts()[random.IntN(len(editor.Acts()))], aim)
	}
}

func TestAnyWorkOfOneAuthorIsUndoneToTheVeryMapItBeganWith(t *testing.T) {
	withGames := 0
	for seed := range uint64(60) {
		first := &maps.Document{SpawnPoints: []maps.SpawnPoint{{ID: "a"}, {ID: "b"}}}
		s, random := &studio{edition: maps.NewEdition(first, nil)}, rand.New(rand.NewPCG(seed, 0))
		a := editor.New(s, &editor.IDs{})
		for range 200 {
			s.actAtRandom(a, random)
		}
		s.settle()
		withGames += min(len(s.edition.Document.Games), 1)
		for range 200 {
			a.Do("undo", editor.Aim{})
			s.settle()
		}
		if got := s.edition.Encode(); !bytes.Equal(got, first.Encode()) || a.State().CanUndo {
			t.Fatalf("seed %d: undoing all leaves %s", seed, got)
		}
	}
	if withGames < 10 {
		t.Errorf("only %d authors published a game", withGames)
	}
}
