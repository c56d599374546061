package facade

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"dlmp/gameserver/protocol"
	"dlmp/gameserver/world"
)

// A player's presses of all actions share a rate. One past it is ignored, and so is its release.
const pressesPerSecond, pressBurst = 15, 15

// Action is an input that a resource declares, for players to bind a key to.
type Action struct {
	Resource, Name string
	Info           protocol.ActionInfo
	Talks          Talks
	// Ranked marks an action that shows the ranked queue. Clients hear of it only if the site has one.
	Ranked bool
}

// context is an entry of a player's stack, with the resource that pushed it.
type context struct{ resource, name string }

// DeclareActions adds a resource's actions, and tells every player.
func (c *Core) DeclareActions(actions []Action) error {
	if len(c.actions)+len(actions) > protocol.MaxActions {
		return fmt.Errorf("the running resources would have more than %d actions", protocol.MaxActions)
	}
	if len(c.voices.keys)+len(talkKeys(actions)) > protocol.MaxTalkKeys {
		return fmt.Errorf("the running resources would have more than %d actions that talk", protocol.MaxTalkKeys)
	}
	if len(actions) > 0 {
		c.actions = append(c.actions, actions...)
		c.broadcast(c.actionList())
		c.updateTalkKeys()
	}
	return nil
}

func (c *Core) actionList() *protocol.Actions {
	list := &protocol.Actions{}
	for _, a := range c.actions {
		if !a.Ranked || c.HasRanked() {
			list.List = append(list.List, a.Info)
		}
	}
	return list
}

// act ignores an action that is unknown or out of context, since an honest client may not have heard yet.
// Presses and releases alternate whatever the client sends.
func (c *Core) act(s *session, m *protocol.Action) {
	i := slices.IndexFunc(c.actions, func(a Action) bool { return a.Info.Name == m.Name })
	if i < 0 || s.held[m.Name] == m.Pressed {
		return
	}
	a := c.actions[i]
	inContext := a.Info.Context == protocol.PlayContext || slices.Contains(s.contexts, context{a.Resource, a.Info.Context})
	if m.Pressed && (!inContext || !s.presses.AllowN(time.Unix(0, int64(c.now)), 1)) {
		return
	}
	if s.held == nil {
		s.held = map[string]bool{}
	}
	s.held[m.Name] = m.Pressed
	c.Post(ActionChanged{Player: s.id, Resource: a.Resource, Action: a.Name, Pressed: m.Pressed})
}

// PushContext puts one of a resource's contexts on top of a player's stack.
func (c *Core) PushContext(id world.PlayerID, resource, name string) error {
	s, err := c.player(id)
	if err != nil {
		return err
	}
	pushed := context{resource, name}
	if len(s.contexts) >= protocol.MaxContexts && !slices.Contains(s.contexts, pushed) {
		return fmt.Errorf("player %d already has %d contexts", id, protocol.MaxContexts)
	}
	s.setContexts(append(s.contextsWithout(func(x context) bool { return x == pushed }), pushed))
	return nil
}

// PopContext takes one of a resource's contexts off a player's stack, wherever it lies.
func (c *Core) PopContext(id world.PlayerID, resource, name string) error {
	s, err := c.player(id)
	if err == nil {
		s.setContexts(s.contextsWithout(func(x context) bool { return x == context{resource, name} }))
	}
	return err
}

func (s *session) contextsWithout(match func(context) bool) []context {
	return slices.DeleteFunc(slices.Clone(s.contexts), match)
}

func (s *session) setContexts(stack []context) {
	if slices.Equal(stack, s.contexts) {
		return
	}
	s.contexts = stack
	m := &protocol.Contexts{}
	for _, x := range stack {
		m.Stack = append(m.Stack, x.name)
	}
	s.peer.Send(m)
}

// Release frees what a stopped resource had in the core: its actions, contexts, open views, voice and all that it put in the world.
func (c *Core) Release(resource string) {
	c.releaseEditors(resource)
	c.releaseGames(resource)
	c.releaseFurniture(resource)
	c.releaseVoice(resource)
	weapons, models := len(c.world.Weapons()), len(c.world.Models())
	c.world.Release(resource)
	c.news.weapons = c.news.weapons || len(c.world.Weapons()) < weapons
	c.news.models = c.news.models || len(c.world.Models()) < models
	if c.floor != nil && c.floor.owner == resource {
		c.SetFloor(resource, nil)
	}
	declared := len(c.actions)
	if c.actions = slices.DeleteFunc(c.actions, func(a Action) bool { return a.Resource == resource }); len(c.actions) < declared {
		c.broadcast(c.actionList())
		c.updateTalkKeys()
	}
	for _, s := range c.sessions {
		s.setContexts(s.contextsWithout(func(x context) bool { return x.resource == resource }))
		for name := range s.held {
			if strings.HasPrefix(name, resource+".") {
				delete(s.held, name)
			}
		}
		for _, open := range s.views.All() {
			if open.View().Resource == resource {
				open.Close()
			}
		}
	}
}
