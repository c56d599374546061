package client

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"dlmp/gameserver/protocol"
)

const maxMapBytes = 64 << 20

// Map downloads the map's JSON document and checks it against its hash. It is nil when the server has no map.
func (c *Client) Map(ctx context.Context) ([]byte, error) {
	var world *protocol.World
	if err := c.Wait(ctx, func(*State) bool { world = c.hidden.world; return world != nil }); err != nil || world.Map == "" {
		return nil, err
	}
	data, err := c.get(ctx, "/maps/"+world.Map+".json", maxMapBytes)
	if sum := sha256.Sum256(data); err == nil && hex.EncodeToString(sum[:]) != world.Map {
		return nil, errors.New("the map does not match its hash")
	}
	return data, err
}

// Spawn asks to enter the world, and returns when the game mode has granted that.
func (c *Client) Spawn(ctx context.Context) error {
	if err := c.send(&protocol.SpawnRequest{}); err != nil {
		return err
	}
	return c.Wait(ctx, func(s *State) bool { return s.Spawned })
}

// Pose returns where the player is: as last moved, or as the server has placed it since.
func (c *Client) Pose() Pose {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.state.Pose
}

// Move proposes the pose that next makes of the present one. Call it once a [Client.StepInterval].
// A teleport cannot slip in between the two, and next must not call the client. It does nothing before spawning.
func (c *Client) Move(next func(Pose) Pose) error {
	c.mu.Lock()
	if !c.state.Spawned {
		defer c.mu.Unlock()
		return c.err
	}
	c.state.Pose = next(c.state.Pose)
	c.hidden.placement.Pose = c.state.Pose.toWire()
	move := &protocol.Move{Placement: c.hidden.placement, Seen: c.hidden.seen}
	c.mu.Unlock()
	return c.send(move)
}

// Chat proposes a chat line.
func (c *Client) Chat(text string) error { return c.send(&protocol.Chat{Text: text}) }

// Command sends a command, without its slash. Answers come as [State.Lines].
func (c *Client) Command(line string) error { return c.send(&protocol.Command{Line: line}) }

// Action presses or releases the key of an action, named "resource.action".
func (c *Client) Action(name string, pressed bool) error {
	return c.send(&protocol.Action{Name: name, Pressed: pressed})
}

func (c *Client) viewID(name string) (uint32, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	view, open := c.state.Views[name]
	if !open {
		return 0, fmt.Errorf("the view %s is not open", name)
	}
	return view.id, nil
}

// Dismiss closes a view that has taken focus, as Escape would.
func (c *Client) Dismiss(view string) error {
	id, err := c.viewID(view)
	if err != nil {
		return err
	}
	return c.send(&protocol.ViewDismiss{View: id})
}

// Submit sends an action of an open view, named "resource.view", and waits for the answer. It returns the messages
// of a refusal by field, with "" for the action as a whole, and none when the action succeeded.
func (c *Client) Submit(ctx context.Context, view, action string, fields map[string]any) (problems map[string]string, err error) {
	m := &protocol.ViewAction{ID: rand.Text(), Name: action, Fields: "{}"}
	if m.View, err = c.viewID(view); err != nil {
		return nil, err
	}
	if len(fields) > 0 {
		data, err := json.Marshal(fields)
		if err != nil {
			return nil, err
		}
		m.Fields = string(data)
	}
	c.mu.Lock()
	c.hidden.results[m.ID] = nil
	c.mu.Unlock()
	defer func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.hidden.results, m.ID)
	}()
	if err := c.send(m); err != nil {
		return nil, err
	}
	var result *protocol.ViewResult
	if err := c.Wait(ctx, func(*State) bool { result = c.hidden.results[m.ID]; return result != nil }); err != nil {
		return nil, err
	}
	problems = map[string]string{}
	for _, problem := range result.Errors {
		problems[problem.Field] = problem.Message
	}
	return problems, nil
}

// Acknowledge tells the staff that the player has read a warning.
func (c *Client) Acknowledge(id uint32) error {
	c.mu.Lock()
	c.state.Warnings = slices.DeleteFunc(c.state.Warnings, func(w Warning) bool { return w.ID == id })
	c.mu.Unlock()
	return c.send(&protocol.Acknowledge{ID: id})
}
