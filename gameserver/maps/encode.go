package maps

import (
	"encoding/hex"
	"fmt"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

// Encode returns the canonical JSON of the document: every key present and in a fixed order, one entry a line.
// Equal documents give equal bytes, so a hash of them names the map.
func (d *Document) Encode() []byte {
	b := fmt.Appendf(nil, "{\n\"version\":%d,\n\"name\":", Version)
	b = appendText(b, d.Name)
	b = appendList(append(b, ",\n\"objects\":"...), d.Objects, appendObject)
	b = appendList(append(b, ",\n\"spawn_points\":"...), d.SpawnPoints, appendSpawnPoint)
	return append(b, "\n}\n"...)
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
	return append(b, '}')
}

func appendSpawnPoint(b []byte, s SpawnPoint) []byte {
	b = appendText(append(b, `{"id":`...), s.ID)
	b = appendVector(append(b, `,"position":`...), s.Position)
	b = appendNumber(append(b, `,"yaw":`...), s.Yaw)
	return append(b, '}')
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
