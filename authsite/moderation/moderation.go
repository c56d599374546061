// Package moderation decides who may play, and keeps the record of each player: visits, notes, warnings, mutes and bans.
// [Admit] is the gate that every login passes, and [Attend] holds the players who are online to the same rules.
//
// It knows no HTTP. Of ours it imports accounts, roles, settings, audit, servers, link, token and database.
package moderation

import (
	"encoding/json"
)

// inSet follows a column, and tests it against the argument $1, which [set] makes. Both backends have json_each,
// and for an object both name its first column key, so one text takes a set of any size.
const inSet = ` IN (SELECT key FROM json_each($1))`

func set(members []string) string {
	object := make(map[string]int, len(members))
	for _, m := range members {
		object[m] = 0
	}
	data, _ := json.Marshal(object) // Strings and integers always encode.
	return string(data)
}

// inForce selects the bans or mutes that hold at the time $2.
const inForce = `lifted_at IS NULL AND (ends_at IS NULL OR ends_at > $2)`

func each[T, U any](list []T, f func(T) U) []U {
	mapped := make([]U, len(list))
	for i, item := range list {
		mapped[i] = f(item)
	}
	return mapped
}
