package bridge

import (
	"fmt"
	"strings"

	"dlmp/gameserver/protocol"
)

// maxBacklog is how far behind a player may be and still be sent a view's state. Past it the state waits and newer
// ones replace it, so a large view that changes often slows down and does not overflow the reliable lane.
const maxBacklog = 256 << 10

func (o *Open) congested() bool { return o.viewer.out.Backlog() > maxBacklog }

// fallback is what to show when a render has failed.
func (o *Open) fallback() string {
	switch {
	case o.hasShown:
		return o.shown
	case o.view.Frame.Static:
		return "{}"
	}
	return `<p class="notice danger">This could not be shown. The server's log says why.</p>`
}

func (o *Open) markStale() {
	if o.held {
		return
	}
	if !o.stale && !o.rendering {
		o.viewer.bridge.stale = append(o.viewer.bridge.stale, o)
	}
	o.stale = true
}

// Flush starts a render of each view whose state changed. A view has at most one under way,
// and changes made meanwhile share the next, which bounds the queue by the number of open views.
func (b *Bridge) Flush() {
	stale := b.stale
	b.stale = nil
	for _, o := range stale {
		switch {
		case o.closed:
		case o.congested():
			b.stale = append(b.stale, o)
		default:
			b.render(o)
		}
	}
}

func (b *Bridge) render(o *Open) {
	view, state, results := o.view, o.state, o.results
	o.stale, o.rendering, o.results = false, true, nil
	b.offload(func() func() {
		content, err := view.Render(state)
		content = strings.ToValidUTF8(content, "\ufffd")
		if err == nil && len(content) > protocol.MaxViewContent {
			err = fmt.Errorf("the content is over the limit of %d KiB", protocol.MaxViewContent>>10)
		}
		return func() {
			o.rendering = false
			if err != nil {
				b.failed(view, err)
				content = o.fallback()
			}
			if err == nil && !o.closed && o.congested() {
				o.stale, o.results = true, append(results, o.results...)
			} else {
				o.show(content)
				o.deliver(results)
			}
			if o.stale {
				b.stale = append(b.stale, o)
			} else {
				o.deliver(o.results)
				o.results = nil
			}
		}
	})
}

func (o *Open) show(content string) {
	if o.closed || (o.hasShown && content == o.shown) {
		return
	}
	o.shown, o.hasShown = content, true
	o.viewer.out.Send(&protocol.ViewState{View: o.id, Content: content})
}

func (o *Open) deliver(results []*protocol.ViewResult) {
	for _, result := range results {
		o.viewer.out.Send(result)
	}
}
