package client

import (
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"dlmp/gameserver/protocol"
)

// maxFromPage is the longest message from the page: room for a view action whose every byte is escaped.
const maxFromPage = 128 << 10

// PageError is a problem that the host page has reported.
type PageError struct {
	Code    string // docs/host-page.md lists them
	Message string
}

func (e *PageError) Error() string { return "the host page reports (" + e.Code + "): " + e.Message }

// ErrNotFromPage is the refusal of a message that lacks the page's secret. Many web views let any frame send one.
var ErrNotFromPage = errors.New("the message is not from the host page")

// fields are the members of a JSON object: values to write, or pointers to read into.
type fields map[string]any

// describe spells a message as the page takes it.
func (p *HostPage) describe(m any) (fields, error) {
	var f fields
	switch m := m.(type) {
	case resetPage:
		return fields{"type": "Reset"}, nil
	case resumePage:
		return fields{"type": "Resumed"}, nil
	case suspendPage:
		return fields{"type": "Suspend", "suspended": m}, nil
	case *protocol.LoginRequest:
		signed, err := siteSession{p.client, m}.sign()
		if err != nil {
			return nil, err
		}
		f = fields{"url": m.URL, "resume": false}
		for name, value := range signed {
			f[name] = value
		}
	case *protocol.Ranked:
		return p.describeRanked(m)
	case *protocol.Admitted:
		f = fields{"player": m.Player, "name": m.Name}
	case *protocol.Actions:
		f = fields{"list": p.describeActions(m.List)}
	case *protocol.Action:
		f = fields{"name": m.Name, "pressed": m.Pressed}
	case *protocol.ChatLine:
		f = fields{"player": m.Player, "name": m.Name, "text": m.Text}
	case *protocol.Notice:
		f = fields{"tone": m.Tone, "text": m.Text}
	case *protocol.Warning:
		f = fields{"id": m.ID, "text": m.Text}
	case *protocol.ViewOpen:
		f = fields{
			"view": m.View, "name": m.Name, "title": m.Title, "url": m.URL, "styles": m.Styles, "place": m.Place,
			"width": m.Width, "height": m.Height, "focus": m.Focus, "chat": m.Chat, "static": m.Static,
		}
	case *protocol.ViewState:
		f = fields{"view": m.View, "content": m.Content}
	case *protocol.ViewResult:
		problems := []fields{}
		for _, problem := range m.Errors {
			problems = append(problems, fields{"field": problem.Field, "message": problem.Message})
		}
		f = fields{"view": m.View, "id": m.ID, "errors": problems}
	case *protocol.ViewClose:
		f = fields{"view": m.View}
	}
	wire, _ := m.(protocol.Message)
	f["type"] = protocol.KindOf(wire).String()
	return f, nil
}

func (p *HostPage) describeActions(actions []protocol.ActionInfo) []fields {
	p.client.mu.Lock()
	defer p.client.mu.Unlock()
	list := []fields{}
	for _, a := range actions {
		if key, bound := p.keys[a.Name]; bound {
			a.Key = protocol.Line(key, protocol.MaxName)
		}
		list = append(list, fields{"name": a.Name, "label": a.Label, "context": a.Context, "key": a.Key, "focuses": a.Focuses, "prefill": a.Prefill})
	}
	return list
}

// Handle takes a message from the page, and passes on to the server what is meant for it. It returns [ErrNotFromPage],
// a [*PageError], or what else is wrong with the message. None of those ends the session.
func (p *HostPage) Handle(message []byte) error {
	var got fromPage
	var secret, kind string
	if len(message) > maxFromPage || json.Unmarshal(message, &got) != nil || got.take("secret", &secret) != nil ||
		subtle.ConstantTimeCompare([]byte(secret), []byte(p.secret)) != 1 {
		return ErrNotFromPage
	}
	if err := got.take("type", &kind); err != nil {
		return fmt.Errorf("a message from the host page %w", err)
	}
	want, act := p.answer(kind)
	if act == nil {
		return fmt.Errorf("the host page sent a message of the unknown type %.40q", kind)
	}
	if err := got.takeAll(want); err != nil {
		return fmt.Errorf("the host page's %s %w", kind, err)
	}
	return act()
}

// answer returns where a message's fields go, and what to do once they are there.
func (p *HostPage) answer(kind string) (fields, func() error) {
	c := p.client
	switch kind {
	case "Ready":
		var version int
		return fields{"version": &version}, func() error { return p.connect(version) }
	case "Focus":
		var holder Holder
		var view string
		return fields{"holder": &holder, "view": &view}, func() error { return p.setFocus(holder, view) }
	case "Error":
		e := &PageError{}
		return fields{"code": &e.Code, "message": &e.Message}, func() error { return e }
	case "Assignment":
		return p.takeAssignment()
	case "Login":
		m := &protocol.Login{}
		return fields{"token": &m.Token}, func() error {
			if p.admitted() { // by another way, while the form was open
				return nil
			}
			return c.send(m)
		}
	case "ViewAction":
		m := &protocol.ViewAction{}
		return fields{"view": &m.View, "id": &m.ID, "name": &m.Name, "fields": &m.Fields}, func() error { return c.send(m) }
	case "ViewDismiss":
		m := &protocol.ViewDismiss{}
		return fields{"view": &m.View}, func() error { return c.send(m) }
	case "Chat":
		m := &protocol.Chat{}
		return fields{"text": &m.Text}, func() error { return p.sendAdmitted(m) }
	case "Command":
		m := &protocol.Command{}
		return fields{"line": &m.Line}, func() error { return p.sendAdmitted(m) }
	case "Acknowledge":
		var id uint32
		return fields{"id": &id}, func() error {
			if !p.admitted() {
				return errors.New("log in before acknowledging a warning")
			}
			return c.Acknowledge(id)
		}
	}
	return nil, nil
}

func (p *HostPage) connect(version int) error {
	if version != hostVersion {
		return fmt.Errorf("the host page speaks version %d, and this client %d", version, hostVersion)
	}
	p.change(func(o *overlay) {
		p.connected = true
		o.stall()
	})
	return nil
}

func (p *HostPage) setFocus(holder Holder, view string) error {
	if !slices.Contains([]Holder{HolderGame, HolderLogin, HolderView, HolderWarning}, holder) {
		return fmt.Errorf("the host page's Focus has the unknown holder %.40q", holder)
	}
	p.change(func(*overlay) { p.holder, p.view = holder, view })
	return nil
}

// fromPage holds the fields of a message that have not been read yet.
type fromPage map[string]json.RawMessage

func (got fromPage) take(name string, into any) error {
	value := got[name]
	delete(got, name)
	if string(value) == "null" || json.Unmarshal(value, into) != nil {
		return fmt.Errorf("lacks a valid %q", name)
	}
	return nil
}

func (got fromPage) takeAll(want fields) error {
	for name, into := range want {
		if err := got.take(name, into); err != nil {
			return err
		}
	}
	for name := range got {
		return fmt.Errorf("has the unknown field %.40q", name)
	}
	return nil
}
