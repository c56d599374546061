package maps

import "math"

type vector = [3]float64

// face bounds a shape in its unit box: the shape is where normal·point <= offset. The normal has length 1.
type face struct {
	normal vector
	offset float64
}

// facesOf has the polyhedra that the browser draws and collides with (web/physics/shapes.js).
var facesOf = func() map[Shape][]face {
	square := []vector{{-.5, -.5, -.5}, {.5, -.5, -.5}, {.5, .5, -.5}, {-.5, .5, -.5}}
	return map[Shape][]face{
		ShapeBox:      prism(square, vector{0, 0, 1}),
		ShapeRamp:     prism([]vector{square[0], square[3], {-.5, .5, .5}}, vector{1, 0, 0}),
		ShapeRoof:     prism([]vector{square[0], square[1], {0, -.5, .5}}, vector{0, 1, 0}),
		ShapePyramid:  spire(square),
		ShapeCylinder: prism(circle(16), vector{0, 0, 1}),
		ShapeCone:     spire(circle(12)),
		ShapeSphere:   ball(),
	}
}()

// polyhedron takes three corners of each face.
func polyhedron(triangles [][3]vector) []face {
	var inside vector
	for _, corners := range triangles {
		for _, corner := range corners {
			inside = along(inside, corner, 1/float64(3*len(triangles)))
		}
	}
	faces := make([]face, len(triangles))
	for i, c := range triangles {
		normal := resized(cross(along(c[1], c[0], -1), along(c[2], c[0], -1)), 1)
		if dot(normal, c[0]) < dot(normal, inside) {
			normal = resized(normal, -1)
		}
		faces[i] = face{normal, dot(normal, c[0])}
	}
	return faces
}

func prism(base []vector, offset vector) []face {
	top := func(i int) vector { return along(base[i], offset, 1) }
	triangles := [][3]vector{{base[0], base[1], base[2]}, {top(0), top(1), top(2)}}
	for i := range base {
		triangles = append(triangles, [3]vector{base[i], base[(i+1)%len(base)], top(i)})
	}
	return polyhedron(triangles)
}

func spire(base []vector) []face {
	triangles := [][3]vector{{base[0], base[1], base[2]}}
	for i := range base {
		triangles = append(triangles, [3]vector{base[i], base[(i+1)%len(base)], {0, 0, .5}})
	}
	return polyhedron(triangles)
}

func circle(sides int) []vector {
	corners := make([]vector, sides)
	for i := range corners {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(sides))
		corners[i] = vector{cos / 2, sin / 2, -.5}
	}
	return corners
}

// ball is an icosahedron with each face cut in four.
func ball() []face {
	var points []vector
	for _, a := range []float64{-1, 1} {
		for _, b := range []float64{-math.Phi, math.Phi} {
			points = append(points, resized(vector{0, a, b}, .5), resized(vector{a, b, 0}, .5), resized(vector{b, 0, a}, .5))
		}
	}
	between := func(a, b vector) vector { return resized(along(a, b, 1), .5) }
	var triangles [][3]vector
	for i, a := range points {
		for j, b := range points[:i] {
			for _, c := range points[:j] {
				if dot(a, b) > 0 && dot(b, c) > 0 && dot(c, a) > 0 {
					ab, bc, ca := between(a, b), between(b, c), between(c, a)
					triangles = append(triangles, [][3]vector{{a, ab, ca}, {b, bc, ab}, {c, ca, bc}, {ab, bc, ca}}...)
				}
			}
		}
	}
	return polyhedron(triangles)
}

func dot(a, b vector) float64 { return a[0]*b[0] + a[1]*b[1] + a[2]*b[2] }

func cross(a, b vector) vector {
	return vector{a[1]*b[2] - a[2]*b[1], a[2]*b[0] - a[0]*b[2], a[0]*b[1] - a[1]*b[0]}
}

// along returns a + b*times.
func along(a, b vector, times float64) vector {
	return vector{a[0] + b[0]*times, a[1] + b[1]*times, a[2] + b[2]*times}
}

func resized(v vector, length float64) vector { return along(vector{}, v, length/math.Sqrt(dot(v, v))) }
