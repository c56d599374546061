package bridge

import (
	"crypto/sha256"
	"slices"

	"dlmp/gameserver/protocol"
)

// maxBacklog is how far behind a player may be and still be sent a view's state. Past it the state waits and newer
// ones replace it, so a large view that changes often slows down and does not overflow the reliable lane.
const maxBacklog = 256 << 10

func (o *Open) congested() bool { return o.viewer.out.Backlog() > maxBacklog }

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
	var views []*View // in the order in which they turned stale
	due, waiting := b.due, b.stale[:0]
	for _, o := range b.stale {
		switch {
		case o.closed:
		case o.congested():
			waiting = append(waiting, o)
		default:
			if len(due[o.view]) == 0 {
				views = append(views, o.view)
			}
			due[o.view] = append(due[o.view], o)
		}
	}
	clear(b.stale[len(waiting):])
	b.stale = waiting
	for _, view := range views {
		b.render(view, due[view])
		delete(due, view)
	}
}

func (b *Bridge) render(view *View, opens []*Open) {
	r := &round{view: view, jobs: make([]job, len(opens))}
	for i, o := range opens {
		r.jobs[i] = job{open: o, state: o.state, results: o.results}
		o.stale, o.rendering, o.results = false, true, nil
	}
	for batch := range slices.Chunk(r.jobs, batchSize) {
		b.offload(func() func() {
			r.run(batch)
			return func() {
				for i := range batch {
					b.finish(view, &batch[i])
				}
			}
		})
	}
}

func (b *Bridge) finish(view *View, j *job) {
	o := j.open
	o.rendering = false
	switch {
	case j.err != nil:
		b.failed(view, j.err)
		o.showFailure()
		o.deliver(j.results)
	case !o.closed && o.congested():
		o.stale, o.results = true, append(j.results, o.results...)
	default:
		o.show(j.content, j.digest)
		o.deliver(j.results)
	}
	if o.stale {
		b.stale = append(b.stale, o)
	} else {
		o.deliver(o.results)
		o.results = nil
	}
}

func (o *Open) show(content string, sum digest) {
	if o.closed || (o.hasShown && sum == o.shown) {
		return
	}
	o.shown, o.hasShown = sum, true
	o.viewer.out.Send(&protocol.ViewState{View: o.id, Content: content})
}

// showFailure leaves a view as it is, unless it has shown nothing yet.
func (o *Open) showFailure() {
	if o.hasShown {
		return
	}
	content := `<p class="notice danger">This could not be shown. The server's log says why.</p>`
	if o.view.Frame.Static {
		content = "{}"
	}
	o.show(content, sha256.Sum256([]byte(content)))
}

func (o *Open) deliver(results []*protocol.ViewResult) {
	for _, result := range results {
		o.viewer.out.Send(result)
	}
}
