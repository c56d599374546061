package client

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strings"

	"dlmp/gameserver/protocol"
)

// hostVersion is the version of the host page's API that this package speaks.
const hostVersion = 1

// Holder is what should get the keyboard and the pointer. Give them to the web view unless it is [HolderGame].
type Holder string

// The holders.
const (
	HolderGame    Holder = "game"
	HolderLogin   Holder = "login"
	HolderView    Holder = "view"
	HolderWarning Holder = "warning"
)

// HostPage drives the server's host page, which shows the login form, views, chat and warnings in a web view over the game.
// docs/host-page.md describes the page. Any goroutine may call these methods.
//
// Load [HostPage.URL], and run [HostPage.ConnectScript] each time that it has loaded. Then run the [HostPage.Script] of each
// message from [HostPage.Next], in order, and give all that the page sends to [HostPage.Handle].
// A page that loads late, loads again or falls behind is brought up to date.
type HostPage struct {
	client *Client
	origin string // as a browser spells it
	secret string

	assignments chan Assignment

	// The client's mu guards the rest.
	connected bool
	keys      map[string]string
	suspended bool
	holder    Holder
	view      string
}

// HostPage returns this session's host page, which is the same at each call.
func (c *Client) HostPage() *HostPage {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.hidden.page == nil {
		usual := map[string]string{"http": ":80", "https": ":443"}[c.base.Scheme]
		origin := c.base.Scheme + "://" + strings.TrimSuffix(strings.ToLower(c.base.Host), usual)
		c.hidden.page = &HostPage{client: c, origin: origin, secret: rand.Text(), assignments: make(chan Assignment, 1), holder: HolderGame}
	}
	return c.hidden.page
}

// URL is the address to load, as the web view's top-level document.
func (p *HostPage) URL() string { return p.origin + "/host" }

// ConnectScript returns the JavaScript that starts the page. send is an expression for a function that passes a string
// to this program, such as "text => chrome.webview.postMessage(text)". Run it, as every script, in the main frame.
func (p *HostPage) ConnectScript(send string) string {
	return p.guard(fmt.Sprintf("dlmpHost.connect({version: %d, secret: %q, send: (%s)})", hostVersion, p.secret, send))
}

// Script returns the JavaScript that hands the page a message from [HostPage.Next].
func (p *HostPage) Script(message json.RawMessage) string {
	return p.guard("window.dlmpHost?.receive(" + jsString(string(message)) + ")")
}

// guard keeps a call, which may hold the secret or the device's signature, from a frame and from any other page.
func (p *HostPage) guard(call string) string {
	return "if (top === window && location.href === " + jsString(p.URL()) + ") " + call + ";"
}

func jsString(text string) string {
	quoted, _ := json.Marshal(text) // no string fails
	return string(quoted)
}

// Next waits for the next message to the page, which comes only once the page has connected. When the session has ended
// it gives one that clears the page, and then [Client.Err]. It also fails if the server asks for the login to go to
// another site than [Options.Site].
func (p *HostPage) Next(ctx context.Context) (json.RawMessage, error) {
	c := p.client
	var next any
	err := c.await(ctx, func() bool { next = p.pop(); return next != nil })
	if _, ended := errors.AsType[*DisconnectError](err); ended && p.disconnect() {
		next, err = resetPage{}, nil
	}
	if err != nil {
		return nil, err
	}
	message, err := p.describe(next)
	if err != nil {
		return nil, err
	}
	return json.Marshal(message)
}

// pop returns nil when nothing is due. The caller holds mu.
func (p *HostPage) pop() any {
	if !p.connected {
		return nil
	}
	c := p.client
	if o := &c.hidden.overlay; !o.live {
		o.replay(c.state.Warnings, p.suspended)
	}
	return c.hidden.overlay.pop()
}

// disconnect reports whether the page was connected.
func (p *HostPage) disconnect() (was bool) {
	p.change(func(*overlay) { was, p.connected, p.holder, p.view = p.connected, false, HolderGame, "" })
	return was
}

func (p *HostPage) change(do func(*overlay)) {
	c := p.client
	c.mu.Lock()
	defer c.mu.Unlock()
	do(&c.hidden.overlay)
	c.wake()
}

// Focus returns what the page last said should get the keyboard and the pointer, and for [HolderView] the view's name.
func (p *HostPage) Focus() (holder Holder, view string) {
	p.client.mu.Lock()
	defer p.client.mu.Unlock()
	return p.holder, p.view
}

// Action is [Client.Action], and also has the page focus the view that the action names, as the chat's key does.
func (p *HostPage) Action(name string, pressed bool) error {
	action := &protocol.Action{Name: name, Pressed: pressed}
	if err := p.sendAdmitted(action); err != nil {
		return err
	}
	p.change(func(o *overlay) { o.push(action) })
	return nil
}

// SetKeys tells views the keys that the player has bound, by "resource.action". A key is a KeyboardEvent.code or a
// short label of your own. Views show the suggested key of an action that is left out.
func (p *HostPage) SetKeys(keys map[string]string) {
	p.change(func(o *overlay) {
		if p.keys = maps.Clone(keys); o.actions != nil {
			o.push(o.actions)
		}
	})
}

// Suspend hides the views and keeps the keyboard from them, while the game shows a menu of its own. Warnings still show.
func (p *HostPage) Suspend(suspended bool) {
	p.change(func(o *overlay) {
		p.suspended = suspended
		o.push(suspendPage(suspended))
	})
}

// sendAdmitted holds back what would end a session that is still in PreAuth.
func (p *HostPage) sendAdmitted(m protocol.Message) error {
	if !p.admitted() {
		return fmt.Errorf("log in before sending %s", protocol.KindOf(m))
	}
	return p.client.send(m)
}

func (p *HostPage) admitted() bool {
	p.client.mu.Lock()
	defer p.client.mu.Unlock()
	return p.client.hidden.overlay.admitted != nil
}
