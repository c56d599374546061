package client

import (
	"context"
	"maps"
	"slices"
	"time"

	"dlmp/gameserver/protocol"
)

// maxLines is how many chat lines and server messages a [State] keeps.
const maxLines = 200

// State is what the client knows.
type State struct {
	Self
	Inventory []Holding
	// Others and Vehicles are those in view, at the newest poses received. [Game] has them as they would be drawn.
	Others   map[uint32]Other
	Vehicles map[uint32]Vehicle
	Props    map[uint32]Prop
	Sky      Sky
	Tally    Tally
	Missions Missions
	Voice    VoiceState

	Lines   []Line          // the newest chat lines and server messages, oldest first
	Views   map[string]View // the open views, by "resource.view"
	Actions []string        // the declared actions, as "resource.action"
	// Warnings come from staff, and stay until [Client.Acknowledge].
	Warnings []Warning

	// Snapshots and Bytes count what has been received. The parts of one step's snapshot count once, and
	// Bytes leaves out the framing of WebSocket and TLS.
	Snapshots, Bytes int64
}

// Line is a chat line or, when Player is 0, a server message.
type Line struct {
	Player     uint32
	Name, Text string
	Error      bool
}

// Warning is a message from staff. One that is not acknowledged comes again at the next join.
type Warning struct {
	ID   uint32
	Text string
}

// View is an open view.
type View struct {
	URL     string // of its frame, relative to the server
	Content string // HTML, or JSON for a static view; "" until its first state
	id      uint32
}

// hidden is what the client keeps for itself.
type hidden struct {
	login           *protocol.LoginRequest
	world           *protocol.World
	level           *level // held so that other clients find it
	stopLoading     func()
	loadErr         error
	definitions     string // the hash of those that are loaded or loading
	stopDefinitions func()
	results         map[string]*protocol.ViewResult // by the ids that Submit waits for
	overlay         overlay
	ticket          *protocol.VoiceTicket // the newest
	voice           *Voice                // the newest
	page            *HostPage
}

// State returns a copy of what the client knows.
func (c *Client) State() State {
	c.mu.Lock()
	defer c.mu.Unlock()
	s := c.compose()
	s.Views, s.Lines, s.Actions, s.Warnings = maps.Clone(s.Views), slices.Clone(s.Lines), slices.Clone(s.Actions), slices.Clone(s.Warnings)
	s.Voice = s.Voice.clone()
	return s
}

// compose adds the game's part to the session's. The caller holds mu.
func (c *Client) compose() State {
	s, g := c.state, c.game
	g.setReconnecting(c.Reconnecting())
	s.Self, s.Inventory, s.Sky, s.Tally = g.Self(), g.Inventory(), g.Sky(), g.tally
	s.Missions = g.Missions()
	s.Others, s.Vehicles, s.Props = make(map[uint32]Other, len(g.others)), map[uint32]Vehicle{}, map[uint32]Prop{}
	for i := range g.others {
		o := &g.others[i]
		s.Others[o.id] = g.describeOther(o, poseFromWire(o.newest.pose))
	}
	for i := range g.vehicles {
		s.Vehicles[g.vehicles[i].ID] = g.newestVehicle(&g.vehicles[i])
	}
	for _, prop := range g.props {
		s.Props[prop.ID] = prop
	}
	return s
}

// Wait returns once holds is true, or with an error when the session or ctx ends first.
// holds is asked after each packet and each [Client.Play]. It must not keep or change the state, or call the client.
func (c *Client) Wait(ctx context.Context, holds func(*State) bool) error {
	return c.await(ctx, func() bool { return holds(new(c.compose())) })
}

// await asks holds with mu held.
func (c *Client) await(ctx context.Context, holds func() bool) error {
	for ended := false; ; {
		c.mu.Lock()
		if c.changed == nil {
			c.changed = make(chan struct{})
		}
		ok, changed := holds(), c.changed
		c.mu.Unlock()
		if ok {
			return nil
		}
		if ended {
			return c.Err()
		}
		select {
		case <-changed:
		case <-c.done:
			ended = true
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// wake has those who wait look again. The caller holds mu.
func (c *Client) wake() {
	if c.changed != nil {
		close(c.changed)
		c.changed = nil
	}
}

// take applies a packet's messages and sends the answers, with the acknowledgement that it may be owed.
func (c *Client) take(messages []protocol.Message) {
	c.sending.Lock()
	defer c.sending.Unlock()
	c.mu.Lock()
	c.game.advance(time.Since(c.began))
	c.game.setReconnecting(c.Reconnecting())
	for _, m := range messages {
		if part, is := m.(*protocol.Snapshot); is && part.Step != c.game.step {
			c.state.Snapshots++
		}
		c.hidden.overlay.observe(m)
		if !c.game.receive(m) {
			c.apply(m)
		}
		if games, is := m.(*protocol.Games); is {
			c.loadDefinitions(games.Hash)
		}
	}
	c.hidden.overlay.countResumes(c.conn.Resumes())
	c.state.Bytes = c.conn.BytesReceived()
	c.wake()
	answers, _ := c.game.drain()
	c.mu.Unlock()
	_ = c.conn.Send(answers...) // if the socket has failed, the next read says so
}

func (c *Client) apply(m protocol.Message) {
	s := &c.state
	switch m := m.(type) {
	case *protocol.LoginRequest:
		c.hidden.login = m
	case *protocol.World:
		c.changeWorld(m)
	case *protocol.Actions:
		s.Actions = nil
		for _, a := range m.List {
			s.Actions = append(s.Actions, a.Name)
		}
	case *protocol.VoiceState:
		s.Voice = voiceStateOf(m)
	case *protocol.VoiceTicket:
		c.hidden.ticket = m
	case *protocol.ChatLine:
		s.add(Line{Player: m.Player, Name: m.Name, Text: m.Text})
	case *protocol.Warning:
		s.Warnings = append(s.Warnings[max(0, len(s.Warnings)+1-maxLines):], Warning(*m))
	case *protocol.Notice:
		s.add(Line{Text: m.Text, Error: m.Tone == protocol.ToneError})
	default:
		c.applyToViews(m)
	}
}

func (c *Client) applyToViews(m protocol.Message) {
	views := c.state.Views
	switch m := m.(type) {
	case *protocol.ViewOpen:
		views[m.Name] = View{id: m.View, URL: m.URL, Content: views[m.Name].Content}
	case *protocol.ViewState:
		for name, view := range views {
			if view.id == m.View {
				view.Content = m.Content
				views[name] = view
			}
		}
	case *protocol.ViewClose:
		maps.DeleteFunc(views, func(_ string, view View) bool { return view.id == m.View })
	case *protocol.ViewResult:
		if _, awaited := c.hidden.results[m.ID]; awaited {
			c.hidden.results[m.ID] = m
		}
	}
}

func (s *State) add(line Line) {
	s.Lines = append(s.Lines[max(0, len(s.Lines)+1-maxLines):], line)
}
