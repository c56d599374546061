package maps_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"dlmp/gameserver/maps"
)

type point = [3]float64

func solidsOf(objects ...maps.Object) *maps.Solids {
	return maps.NewSolids(&maps.Document{Objects: objects})
}

func randomPoint(random *rand.Rand, low, high float64) (p point) {
	for i := range p {
		p[i] = low + random.Float64()*(high-low)
	}
	return p
}

func randomObject(random *rand.Rand, spread float64) maps.Object {
	return maps.Object{
		Shape: maps.Shapes()[random.IntN(len(maps.Shapes()))], Solid: true, Material: maps.MaterialPlain,
		Position: randomPoint(random, -spread, spread), Size: randomPoint(random, 0.2, 8), Rotation: randomPoint(random, -180, 180),
	}
}

// depth says, by each shape's formula and not by faces, how far out a point is: below 1 is inside.
func depth(o maps.Object, p point) float64 {
	for i := range p {
		p[i] -= o.Position[i]
	}
	for _, axis := range []int{2, 0, 1} { // undoes the turns about Y, X and Z
		sin, cos := math.Sincos(-o.Rotation[axis] * math.Pi / 180)
		a, b := (axis+1)%3, (axis+2)%3
		p[a], p[b] = p[a]*cos-p[b]*sin, p[a]*sin+p[b]*cos
	}
	x, y, z := 2*p[0]/o.Size[0], 2*p[1]/o.Size[1], 2*p[2]/o.Size[2]
	return max(math.Abs(x), math.Abs(y), math.Abs(z), map[maps.Shape]float64{
		maps.ShapeRamp:     1 + z - y,
		maps.ShapeRoof:     2*math.Abs(x) + z,
		maps.ShapePyramid:  2*max(math.Abs(x), math.Abs(y)) + z,
		maps.ShapeCylinder: math.Hypot(x, y),
		maps.ShapeCone:     2*math.Hypot(x, y) + z,
		maps.ShapeSphere:   math.Sqrt(x*x + y*y + z*z),
	}[o.Shape])
}

func TestSolidsHaveTheShapesOfTheirFormulas(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	inside := 0
	for range 200 {
		o := randomObject(random, 1)
		solids := solidsOf(o)
		for range 50 {
			p := randomPoint(random, -2, 2)
			// Round shapes are faceted, so their faces lie a little inside the formula.
			if d, got := depth(o, p), solids.Obstructed(p, p, 0); got && d > 1 || !got && d < 0.92 {
				t.Fatalf("%v is at %.2f of %+v, but obstructed is %v", p, d, o, got)
			} else if got {
				inside++
			}
		}
	}
	if inside < 1000 {
		t.Errorf("only %d points were inside", inside)
	}
}

func TestTheIndexAgreesWithAskingEveryObject(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	var objects []maps.Object
	var each []*maps.Solids
	for i := range 300 {
		o := randomObject(random, 40)
		switch i % 30 {
		case 0:
			o.Size, o.Position[2] = point{maps.MaxSize, 0.5, 0.5}, 0
		case 1, 2:
			o.Material = maps.MaterialInvisible
		case 3:
			o.Solid = false
		case 4, 5, 6:
			o.Position = point{}
		}
		objects, each = append(objects, o), append(each, solidsOf(o))
	}
	all, obstructions := solidsOf(objects...), 0
	for range 150 {
		from, to, margin := randomPoint(random, -45, 45), randomPoint(random, -45, 45), random.Float64()-0.5
		obstructed, cast, sweep := false, 1.0, 1.0
		for _, one := range each {
			obstructed = obstructed || one.Obstructed(from, to, margin)
			if hit, ok := one.Cast(from, to); ok {
				cast = min(cast, hit.Fraction)
			}
			if hit, ok := one.Sweep(from, to, 0.4, 0.9); ok {
				sweep = min(sweep, hit.Fraction)
			}
		}
		gotCast, _ := all.Cast(from, to)
		gotSweep, _ := all.Sweep(from, to, 0.4, 0.9)
		if got := all.Obstructed(from, to, margin); got != obstructed || gotCast.Fraction != cast || gotSweep.Fraction != sweep {
			t.Fatalf("%v to %v: got %v %v %v, want %v %v %v", from, to, got, gotCast.Fraction, gotSweep.Fraction, obstructed, cast, sweep)
		}
		if obstructed {
			obstructions++
		}
	}
	if obstructions < 25 || obstructions > 125 {
		t.Errorf("%d of 150 segments were obstructed, which tests little", obstructions)
	}
}

