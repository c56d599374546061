package script

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"dlmp/authsite/link"
	"dlmp/gameserver/bridge"
	"dlmp/gameserver/console"
	"dlmp/gameserver/protocol"
	"dlmp/gameserver/script/resource"
)

// Limits of admin pages. A query that waits holds one of the link's 32 workers, which the dashboard needs too.
const (
	maxPageViewers, maxViewersPerAdmin = 64, 8
	maxWatching                        = 8 // queries that wait for news; more are answered at once
	maxPageCalls                       = 8 // actions that wait for their handlers; more are refused

	newsWait   = 4 * time.Second
	actionWait = 10 * time.Second // within the link's own timeout
	// viewerLease is how long a viewer lasts without a query. A tab that is hidden sends none.
	viewerLease = time.Minute
)

var errNotYourViewer = errors.New("that viewer belongs to another admin or another page")

// Admin is who a query is from, with the permissions that the site has just vouched for.
type Admin struct {
	console.Caller
	Account string
}

// MayView returns an error unless the admin holds a page's permission.
func (a Admin) MayView(page *resource.View) error {
	if !a.May(page.Permission) {
		return fmt.Errorf("you lack the permission %s", page.Permission)
	}
	return nil
}

// PageRequest names the viewer that a query is about.
type PageRequest struct {
	Admin
	Page string // "resource.view"
	Key  string
}

// pages holds the admins' viewers. They have a bridge of their own, which no player's message reaches.
type pages struct {
	bridge  *bridge.Bridge
	viewers []*pageViewer // oldest first
	calls   []*pageCall
	lastID  uint64 // of viewers and versions alike
}

// pageCall is an action whose query waits for the answer.
type pageCall struct {
	viewer   *pageViewer
	id       string
	reply    func(link.PageAnswer, error)
	deadline *timer
}

func (p *pages) where(match func(*pageViewer) bool) []*pageViewer {
	return slices.DeleteFunc(slices.Clone(p.viewers), func(v *pageViewer) bool { return !match(v) })
}

func (p *pages) of(r *instance) []*pageViewer {
	return p.where(func(v *pageViewer) bool { return v.owner == r })
}

// findViewer checks a request, and returns its viewer if that is open. The viewer takes on the request's permissions.
func (h *Host) findViewer(q PageRequest) (*pageViewer, error) {
	var v *pageViewer
	if found := h.pages.where(func(v *pageViewer) bool { return v.Key == q.Key }); len(found) > 0 {
		if v = found[0]; v.Account != q.Account || v.Page != q.Page {
			return nil, errNotYourViewer
		}
		v.Admin = q.Admin
	}
	if page := h.shelf.Page(q.Page); page != nil {
		if err := q.MayView(page); err != nil {
			v.close()
			return nil, err
		}
	}
	return v, nil
}

// WatchPage opens a page for a viewer that is new, and keeps it open. It replies once, when there is a version
// other than the one seen, or after a few seconds.
func (h *Host) WatchPage(q PageRequest, seen uint64, reply func(link.PageNews, error)) {
	v, err := h.findViewer(q)
	if err != nil {
		reply(link.PageNews{}, err)
		return
	}
	if v == nil {
		var problem string
		if v, problem = h.openPage(q); v == nil {
			reply(link.PageNews{Problem: problem}, nil)
			return
		}
	}
	v.renew()
	v.wake() // the query of a stream that has since been dialled again
	switch news := v.news(seen); {
	case news.Frame != nil || news.Problem != "":
		reply(news, nil)
	case len(h.pages.where(func(v *pageViewer) bool { return v.watcher != nil })) >= maxWatching:
		news.Crowded = true
		reply(news, nil)
	default:
		timeout := h.timers.add(&timer{due: h.core.Now() + newsWait, run: v.wake})
		v.watcher = func() {
			h.timers.cancel(timeout)
			reply(v.news(seen), nil)
		}
	}
}

func (h *Host) openPage(q PageRequest) (v *pageViewer, problem string) {
	page := h.shelf.Page(q.Page)
	if page == nil || h.running(page.Resource) == nil {
		return nil, "No running resource has this page. It comes back here when its resource starts."
	}
	if !h.makeRoom(h.pages.where(func(v *pageViewer) bool { return v.Account == q.Account }), maxViewersPerAdmin) {
		return nil, fmt.Sprintf("You have %d pages of this server open. Close one of them.", maxViewersPerAdmin)
	}
	if !h.makeRoom(h.pages.viewers, maxPageViewers) {
		return nil, fmt.Sprintf("Admins have %d pages of this server open. This one opens when another closes.", maxPageViewers)
	}
	return h.running(page.Resource).newPageViewer(q, page), ""
}

// makeRoom closes the viewer that has been silent longest, if these are at their limit and nobody is looking at that one.
func (h *Host) makeRoom(among []*pageViewer, limit int) bool {
	if len(among) < limit {
		return true
	}
	idlest := slices.MinFunc(among, func(a, b *pageViewer) int { return cmp.Compare(a.heard, b.heard) })
	if h.core.Now()-idlest.heard < 2*newsWait {
		return false
	}
	idlest.close()
	return true
}

// ClosePage frees a viewer, if it is open.
func (h *Host) ClosePage(q PageRequest) error {
	v, err := h.findViewer(q)
	v.close()
	return err
}

// ActOnPage submits an action of a viewer's page, and replies once.
func (h *Host) ActOnPage(q PageRequest, action protocol.ViewAction, reply func(link.PageAnswer, error)) {
	refuse := func(message string) { reply(link.PageAnswer{Errors: []link.PageError{{Message: message}}}, nil) }
	v, err := h.findViewer(q)
	switch {
	case err != nil:
		reply(link.PageAnswer{}, err)
	case v == nil || v.version == 0 || v.owner.phase != running:
		refuse("This page is not open. Try again when it is back.")
	case len(h.pages.calls) >= maxPageCalls:
		refuse("Too many actions of admins are under way. Try again in a moment.")
	default:
		call := &pageCall{viewer: v, id: action.ID, reply: reply}
		call.deadline = h.timers.add(&timer{due: h.core.Now() + actionWait, run: func() {
			h.endCalls(func(c *pageCall) bool { return c == call }, UnknownOutcome("The resource has not answered yet."))
		}})
		h.pages.calls = append(h.pages.calls, call)
		action.View = bridge.PageID
		if s := v.viewer.Submit(&action, v.Account, h.core.Now()); s != nil {
			v.owner.runAction(s, "pages", v.forLua(), func() {})
		}
	}
}

// UnknownOutcome is the answer to an action that was not seen to end.
func UnknownOutcome(why string) link.PageAnswer {
	return link.PageAnswer{Unknown: true, Errors: []link.PageError{{Message: why + " The action may or may not have taken effect."}}}
}

func (h *Host) endCalls(match func(*pageCall) bool, answer link.PageAnswer) {
	h.pages.calls = slices.DeleteFunc(h.pages.calls, func(c *pageCall) bool {
		if !match(c) {
			return false
		}
		h.timers.cancel(c.deadline)
		c.reply(answer, nil)
		return true
	})
}

// freePages closes the viewers of a resource that has stopped. Their browsers open them again when it is back.
func (h *Host) freePages(r *instance) {
	for _, v := range h.pages.of(r) {
		v.close()
	}
	h.endCalls(func(c *pageCall) bool { return c.viewer.owner == r }, UnknownOutcome("The resource stopped before it answered."))
}
