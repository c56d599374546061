package facade

import (
	"dlmp/authsite/token"
	"dlmp/gameserver/bridge"
	"dlmp/gameserver/protocol"
	"dlmp/gameserver/world"
)

// Event is something that has happened. It is one of the types below, a [world.Event], or any value that the listener posted for itself.
type Event any

// Proposal is something that would happen unless a resource refuses it: a [ChatProposed] or a [world.Proposal].
type Proposal any

type (
	// SessionStarted is a new session in PreAuth. It is for the auth resource alone.
	SessionStarted struct{ Player world.PlayerID }

	// LoginVerified is a session in PreAuth whose token was good. It is for the auth resource alone.
	LoginVerified struct {
		Player world.PlayerID
		Login  token.Login
	}

	// PlayerJoined is an admitted player, who has not spawned.
	PlayerJoined struct{ Player world.PlayerID }

	// SpawnRequested is a player whose client has loaded the world, or who is dead and wants a new life.
	SpawnRequested struct{ Player world.PlayerID }

	// VitalsChanged comes at most once a step, for a player whose health, armour or weapons are no longer what they were.
	VitalsChanged struct{ Player world.PlayerID }

	// StandingChanged is news from the site about an admitted player, or the end of a mute.
	StandingChanged struct {
		Player world.PlayerID
		What   Aspect
	}

	// SessionEnded is the last event about an id, which is stale once it has been handled.
	SessionEnded struct {
		Player   world.PlayerID
		Admitted bool
		Why      protocol.Disconnect
	}

	// ChatProposed is a [Proposal].
	ChatProposed struct {
		Player world.PlayerID
		Text   string
	}

	// ChatSent is a line that every player was sent.
	ChatSent ChatProposed

	// CommandGiven is a command with its name in lower case.
	CommandGiven struct {
		Player     world.PlayerID
		Name, Rest string
	}

	// ActionChanged is the key of a declared action going down or up.
	ActionChanged struct {
		Player           world.PlayerID
		Resource, Action string
		Pressed          bool
	}

	// ViewSubmitted is an action that the listener must answer.
	ViewSubmitted struct{ *bridge.Submission }

	// ViewDismissed is a view that the player closed.
	ViewDismissed struct {
		Player world.PlayerID
		View   *bridge.View
	}

	// RenderFailed is a view that could not show its state.
	RenderFailed struct {
		View *bridge.View
		Err  error
	}

	// admission is the auth resource's decision. It waits in the queue, so that another
	// of its handlers for the same event can still fail or refuse.
	admission struct{ session *session }
)

// Post queues an event behind all that are waiting.
func (c *Core) Post(e Event) { c.events = append(c.events, e) }

// Settle hands out the queued events, and those that they cause, until none is left.
// The queue is bounded by the resources' instruction budgets, which pay for what they post.
func (c *Core) Settle() {
	for c.handled < len(c.events) {
		next := c.events[c.handled]
		c.events[c.handled] = nil
		if c.handled++; c.handled == len(c.events) {
			c.events, c.handled = c.events[:0], 0
		}
		switch e := next.(type) {
		case admission:
			c.admit(e.session)
		case SessionEnded:
			c.listener.Handle(e)
			c.free(e.Player)
		default:
			c.listener.Handle(e)
		}
	}
}
