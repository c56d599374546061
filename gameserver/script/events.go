package script

import (
	"fmt"

	lua "github.com/yuin/gopher-lua"

	"dlmp/gameserver/facade"
	"dlmp/gameserver/protocol"
	"dlmp/gameserver/script/binding"
)

// coreEvent describes an event of the core as Lua sees it.
type coreEvent struct {
	name, doc           string
	params              []binding.Field
	authOnly, refusable bool
}

var (
	sessionStartedEvent = coreEvent{
		name: "session_started", authOnly: true, params: fields{playerParam},
		doc: "A client connected and is in PreAuth. Only the auth resource hears this.",
	}
	loginVerifiedEvent = coreEvent{
		name: "login_verified", authOnly: true, params: fields{playerParam, {Name: "login", Type: loginType}},
		doc: "The core verified a session's login. Only the auth resource hears this, and must admit or refuse it.",
	}
	playerJoinedEvent = coreEvent{
		name: "player_joined", params: fields{playerParam, {Name: "already_here", Type: binding.Boolean}},
		doc: "A player was admitted. A resource that starts while players are online hears this for each, with `already_here` true.",
	}
	spawnRequestedEvent = coreEvent{
		name: "spawn_requested", params: fields{playerParam},
		doc: "A player's client has loaded the map, or a dead player with no respawn scheduled asks for one. A resource that starts hears this for each who is still waiting.",
	}
	playerLeftEvent = coreEvent{
		name: "player_left", params: fields{playerParam, {Name: "cause", Type: binding.String}, {Name: "reason", Type: binding.String}},
		doc: "A player left. The id works until the handler returns or waits. The cause is `quit`, `lost`, `kicked`, `banned`, `refused`, `revoked`, `replaced`, `timeout`, " +
			"`shutdown`, `finished`, `malformed`, `flooding` or `too_slow`; more may be added.",
	}
	standingChangedEvent = coreEvent{
		name: "standing_changed", params: fields{playerParam, {Name: "what", Type: binding.String}},
		doc: "The site changed what holds for a player who is online, or a mute ran out. `what` is `permissions`, `mute` or `guest`; more may be added.",
	}
	chatProposedEvent = coreEvent{
		name: "chat_proposed", refusable: true, params: fields{playerParam, textParam}, doc: "Refusable. Asked before a chat line is sent.",
	}
	chatEvent          = coreEvent{name: "chat", params: fields{playerParam, textParam}, doc: "A chat line was sent to every player."}
	viewDismissedEvent = coreEvent{
		name: "view_dismissed", params: fields{playerParam, viewParam},
		doc: "A player closed one of this resource's views that had taken focus.",
	}
	stopEvent = coreEvent{name: "stop", doc: "This resource is stopping. The handler may wait, and all that waits has five seconds to finish, " +
		"unless the resource is being stopped for overrunning."}

	coreEvents = append([]coreEvent{
		sessionStartedEvent, loginVerifiedEvent, playerJoinedEvent, spawnRequestedEvent, playerLeftEvent,
		standingChangedEvent, chatProposedEvent, chatEvent, speakingChangedEvent, viewDismissedEvent, accountDeletedEvent, stopEvent, mapEditProposedEvent, mapChangedEvent,
		slotAbandonedEvent, matchDecidedEvent,
	}, worldEvents...)
)

