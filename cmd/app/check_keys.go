package app

import (
	"fmt"
	"strings"

	"dlmp/gameserver/script/resource"
)

// sharedKeys warns of actions that suggest one key in one context. It leaves out those of ranked play, which most sites lack.
func sharedKeys(plan []resource.Entry) (warnings []string) {
	claimed := map[[2]string]string{}
	for _, entry := range plan {
		for _, action := range entry.Resource.Actions {
			info := action.Info
			if info.Key == "" || action.Ranked {
				continue
			}
			place := [2]string{info.Context, info.Key}
			if first, taken := claimed[place]; taken {
				key := strings.TrimPrefix(strings.TrimPrefix(info.Key, "Key"), "Digit")
				warnings = append(warnings, fmt.Sprintf("%s and %s both suggest the key %s, and only one will get it. Change a suggested_key.", first, info.Name, key))
			} else {
				claimed[place] = info.Name
			}
		}
	}
	return warnings
}
