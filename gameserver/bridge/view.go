// Package bridge keeps the views that are open for each viewer: a player, or an admin at a page. It carries state
// down to them, and lets an action up only from an open view, and only when it fits the declared schema and rate.
//
// It runs on the step's goroutine and knows only the step's time. Rendering happens elsewhere. Of ours it imports protocol, world and spelling.
package bridge

import "dlmp/gameserver/protocol"

// View is a view as its resource declares it. It does not change once it is in use.
type View struct {
	Resource, Name string
	Frame          protocol.ViewOpen // all but the id, which each opening gets for itself
	Actions        map[string]Action
	MaxFields      int // bounds an action's JSON, in bytes, where the wire's own limit is too generous; or 0

	// Render turns state into what the frame shows. It is called off the step's goroutine,
	// once for all the viewers whose states become equal in one step.
	Render func(state map[string]any) (string, error)
}

// Action is something that a view may submit.
type Action struct {
	Schema Schema
	Rate   float64 // submissions a second from one player; a second's worth may come at once
}

// DefaultRate applies to an action whose manifest gives none.
const DefaultRate = 10
