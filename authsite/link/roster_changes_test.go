package link_test

import (
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"dlmp/authsite/link"
)

// alter changes one field of a player, chosen by reflection so that a new field cannot be forgotten.
func alter(t *testing.T, p *link.Player, random *rand.Rand) {
	line := reflect.ValueOf(p).Elem()
	switch field := line.Field(1 + random.IntN(line.NumField()-1)).Addr().Interface().(type) {
	case *string:
		*field += "x"
	case *bool:
		*field = !*field
	case *int:
		*field++
	case *time.Time:
		*field = field.Add(time.Second)
	case *[]link.Receipt:
		*field = []link.Receipt{{Warning: random.Int64()}}
	default:
		t.Fatalf("cannot alter a %T", field)
	}
}

func TestChangesBringTheSiteToTheSameRoster(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	game, site := &link.Roster{}, link.Roster{}
	for range 1000 {
		next := &link.Roster{}
		for id := range uint32(12) {
			i := slices.IndexFunc(game.Players, func(p link.Player) bool { return p.ID == id })
			p := link.Player{ID: id}
			if i >= 0 {
				p = game.Players[i]
			}
			if random.IntN(5) == 0 {
				alter(t, &p, random)
			}
			if (i >= 0) != (random.IntN(10) == 0) {
				next.Players = append(next.Players, p)
			}
		}
		var m link.Message
		data, _ := json.Marshal(next.After(game))
		if err := json.Unmarshal(data, &m); err != nil {
			t.Fatal(err)
		}
		before := slices.Clone(site.Players)
		after, err := site.With(*m.RosterChanges)
		same := func(a, b link.Player) bool { return reflect.DeepEqual(a, b) }
		if err != nil || !slices.EqualFunc(after.Players, next.Players, same) || !slices.EqualFunc(site.Players, before, same) {
			t.Fatalf("%s made %+v of %+v: %v", data, after, site, err)
		}
		game, site = next, after
	}
}

func TestPingsAloneTakeAFewBytesAPlayer(t *testing.T) {
	last, next := &link.Roster{}, &link.Roster{}
	for id := range uint32(1000) {
		last.Players, next.Players = append(last.Players, link.Player{ID: id, PingMS: 30}), append(next.Players, link.Player{ID: id, PingMS: 31})
	}
	if data, _ := json.Marshal(next.After(last)); len(data) > 3100 {
		t.Errorf("%d bytes", len(data))
	}
	if slices.Reverse(next.Players); next.After(last).Roster != next || last.After(nil).Roster != last {
		t.Error("a roster that is the first, or out of order, was not sent whole")
	}
}

func TestChangesThatDoNotFitAreRefused(t *testing.T) {
	for i, changes := range []link.RosterChanges{
		{Pings: []int{1, 2}}, {Left: []uint32{2, 1}}, {Players: []link.Player{{ID: 3}, {ID: 2}}}, {Players: make([]link.Player, link.MaxRoster)},
	} {
		if _, err := (link.Roster{Players: []link.Player{{ID: 1}}}).With(changes); err == nil {
			t.Errorf("case %d was taken", i)
		}
	}
}
