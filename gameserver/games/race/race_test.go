package race_test

import (
	"math"
	"testing"
	"time"

	"dlmp/gameserver/games"
	"dlmp/gameserver/games/race"
)

// strip is a road along Y at height 100, between two values of Y. With no width there is no geometry.
type strip struct{ halfWidth, from, to float64 }

func (s strip) Ground(p [3]float64, _ float64) ([3]float64, bool) {
	return [3]float64{p[0], p[1], 100}, math.Abs(p[0]) < s.halfWidth && p[1] >= s.from && p[1] <= s.to
}
func (strip) Clear(_, _ [3]float64, _ float64) bool { return true }
func (strip) SpawnPoints() []games.Spot             { return nil }

func at(y float64) [3]float64 { return [3]float64{0, y, 101} }

func begin(terrain strip, laps float64, racers int, ys ...float64) (games.Rules, games.Plan) {
	var gates []games.Cylinder
	for _, y := range ys {
		// Each hangs above the racers' feet.
		gates = append(gates, games.Cylinder{Center: [3]float64{0, y, 102.5}, Radius: 5, HalfZ: 1})
	}
	setup := games.Setup{Terrain: terrain, Layout: games.Layout{
		Places:  map[string][]games.Cylinder{race.Start: {{Center: at(0), Radius: 4, HalfZ: 2}}, race.Checkpoints: gates[:len(gates)-1], race.Finish: gates[len(gates)-1:]},
		Options: map[string]any{race.Vehicle: "car", race.Laps: laps, race.TimeLimit: 60.0},
	}}
	for i := range racers {
		setup.Players = append(setup.Players, games.Player(i+1))
	}
	return race.Type().New(setup)
}

func TestGatesCountInOrderAlongTheSweptPath(t *testing.T) {
	const teleport = -1 // the next number is where the server put the racer
	for name, c := range map[string]struct {
		laps        float64
		gates, path []float64
		progress    int
		time        time.Duration // each move takes a second
	}{
		"several in one move":       {1, []float64{20, 40, 80}, []float64{100}, 3, 750 * time.Millisecond},
		"two at one place":          {1, []float64{20, 20, 80}, []float64{30}, 2, 500 * time.Millisecond},
		"the finish comes too soon": {1, []float64{80, 20}, []float64{100}, 1, 750 * time.Millisecond},
		"and counts on return":      {1, []float64{80, 20}, []float64{100, 0}, 2, 1750 * time.Millisecond},
		"laps":                      {2, []float64{80, 20}, []float64{100, 0, 100, 0}, 4, 3750 * time.Millisecond},
		"no laps by standing":       {3, []float64{20}, []float64{20, 21, 22}, 1, 750 * time.Millisecond},
		"a finish over the grid":    {1, []float64{0}, []float64{1, 20, 0}, 1, 2750 * time.Millisecond},
		"a teleport past":           {1, []float64{20, 80}, []float64{teleport, 50, 100}, 0, 0},
		"a teleport into":           {1, []float64{20, 80}, []float64{teleport, 20, 21, 22}, 0, 0},
	} {
		rules, plan := begin(strip{}, c.laps, 1, c.gates...)
		from, now := plan.Starts[0].Position, time.Duration(0)
		x := from[0]
		for i, y := range c.path {
			if y == teleport {
				continue
			}
			to := [3]float64{x, y, 101}
			if i == 0 || c.path[i-1] != teleport {
				rules.Moved(1, games.Move{From: from, To: to, Began: now, Ended: now + time.Second})
				now += time.Second
			}
			from = to
		}
		// The racer's column is off the middle, so it meets each circle half a metre late.
		if s := rules.Standing(1); s.Progress != c.progress || (s.Time-c.time).Abs() > 30*time.Millisecond || s.Finished != (s.Progress == len(c.gates)*int(c.laps)) {
			t.Errorf("%s: %+v, want progress %d at %v", name, s, c.progress, c.time)
		}
	}
}

func TestTheGridIsOnTheRoadAndBehindTheStart(t *testing.T) {
	for road, distinct := range map[strip]int{{}: 8, {6, -100, 100}: 8, {2, -100, 100}: 8, {6, -10, 100}: 4} {
		_, plan := begin(road, 1, 8, 50)
		spots := map[games.Spot]bool{}
		for _, spot := range plan.Starts {
			spots[spot] = true
			if _, on := road.Ground(spot.Position, 0); spot.Position[1] > 0 || spot.Yaw != 0 || (road.halfWidth > 0 && (!on || spot.Position[2] != 100)) {
				t.Errorf("on %v a racer starts at %v", road, spot)
			}
		}
		if len(spots) != distinct {
			t.Errorf("on %v there are %d spots, want %d", road, len(spots), distinct)
		}
	}
}

func TestRecoveryChargesForTheWayToTheGatesMiddle(t *testing.T) {
	rules, plan := begin(strip{6, -100, 100}, 1, 1, 20, 80)
	if spot, _ := rules.Recover(1); spot != plan.Starts[0] {
		t.Errorf("before any gate it goes to %v", spot)
	}
	rules.Moved(1, games.Move{From: plan.Starts[0].Position, To: at(60), Ended: time.Second})
	spot, hold := rules.Recover(1)
	if spot.Position != [3]float64{0, 20, 100} || hold.Round(time.Millisecond) != 1250*time.Millisecond || rules.Standing(1).Progress != 1 {
		t.Errorf("it goes to %v for %v, with %+v", spot, hold, rules.Standing(1))
	}
}
