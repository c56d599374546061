package client

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"dlmp/gameserver/protocol"
)

// Spawn loads the map, asks to enter the world, and returns when the game mode has granted that.
// For a dead player it asks for a new life, unless one is due, and waits for it.
func (c *Client) Spawn(ctx context.Context) error {
	var failure error
	err := c.await(ctx, func() bool {
		if failure = c.hidden.loadErr; c.game.self.Player == 0 {
			failure = errors.New("log in before spawning")
		}
		return failure != nil || c.hidden.world != nil && !c.game.loading
	})
	if err = cmp.Or(err, failure); err != nil {
		return err
	}
	err = c.Play(func(g *Game) {
		if g.self.RespawnAt == 0 {
			g.RequestSpawn()
		}
	})
	if err != nil {
		return err
	}
	return c.await(ctx, func() bool { return c.game.self.Alive() })
}

// Play lends act the game as it is now, and then sends what act did. No news arrives meanwhile, so be quick.
// act must not keep the game or call the client. An action with a number that the wire cannot carry is an error,
// and the other actions are still sent.
func (c *Client) Play(act func(*Game)) error {
	c.sending.Lock()
	defer c.sending.Unlock()
	out, err := c.lend(act)
	if len(out) > 0 {
		return cmp.Or(c.conn.Send(out...), err)
	}
	return err
}

func (c *Client) lend(act func(*Game)) ([]protocol.Message, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.err != nil {
		return nil, c.err
	}
	c.game.advance(time.Since(c.began))
	c.game.setReconnecting(c.Reconnecting())
	act(c.game)
	if c.game.busy() {
		c.ticker.Reset(c.StepInterval())
	}
	c.wake()
	return c.game.drain()
}

// Move is a [Client.Play] with one [Game.Move], to the pose that next makes of the present one.
// A teleport cannot slip in between the two. It does nothing unless the player is alive and connected.
func (c *Client) Move(next func(Pose) Pose) error {
	return c.Play(func(g *Game) {
		if self := g.Self(); self.Alive() {
			g.Move(next(self.Pose))
		}
	})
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
	if err := c.await(ctx, func() bool { result = c.hidden.results[m.ID]; return result != nil }); err != nil {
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
