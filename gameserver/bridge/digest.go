package bridge

import (
	"crypto/sha256"
	"encoding/binary"
	"math"
	"slices"
)

// A digest stands for a value. It is a cryptographic hash, since players choose much of what goes into one.
type digest [sha256.Size]byte

// appendValue writes a state or a form so that equal values, and only those, give equal bytes.
// It reports false for one that holds a type that Lua never gives.
func appendValue(b []byte, value any) (_ []byte, ok bool) {
	switch v := value.(type) {
	case nil:
		return append(b, '0'), true
	case bool:
		if v {
			return append(b, 't'), true
		}
		return append(b, 'f'), true
	case int64:
		return binary.AppendVarint(append(b, 'i'), v), true
	case float64:
		return binary.LittleEndian.AppendUint64(append(b, 'n'), math.Float64bits(v)), true
	case string:
		return appendText(append(b, 's'), v), true
	case []any:
		b = append(b, '[')
		for _, item := range v {
			if b, ok = appendValue(b, item); !ok {
				return b, false
			}
		}
		return append(b, ']'), true
	case map[string]any:
		keys := make([]string, 0, 8)
		for key := range v {
			keys = append(keys, key)
		}
		slices.Sort(keys)
		b = binary.AppendUvarint(append(b, '{'), uint64(len(keys)))
		for _, key := range keys {
			if b, ok = appendValue(appendText(b, key), v[key]); !ok {
				return b, false
			}
		}
		return b, true
	}
	return b, false
}

func appendText(b []byte, text string) []byte {
	return append(binary.AppendUvarint(b, uint64(len(text))), text...)
}
