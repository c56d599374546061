package gameserver

import (
	"cmp"
	"crypto/ed25519"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strconv"
	"time"

	"dlmp/authsite/token"
	"dlmp/gameserver/protocol"
	"dlmp/gameserver/world"
)

// Actor is a scripted player in a [Rehearsal]. All that it sends and receives passes through the wire's codec.
// It knows no map: it walks through walls, and takes every line of sight as clear.
type Actor struct {
	ID        world.PlayerID
	Admitted  bool
	Ended     *protocol.Disconnect
	Placement *protocol.Placement // nil while not spawned
	Sees      map[uint32]protocol.Pose
	Views     map[string]*ActorView // the open ones, by "resource.view"
	Lines     []string              // server messages, and chat as "name: text"
	Actions   []string              // those declared, as "resource.action"
	Received  []protocol.Message    // all that came on the reliable lane
	Behind    int                   // the reliable bytes that it claims not to have acknowledged
	Deaf      bool                  // it answers no ping
	Answers   ShotAnswer            // what it says of a shot at it
	Missions  protocol.Missions     // as last told
	Voice     ActorVoice
	ActorLife
	ActorScene

	trail     trail
	shots     uint32 // fired in the session
	rehearsal *Rehearsal
	device    ed25519.PublicKey
	nonce     string
	lastID    int
	results   map[string]*protocol.ViewResult
}

// ActorView is an open view.
type ActorView struct {
	protocol.ViewOpen
	Content string
}

func throughWire(m protocol.Message, sender protocol.Side) (protocol.Message, error) {
	data, err := protocol.AppendMessage(nil, m, sender)
	if err != nil {
		return nil, err
	}
	m, _, err = protocol.ReadMessage(data, sender)
	return m, err
}

// Send takes a message from the server.
func (a *Actor) Send(sent protocol.Message) {
	if a.Ended != nil {
		return
	}
	m, err := throughWire(sent, protocol.Server)
	if err != nil {
		panic(fmt.Errorf("the server sent what no client could read: %w", err))
	}
	if protocol.KindOf(m).Reliable() {
		a.Received = append(a.Received, m)
	}
	switch m := m.(type) {
	case *protocol.Ping:
		if !a.Deaf {
			a.Queue(&protocol.Pong{Echo: m.Time})
		}
	case *protocol.LoginRequest:
		a.nonce = m.Nonce
	case *protocol.Admitted:
		a.Admitted = true
	case *protocol.Actions:
		a.Actions = nil
		for _, action := range m.List {
			a.Actions = append(a.Actions, action.Name)
		}
	case *protocol.Missions:
		a.Missions = *m
	case *protocol.Incoming:
		a.answer(m)
	case *protocol.ChatLine:
		a.Lines = append(a.Lines, m.Name+": "+m.Text)
	case *protocol.Notice:
		a.Lines = append(a.Lines, m.Text)
	default:
		a.takeLifeMessage(m)
		a.takeSceneMessage(m)
		a.takeViewMessage(m)
		a.takeVoiceMessage(m)
	}
}

func (a *Actor) takeViewMessage(m protocol.Message) {
	switch m := m.(type) {
	case *protocol.ViewOpen:
		a.Views[m.Name] = cmp.Or(a.Views[m.Name], &ActorView{})
		a.Views[m.Name].ViewOpen = *m
	case *protocol.ViewState:
		for _, view := range a.Views {
			if view.View == m.View {
				view.Content = m.Content
			}
		}
	case *protocol.ViewClose:
		maps.DeleteFunc(a.Views, func(_ string, view *ActorView) bool { return view.View == m.View })
	case *protocol.ViewResult:
		a.results[m.ID] = m
	}
}

// Backlog returns Behind.
func (a *Actor) Backlog() int { return a.Behind }

// Close is the server ending the session.
func (a *Actor) Close(why protocol.Disconnect) {
	if a.Ended == nil {
		a.Ended = &why
	}
}

// Queue has a message arrive in the next step. One that the wire would not carry ends the session, as it would there.
func (a *Actor) Queue(m protocol.Message) {
	r := a.rehearsal
	m, err := throughWire(m, protocol.Client)
	if err != nil {
		r.Queue(func() { r.Core.Remove(a.ID, protocol.Disconnect{Cause: protocol.CauseMalformed, Reason: err.Error()}) })
		return
	}
	r.inputs = append(r.inputs, Input{Player: a.ID, At: r.now, Message: m})
}

// Do sends a message, and lets one step's time pass.
func (a *Actor) Do(m protocol.Message) {
	a.Queue(m)
	a.rehearsal.Advance(a.rehearsal.interval)
}

// Login answers the server's request for a login, if there was one.
func (a *Actor) Login(login token.Login) {
	r := a.rehearsal
	login.Account, login.Nonce, login.Device = cmp.Or(login.Account, "account-"+login.Name), a.nonce, a.device
	raw, _ := r.signer.SignLogin(login, rehearsalAudience, r.epoch.Add(r.now)) // the server refuses an empty token
	if m, hosted := r.Core.Match(); hosted {
		raw = r.authorise(m.Manifest, login)
	}
	a.Do(&protocol.Login{Token: raw})
}

// Quit leaves in the next step.
func (a *Actor) Quit() {
	r := a.rehearsal
	r.Queue(func() {
		r.Core.Remove(a.ID, protocol.Disconnect{Cause: protocol.CauseQuit, Reason: "You left the server."})
	})
}

// Post has a view's action arrive in the next step, and returns its id. An empty id is replaced by a new one.
func (a *Actor) Post(view, action string, fields map[string]any, id string) (string, error) {
	open := a.Views[view]
	if open == nil {
		return "", fmt.Errorf("the view %s is not open", view)
	}
	if fields == nil {
		fields = map[string]any{}
	}
	data, err := json.Marshal(fields)
	if err != nil {
		return "", err
	}
	a.lastID++
	id = cmp.Or(id, strconv.Itoa(int(a.ID))+"-"+strconv.Itoa(a.lastID))
	delete(a.results, id)
	a.Queue(&protocol.ViewAction{View: open.View, ID: id, Name: action, Fields: string(data)})
	return id, nil
}

// Result lets time pass until a posted action is answered, and returns its messages by field: none when it succeeded.
func (a *Actor) Result(id string) (map[string]string, error) {
	r := a.rehearsal
	for end := r.now + time.Minute; a.results[id] == nil; r.Advance(r.interval) {
		if a.Ended != nil {
			return nil, fmt.Errorf("the player was disconnected: %s", a.Ended.Reason)
		}
		if r.now >= end {
			return nil, errors.New("the action had no answer within a minute")
		}
	}
	problems := map[string]string{}
	for _, problem := range a.results[id].Errors {
		problems[problem.Field] = problem.Message
	}
	return problems, nil
}
