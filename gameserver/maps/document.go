// Package maps defines the map document: a versioned JSON file of objects, spawn points, pickups, vehicles and games.
// [Parse] validates one, and [Document.Encode] writes the canonical form.
// [Solids] tells what a shot or a body meets in one. It does no I/O, and imports only games and spelling of ours.
package maps

import "dlmp/gameserver/games"

// Version is the newest format that this package reads, and the one that it writes.
const Version = 1

// Limits of a document.
const (
	MaxBytes       = 16 << 20
	MaxObjects     = 100_000
	MaxSpawnPoints = 10_000
	MaxPickups     = 4096
	MaxVehicles    = 1024
	MaxGames       = 256
	// MaxPayloadDepth bounds the lists and objects that lie one within another in a game's payload, itself included.
	MaxPayloadDepth = 16
	// MaxPayloadValues bounds the values in all the payloads together. A cylinder is seven.
	MaxPayloadValues = 250_000
	// MaxPayloadText bounds a string in a payload, in bytes.
	MaxPayloadText = 4096
	// MaxRespawn bounds a pickup's time away, in seconds.
	MaxRespawn = 86_400
	// MaxCoordinate bounds positions either side of the origin, in metres.
	MaxCoordinate = 100_000
	// MaxSize bounds an object's extent along each of its axes, in metres.
	MaxSize = 2 * MaxCoordinate
	// MaxDegrees bounds angles either side of zero.
	MaxDegrees = 360
	// MaxTextLength bounds the name and each id, in characters.
	MaxTextLength = 128
)

// DefaultRespawn is the seconds that a pickup stays away when its map does not say.
const DefaultRespawn = 30

// Document is a valid map. Lengths are metres and Z is up. Ids are unique across the whole document.
type Document struct {
	Name        string
	Author      string
	Objects     []Object
	SpawnPoints []SpawnPoint
	Pickups     []Pickup
	Vehicles    []Vehicle
	Games       []games.Definition
}

// Pickup is something that the map's owner gives to whoever touches it.
type Pickup struct {
	ID string
	// Kind is its look, and what it means to the owner.
	Kind     string
	Position [3]float64
	// Respawn is the seconds from its being taken to its return.
	Respawn float64
}

// Vehicle is a parked vehicle, which returns there.
type Vehicle struct {
	ID    string
	Model string
	// Position is the middle of its footprint.
	Position [3]float64
	Yaw      float64
	// Color is nil to leave the choice to clients.
	Color *Color
}

// Object is one shape in the world.
type Object struct {
	ID    string
	Shape Shape
	// Position is the centre of the box that the shape fills.
	Position [3]float64
	// Size is the extent of that box along the object's own axes.
	Size [3]float64
	// Rotation is degrees about X, Y and Z. The object turns about the world's Y first, then X, then Z.
	Rotation [3]float64
	Color    Color
	Material Material
	// Solid objects stop players.
	Solid bool
	// Model is what the object was in the game that it was imported from. The server and the browser only keep it.
	Model string
}

// SpawnPoint is a place where a player may appear.
type SpawnPoint struct {
	ID string
	// Position is at the player's feet.
	Position [3]float64
	// Yaw is degrees: 0 faces +Y, and it grows anticlockwise seen from above.
	Yaw float64
	// Vehicle is what a player started in, in the game that the point was imported from. It is only kept.
	Vehicle string
}

// Color is red, green and blue in sRGB.
type Color [3]uint8

// Shape names the convex solid that fills an object's box.
type Shape string

// The shapes.
const (
	ShapeBox      Shape = "box"
	ShapeRamp     Shape = "ramp" // rises towards +Y
	ShapeRoof     Shape = "roof" // gabled, with its ridge along Y
	ShapePyramid  Shape = "pyramid"
	ShapeCylinder Shape = "cylinder"
	ShapeCone     Shape = "cone"
	ShapeSphere   Shape = "sphere"
)

// Shapes lists every shape.
func Shapes() []Shape {
	return []Shape{ShapeBox, ShapeRamp, ShapeRoof, ShapePyramid, ShapeCylinder, ShapeCone, ShapeSphere}
}

// Material names the look of an object's surface.
type Material string

// The materials.
const (
	MaterialPlain     Material = "plain"
	MaterialWindows   Material = "windows"
	MaterialBrick     Material = "brick"
	MaterialPaving    Material = "paving"
	MaterialTiles     Material = "tiles"
	MaterialWood      Material = "wood"
	MaterialStripes   Material = "stripes"
	MaterialGrass     Material = "grass"
	MaterialLeaves    Material = "leaves"
	MaterialRoad      Material = "road"
	MaterialGlass     Material = "glass"
	MaterialWater     Material = "water"
	MaterialGlow      Material = "glow"
	MaterialInvisible Material = "invisible"
)

// Materials lists every material.
func Materials() []Material {
	return []Material{
		MaterialPlain, MaterialWindows, MaterialBrick, MaterialPaving, MaterialTiles, MaterialWood, MaterialStripes,
		MaterialGrass, MaterialLeaves, MaterialRoad, MaterialGlass, MaterialWater, MaterialGlow, MaterialInvisible,
	}
}
