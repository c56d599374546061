package client

import (
	"slices"

	"dlmp/gameserver/protocol"
)

const (
	// maxPageQueue is how many messages wait for [HostPage.Next]. Past it the page is started afresh from the present state.
	maxPageQueue = 1024
	// maxUnshownLines is how many chat lines and notices wait for a page that is not live. Past it the oldest are dropped.
	maxUnshownLines = 100
)

// The messages to the page that the wire does not have.
type (
	resetPage   struct{}
	resumePage  struct{}
	suspendPage bool
)

// overlay is what the server has laid over the world, kept so that a host page can be shown it at any time.
type overlay struct {
	login    *protocol.LoginRequest
	admitted *protocol.Admitted
	actions  *protocol.Actions
	ranked   *protocol.Ranked
	views    []openView // oldest first, which is how the page stacks them
	unshown  []any
	resumes  int

	wantsQueue bool // the page has yet to be told to show the ranked queue

	live  bool // queue leads from what the page shows to the present state
	queue []any
}

type openView struct {
	open  *protocol.ViewOpen
	state *protocol.ViewState
}

func (o *overlay) observe(m protocol.Message) {
	switch m := m.(type) {
	case *protocol.LoginRequest:
		if m.Nonce == "" { // a match server wants a join authorisation, and no form
			return
		}
		o.login = m
	case *protocol.Ranked:
		o.ranked, o.wantsQueue = m, o.wantsQueue || m.Open
	case *protocol.Admitted:
		o.login, o.admitted = nil, m
	case *protocol.Actions:
		o.actions = m
	case *protocol.ViewOpen:
		if i := o.find(m.View); i >= 0 {
			o.views[i].open = m
		} else {
			o.views = append(o.views, openView{open: m})
		}
	case *protocol.ViewState:
		if i := o.find(m.View); i >= 0 {
			o.views[i].state = m
		}
		if i := o.queuedState(m.View); i >= 0 {
			o.queue[i] = m // and not at the end, where it would come after the result of the action that caused it
			return
		}
	case *protocol.ViewClose:
		o.views = slices.DeleteFunc(o.views, func(v openView) bool { return v.open.View == m.View })
		if i := o.queuedState(m.View); i >= 0 {
			o.queue = slices.Delete(o.queue, i, i+1)
		}
	case *protocol.ChatLine, *protocol.Notice, *protocol.Warning, *protocol.ViewResult:
	default:
		return
	}
	o.push(m)
}

// countResumes has the page load again whatever a drop kept it from loading.
func (o *overlay) countResumes(resumes int) {
	if resumes != o.resumes {
		o.resumes = resumes
		o.push(resumePage{})
	}
}

func (o *overlay) find(view uint32) int {
	return slices.IndexFunc(o.views, func(v openView) bool { return v.open.View == view })
}

func (o *overlay) queuedState(view uint32) int {
	return slices.IndexFunc(o.queue, func(m any) bool {
		state, is := m.(*protocol.ViewState)
		return is && state.View == view
	})
}

func (o *overlay) push(m any) {
	if len(o.queue) >= maxPageQueue {
		o.stall()
	}
	if o.live {
		o.queue = append(o.queue, m)
	} else {
		o.keepLine(m)
	}
}

func (o *overlay) keepLine(m any) {
	switch m.(type) {
	case *protocol.ChatLine, *protocol.Notice:
		o.unshown = append(o.unshown[max(0, len(o.unshown)+1-maxUnshownLines):], m)
	}
}

// stall gives up on what the page shows, until the next replay.
func (o *overlay) stall() {
	for _, m := range o.queue {
		o.keepLine(m)
	}
	o.live, o.queue = false, nil
}

// replay queues the present state, for a page that may show anything.
func (o *overlay) replay(warnings []Warning, suspended bool) {
	queue := []any{resetPage{}}
	if suspended {
		queue = append(queue, suspendPage(true))
	}
	if o.admitted != nil {
		queue = append(queue, o.admitted)
	}
	if o.actions != nil {
		queue = append(queue, o.actions)
	}
	for _, v := range o.views {
		if queue = append(queue, v.open); v.state != nil {
			queue = append(queue, v.state)
		}
	}
	if o.ranked != nil {
		queue = append(queue, o.ranked)
	}
	if o.login != nil {
		queue = append(queue, o.login)
	}
	queue = append(queue, o.unshown...) // after the chat view that shows them
	for _, w := range warnings {
		queue = append(queue, new(protocol.Warning(w)))
	}
	o.live, o.queue, o.unshown = true, queue, nil
}

func (o *overlay) pop() (m any) {
	if len(o.queue) > 0 {
		m, o.queue[0], o.queue = o.queue[0], nil, o.queue[1:]
	}
	if ranked, is := m.(*protocol.Ranked); is {
		once := *ranked
		once.Open, o.wantsQueue = o.wantsQueue, false
		return &once
	}
	return m
}