func TestWhatAWallStops(t *testing.T) {
	wall := maps.Object{Shape: maps.ShapeBox, Position: point{0, 5, 1}, Size: point{4, 1, 2}, Solid: true}
	fence, ghost := wall, wall
	fence.Material, fence.Position = maps.MaterialInvisible, point{0, 2, -1}
	ghost.Solid, ghost.Position = false, point{0, 1, -9}
	solids := solidsOf(wall, fence, ghost)
	for _, c := range []struct {
		name     string
		from, to point
		margin   float64
		want     bool
	}{
		{"through", point{0, 0, 1}, point{0, 9, 1}, 0, true},
		{"short", point{0, 0, 1}, point{0, 4.4, 1}, 0, false},
		{"short of a grown wall", point{0, 0, 1}, point{0, 4.4, 1}, 0.2, true},
		{"grazing", point{1.9, 0, 1}, point{1.9, 9, 1}, 0, true},
		{"grazing a shrunk wall", point{1.9, 0, 1}, point{1.9, 9, 1}, -0.2, false},
		{"shrunk to nothing", point{0, 0, 1}, point{0, 9, 1}, -0.6, false},
		{"from within", point{0, 5, 1}, point{0, 9, 1}, 0, true},
		{"invisible", point{0, 0, -1}, point{0, 9, -1}, 0, false},
		{"not solid", point{0, 0, -9}, point{0, 9, -9}, 0, false},
		{"not a number", point{math.NaN(), 0, 9}, point{0, 9, 9}, 0, false},
	} {
		if got := solids.Obstructed(c.from, c.to, c.margin); got != c.want {
			t.Errorf("%s: obstructed is %v", c.name, got)
		}
	}
	if hit, _ := solids.Cast(point{0, 0, 1}, point{0, 9, 1}); hit != (maps.Hit{Fraction: 0.5, Normal: point{0, -1, 0}}) {
		t.Errorf("a ray meets the wall at %+v", hit)
	}
	if hit, _ := solids.Sweep(point{0, 0, -1}, point{0, 10, -1}, 0.5, 0.5); hit.Fraction != 0.1 {
		t.Errorf("a body meets the invisible fence at %+v", hit)
	}
	if z, ok := solids.Lowest(); z != -2 || !ok {
		t.Errorf("the lowest is %v, %v", z, ok)
	}
	if _, ok := solidsOf(ghost).Lowest(); ok {
		t.Error("a map with nothing solid has a lowest point")
	}
}

func BenchmarkSolids(b *testing.B) {
	random := rand.New(rand.NewPCG(3, 3))
	objects := make([]maps.Object, maps.MaxObjects)
	for i := range objects {
		objects[i] = randomObject(random, 2000)
		objects[i].Position[2] /= 100
		if i%1000 == 0 {
			objects[i].Size, objects[i].Rotation, objects[i].Position[2] = point{maps.MaxSize, maps.MaxSize, 1}, point{}, -30
		}
	}
	b.Run("index", func(b *testing.B) {
		for b.Loop() {
			solidsOf(objects...)
		}
	})
	solids := solidsOf(objects...)
	b.Run("obstructed", func(b *testing.B) {
		for b.Loop() {
			from := randomPoint(random, -2000, 2000)
			solids.Obstructed(point{from[0], from[1], 0}, point{from[0] + 70, from[1] + 70, 2}, -0.1)
		}
	})
}
