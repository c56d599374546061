package client

import (
	"context"
	"maps"
	"slices"

	"dlmp/gameserver/protocol"
)

// maxLines is how many chat lines and server messages a [State] keeps.
const maxLines = 200

// State is what the client knows.
type State struct {
	Player  uint32 // 0 until admitted
	Name    string
	Spawned bool
	Pose    Pose             // as last placed by the server or moved by this client
	Others  map[uint32]Other // the players in view
	Lines   []Line           // the newest chat lines and server messages, oldest first
	Views   map[string]View  // the open views, by "resource.view"
	Actions []string         // the declared actions, as "resource.action"
	// Warnings come from staff, and stay until [Client.Acknowledge].
	Warnings []Warning

	// Snapshots and Bytes count what has been received. Bytes leaves out the framing of WebSocket and TLS.
	Snapshots, Bytes int64
}

// Pose is where a player's feet are, in metres with Z up. Angles are radians; yaw 0 faces +Y and grows anticlockwise.
type Pose struct {
	Position            [3]float64
	Yaw, Pitch          float64
	Airborne, Sprinting bool
}

// Other is a player in view.
type Other struct {
	Name string
	Pose Pose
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
	login     *protocol.LoginRequest
	world     *protocol.World
	placement protocol.Placement
	seen      uint32
	results   map[string]*protocol.ViewResult // by the ids that Submit waits for
}

// State returns a copy of what the client knows.
func (c *Client) State() State {
	c.mu.Lock()
	defer c.mu.Unlock()
	s := c.state
	s.Others, s.Views, s.Lines, s.Actions = maps.Clone(s.Others), maps.Clone(s.Views), slices.Clone(s.Lines), slices.Clone(s.Actions)
	s.Warnings = slices.Clone(s.Warnings)
	return s
}

// Wait returns once holds is true, or with an error when the session or ctx ends first.
// holds is asked after each packet. It must not keep or change the state, or call the client.
func (c *Client) Wait(ctx context.Context, holds func(*State) bool) error {
	for ended := false; ; {
		c.mu.Lock()
		if c.changed == nil {
			c.changed = make(chan struct{})
		}
		ok, changed := holds(&c.state), c.changed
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

func (c *Client) take(messages []protocol.Message) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, m := range messages {
		c.apply(m)
	}
	c.state.Bytes = c.conn.BytesReceived()
	if c.changed != nil {
		close(c.changed)
		c.changed = nil
	}
}

func (c *Client) apply(m protocol.Message) {
	s, h := &c.state, &c.hidden
	switch m := m.(type) {
	case *protocol.LoginRequest:
		h.login = m
	case *protocol.Admitted:
		s.Player, s.Name = m.Player, m.Name
	case *protocol.World:
		h.world = m
	case *protocol.Actions:
		s.Actions = nil
		for _, a := range m.List {
			s.Actions = append(s.Actions, a.Name)
		}
	case *protocol.Spawn:
		s.Spawned, s.Pose, h.placement = true, poseFromWire(m.Pose), m.Placement
	case *protocol.Teleport:
		s.Pose, h.placement = poseFromWire(m.Pose), m.Placement
	case *protocol.Despawn:
		s.Spawned = false
	case *protocol.Enter:
		s.Others[m.Player] = Other{Name: m.Name}
	case *protocol.Leave:
		delete(s.Others, m.Player)
	case *protocol.Snapshot:
		s.Snapshots++
		h.seen = m.Step
		for _, p := range m.Players {
			if other, known := s.Others[p.Player]; known {
				s.Others[p.Player] = Other{Name: other.Name, Pose: poseFromWire(p.Pose)}
			}
		}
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

func poseFromWire(p protocol.Pose) Pose {
	return Pose{
		Position: [3]float64{float64(p.Position[0]), float64(p.Position[1]), float64(p.Position[2])},
		Yaw:      p.Yaw.Radians(), Pitch: p.Pitch.Radians(),
		Airborne: p.Flags&protocol.Airborne != 0, Sprinting: p.Flags&protocol.Sprinting != 0,
	}
}

func (p Pose) toWire() protocol.Pose {
	wire := protocol.Pose{
		Position: [3]float32{float32(p.Position[0]), float32(p.Position[1]), float32(p.Position[2])},
		Yaw:      protocol.AngleOf(p.Yaw), Pitch: protocol.AngleOf(p.Pitch),
	}
	if p.Airborne {
		wire.Flags |= protocol.Airborne
	}
	if p.Sprinting {
		wire.Flags |= protocol.Sprinting
	}
	return wire
}
