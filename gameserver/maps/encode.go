package maps

import (
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"dlmp/gameserver/games"
)

// Encode returns the canonical JSON of the document: keys in a fixed order, with the defaults filled in, one entry a line.
// Equal documents give equal bytes, so a hash of them names the map.
func (d *Document) Encode() []byte { return withGames(d.EncodeWorld(), d.Games) }

const documentEnd = "\n}\n"

// withGames adds the games to a copy of what [Document.EncodeWorld] gave.
func withGames(world []byte, definitions []games.Definition) []byte {
	return slices.Concat(world[:len(world)-len(documentEnd)], []byte(",\n\"games\":"), appendGames(nil, definitions), []byte(documentEnd))
}

// EncodeWorld is [Document.Encode] without the games: what clients download as the map.
func (d *Document) EncodeWorld() []byte {
	b := fmt.Appendf(nil, "{\n\"version\":%d,\n\"name\":", Version)
	b = appendText(b, d.Name)
	b = appendUnlessEmpty(b, ",\n\"author\":", d.Author)
	b = appendList(append(b, ",\n\"objects\":"...), d.Objects, appendObject)
	b = appendList(append(b, ",\n\"spawn_points\":"...), d.SpawnPoints, appendSpawnPoint)
	b = appendList(append(b, ",\n\"pickups\":"...), d.Pickups, appendPickup)
	b = appendList(append(b, ",\n\"vehicles\":"...), d.Vehicles, appendVehicle)
	return append(b, documentEnd...)
}

func appendObject(b []byte, o Object) []byte {
	b = appendText(append(b, `{"id":`...), o.ID)
	b = appendText(append(b, `,"shape":`...), string(o.Shape))
	b = appendVector(append(b, `,"position":`...), o.Position)
	b = appendVector(append(b, `,"size":`...), o.Size)
	b = appendVector(append(b, `,"rotation":`...), o.Rotation)
	b = appendText(append(b, `,"color":`...), "#"+hex.EncodeToString(o.Color[:]))
	b = appendText(append(b, `,"material":`...), string(o.Material))
	b = strconv.AppendBool(append(b, `,"solid":`...), o.Solid)
	return append(appendUnlessEmpty(b, `,"model":`, o.Model), '}')
}

func appendSpawnPoint(b []byte, s SpawnPoint) []byte {
	b = appendText(append(b, `{"id":`...), s.ID)
	b = appendVector(append(b, `,"position":`...), s.Position)
	b = appendNumber(append(b, `,"yaw":`...), s.Yaw)
	return append(appendUnlessEmpty(b, `,"vehicle":`, s.Vehicle), '}')
}

func appendPickup(b []byte, p Pickup) []byte {
	b = appendText(append(b, `{"id":`...), p.ID)
	b = appendText(append(b, `,"kind":`...), p.Kind)
	b = appendVector(append(b, `,"position":`...), p.Position)
	b = appendNumber(append(b, `,"respawn":`...), p.Respawn)
	return append(b, '}')
}

func appendVehicle(b []byte, v Vehicle) []byte {
	b = appendText(append(b, `{"id":`...), v.ID)
	b = appendText(append(b, `,"model":`...), v.Model)
	b = appendVector(append(b, `,"position":`...), v.Position)
	b = appendNumber(append(b, `,"yaw":`...), v.Yaw)
	if v.Color != nil {
		b = appendText(append(b, `,"color":`...), "#"+hex.EncodeToString(v.Color[:]))
	}
	return append(b, '}')
}

func appendUnlessEmpty(b []byte, key, text string) []byte {
	if text == "" {
		return b
	}
	return appendText(append(b, key...), text)
}

func appendList[T any](b []byte, entries []T, appendEntry func([]byte, T) []byte) []byte {
	b = append(b, '[')
	for i, entry := range entries {
		if i > 0 {
			b = append(b, ',')
		}
		b = appendEntry(append(b, '\n'), entry)
	}
	return append(b, "\n]"...)
}

func appendVector(b []byte, v [3]float64) []byte {
	b = appendNumber(append(b, '['), v[0])
	b = appendNumber(append(b, ','), v[1])
	b = appendNumber(append(b, ','), v[2])
	return append(b, ']')
}

func appendNumber(b []byte, v float64) []byte {
	if v == 0 {
		return append(b, '0') // also for negative zero
	}
	return strconv.AppendFloat(b, v, 'g', -1, 64)
}

func appendText(b []byte, text string) []byte {
	// The only error is invalid UTF-8, which Parse refuses and AppendQuote replaces.
	b, _ = jsontext.AppendQuote(b, text)
	return b
}
