package editor

import (
	"fmt"
	"strconv"
	"strings"

	"dlmp/gameserver/maps"
)

// IDs names new things. It gives no id twice, so two authors who add something at the same moment do not conflict.
type IDs struct{ last map[string]int }

// next takes a map that may be nil.
func (ids *IDs) next(in *maps.Edition, prefix string) string {
	if ids.last == nil {
		ids.last = map[string]int{}
	}
	prefix += "_"
	last := ids.last[prefix]
	if in != nil {
		for id := range in.Document.IDs {
			if digits, alike := strings.CutPrefix(id, prefix); alike && len(digits) < 10 {
				n, _ := strconv.Atoi(digits)
				last = max(last, n)
			}
		}
	}
	ids.last[prefix] = last + 1
	return fmt.Sprintf("%s%03d", prefix, last+1)
}