// Handle takes the core's events.
func (h *Host) Handle(event facade.Event) {
	switch e := event.(type) {
	case func():
		e()
	case facade.SessionStarted:
		h.askAuth(sessionStartedEvent, e.Player, func() {})
	case facade.LoginVerified:
		h.askAuth(loginVerifiedEvent, e.Player, h.holdAdmission(e.Player), map[string]any{
			"account": e.Login.Account, "name": e.Login.Name, "owner": e.Login.Owner, "bot": e.Login.Bot, "guest": e.Login.Guest,
			"permissions": e.Login.Permissions,
		})
	case facade.PlayerJoined:
		h.emit(playerJoinedEvent.name, e.Player, false)
	case facade.SpawnRequested:
		h.emit(spawnRequestedEvent.name, e.Player)
	case facade.StandingChanged:
		h.emit(standingChangedEvent.name, e.Player, string(e.What))
	case facade.SessionEnded:
		delete(h.verdicts, e.Player)
		if e.Admitted {
			if e.Why.Cause == protocol.CauseRestart { // to a resource, which stops either way, it is a shutdown
				e.Why.Cause = protocol.CauseShutdown
			}
			h.emit(playerLeftEvent.name, e.Player, e.Why.Cause.String(), e.Why.Reason)
		}
		h.timers.cancelFor(e.Player)
	case facade.SlotAbandoned:
		h.slotAbandoned(e.Slot)
	case facade.MatchDecided:
		h.emit(matchDecidedEvent.name, orNil(e.Result.Winner, e.Result.Winner != 0), orNil(e.Result.Unsound, e.Result.Unsound != ""))
	case facade.MapChanged:
		h.mapChanged(e)
	case facade.ChatSent:
		h.emit(chatEvent.name, e.Player, e.Text)
	case facade.SpeakingChanged:
		h.emit(speakingChangedEvent.name, e.Player, e.Speaking)
	case facade.CommandGiven:
		h.runCommand(e)
	case facade.ActionChanged:
		h.running(e.Resource).notify(topic{kind: actionTopic, name: e.Action, under: edge(e.Pressed)}, e.Player)
	case facade.ViewSubmitted:
		h.runViewAction(e.Submission)
	case facade.ViewDismissed:
		h.running(e.View.Resource).notify(topic{name: viewDismissedEvent.name}, e.Player, e.View.Name)
	case facade.RenderFailed:
		if r := h.find(e.View.Resource); r != nil {
			r.report(fmt.Errorf("view %s: %w", e.View.Frame.Name, e.Err))
		}
	default:
		h.handleWorld(event)
	}
}

func edge(pressed bool) string {
	if pressed {
		return "down"
	}
	return "up"
}

// emit hands an event to every resource, in the order in which they started.
func (h *Host) emit(name string, args ...any) {
	for _, r := range h.instances {
		r.notify(topic{name: name}, args...)
	}
}

// notify runs a resource's handlers for a topic. The resource may be nil.
func (r *instance) notify(t topic, args ...any) {
	if r == nil {
		return
	}
	for _, fn := range r.handlers[t] {
		if r.phase == running {
			r.run(fn, nil, args...)
		}
	}
}

// catchUp tells a resource that has just started about the players who came before it. Each has a budget of
// its own, as when it joined.
func (r *instance) catchUp() {
	core := r.host.core
	for _, id := range core.Online() {
		r.host.ForMessage(func() {
			r.notify(topic{name: playerJoinedEvent.name}, id, true)
			if p, err := core.Player(id); err == nil && p.WantsSpawn {
				r.notify(topic{name: spawnRequestedEvent.name}, id)
			}
		})
	}
}

// Allow asks every resource about a proposal, and fails closed.
func (h *Host) Allow(proposal facade.Proposal) bool {
	if edit, ok := proposal.(facade.EditProposed); ok {
		return h.allowEdit(edit)
	}
	chat, known := proposal.(facade.ChatProposed)
	if !known {
		return h.allowInWorld(proposal)
	}
	allowed, sound := h.poll(chatProposedEvent.name, chat.Player, chat.Text)
	if !sound { // a handler that refuses on purpose says why itself
		_ = h.core.Tell(chat.Player, protocol.ToneError, "The server could not check that line, so it was not sent.")
	}
	return allowed
}

// poll asks the handlers of a refusable event. It is not sound when one fails, or is away because its resource restarts.
func (h *Host) poll(name string, args ...any) (allowed, sound bool) {
	if h.unguarded[name] {
		return false, false
	}
	for _, r := range h.instances {
		if allowed, sound := r.poll(name, args...); !allowed {
			return false, sound
		}
	}
	return true, true
}

func (r *instance) poll(name string, args ...any) (allowed, sound bool) {
	for _, fn := range r.handlers[topic{name: name}] {
		if results, err := r.ask(fn, args...); err != nil || (len(results) > 0 && results[0] == lua.LFalse) {
			return false, err == nil
		}
	}
	return true, true
}
