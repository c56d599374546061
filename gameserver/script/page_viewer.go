package script

import (
	"fmt"
	"slices"
	"strings"
	"time"

	lua "github.com/yuin/gopher-lua"

	"dlmp/authsite/link"
	"dlmp/gameserver/bridge"
	"dlmp/gameserver/protocol"
	"dlmp/gameserver/script/binding"
	"dlmp/gameserver/script/resource"
)

// The names of a [pageTopic].
const (
	pageOpened = "on_open"
	pageClosed = "on_close"
)

// pageViewer is one admin at one page in one tab. It stands where a player's connection would, and keeps only
// the newest of what the bridge sends, so a browser that falls behind costs nothing.
type pageViewer struct {
	PageRequest
	owner  *instance
	name   string // the view's
	id     string // by which Lua knows it
	viewer *bridge.Viewer
	open   *bridge.Open

	content string
	version uint64 // 0 until the first render
	watcher func() // answers the query that waits for news, or nil
	heard   time.Duration
	lease   *timer

	opening, failed, closed bool
}

func (r *instance) newPageViewer(q PageRequest, page *resource.View) *pageViewer {
	p := &r.host.pages
	p.lastID++
	v := &pageViewer{PageRequest: q, owner: r, name: page.Name, id: fmt.Sprintf("viewer %d", p.lastID)}
	if r.adminRates[q.Account] == nil {
		r.adminRates[q.Account] = bridge.Rates{}
	}
	v.viewer, v.open = p.bridge.OpenPage(page.View, v, r.adminRates[q.Account])
	p.viewers = append(p.viewers, v)
	if fns := r.handlers[topic{kind: pageTopic, name: pageOpened, under: v.name}]; len(fns) > 0 {
		v.opening = true
		r.run(fns[0], func(results []lua.LValue, err error) { v.opened(fns[0], results, err) }, v.forLua())
	} else {
		v.open.Release()
	}
	return v
}

// opened takes the first state from the handler of on_open.
func (v *pageViewer) opened(fn *lua.LFunction, results []lua.LValue, err error) {
	if err == nil && len(results) > 0 && results[0] != lua.LNil {
		var state any
		if state, err = binding.Object.Read(v.owner.vm, results[0]); err == nil {
			err = v.open.Update(binding.Get[map[string]any](args{state}, 0))
		}
		if err != nil {
			v.owner.report(fmt.Errorf("%v: the page's first state: %w", entry{fn}, err))
		}
	}
	switch v.opening, v.failed = false, err != nil; {
	case v.closed:
		v.tellClosed()
	case v.failed:
		v.wake()
	default:
		v.open.Release()
	}
}

func (v *pageViewer) forLua() map[string]any {
	return map[string]any{"id": v.id, "account": v.Account, "name": v.Name, "page": v.name}
}

func (v *pageViewer) renew() {
	h := v.owner.host
	h.timers.cancel(v.lease)
	v.heard = h.core.Now()
	v.lease = h.timers.add(&timer{due: v.heard + viewerLease, run: v.close})
}

func (v *pageViewer) wake() {
	if watcher := v.watcher; watcher != nil {
		v.watcher = nil
		watcher()
	}
}

func (v *pageViewer) news(seen uint64) link.PageNews {
	switch {
	case v.closed:
		return link.PageNews{}
	case v.failed:
		return link.PageNews{Problem: "This page failed to open. The server's log says why. Reload to try again."}
	case v.version == 0 || v.version == seen:
		return link.PageNews{Version: v.version}
	}
	frame := v.open.View().Frame
	_, files, _ := strings.Cut(frame.URL, "?v=")
	return link.PageNews{Version: v.version, Frame: &link.PageFrame{
		Label: frame.Title, Permission: v.owner.def.Pages[v.name].Permission,
		Files: files, Styles: frame.Styles, Height: frame.Height, Static: frame.Static, Content: v.content,
	}}
}

// close takes nil, and a viewer that is closed.
func (v *pageViewer) close() {
	if v != nil {
		v.open.Close()
	}
}

// Backlog is zero, since nothing queues here.
func (*pageViewer) Backlog() int { return 0 }

// Send takes the bridge's messages.
func (v *pageViewer) Send(m protocol.Message) {
	h := v.owner.host
	switch m := m.(type) {
	case *protocol.ViewOpen:
		if v.version > 0 {
			v.changed()
		}
	case *protocol.ViewState:
		v.content = m.Content
		v.changed()
	case *protocol.ViewResult:
		answer := link.PageAnswer{Errors: []link.PageError{}, News: v.news(0)}
		for _, problem := range m.Errors {
			answer.Errors = append(answer.Errors, link.PageError(problem))
		}
		h.endCalls(func(c *pageCall) bool { return c.viewer == v && c.id == m.ID }, answer)
	case *protocol.ViewClose:
		v.closed = true
		h.pages.viewers = slices.DeleteFunc(h.pages.viewers, func(other *pageViewer) bool { return other == v })
		h.timers.cancel(v.lease)
		v.wake()
		if !v.opening { // otherwise the resource hears of it when it has finished opening
			v.tellClosed()
		}
	}
}

func (v *pageViewer) changed() {
	v.owner.host.pages.lastID++
	v.version = v.owner.host.pages.lastID
	v.wake()
}

func (v *pageViewer) tellClosed() {
	v.owner.host.later(func() { v.owner.notify(topic{kind: pageTopic, name: pageClosed, under: v.name}, v.forLua()) })
}
