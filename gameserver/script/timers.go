package script

import (
	"container/heap"
	"time"

	"dlmp/gameserver/world"
)

type timer struct {
	id       int64
	due      time.Duration
	interval time.Duration // 0 when it runs once
	run      func()

	owner   *instance      // nil for the host's own
	player  world.PlayerID // whose leaving cancels it, or 0
	release func()         // may be nil
	drop    func()         // ends the handler that sleeps on it, or nil
	index   int            // in the queue, or -1

	older, newer *timer // among those of its player
}

// timers runs functions in the order of their times, and of their making where those are equal.
type timers struct {
	queue  timerQueue
	byID   map[int64]*timer // those that have neither ended nor been cancelled
	newest map[world.PlayerID]*timer
	lastID int64
}

func (ts *timers) add(t *timer) *timer {
	if ts.byID == nil {
		ts.byID, ts.newest = map[int64]*timer{}, map[world.PlayerID]*timer{}
	}
	ts.lastID++
	t.id = ts.lastID
	ts.byID[t.id] = t
	if t.player != 0 {
		if t.older = ts.newest[t.player]; t.older != nil {
			t.older.newer = t
		}
		ts.newest[t.player] = t
	}
	heap.Push(&ts.queue, t)
	return t
}

// cancel takes nil, and a timer that has ended.
func (ts *timers) cancel(t *timer) {
	if t == nil || ts.byID[t.id] == nil {
		return
	}
	delete(ts.byID, t.id)
	if t.player != 0 {
		ts.unlink(t)
	}
	if t.index >= 0 {
		heap.Remove(&ts.queue, t.index)
	}
	if t.release != nil {
		t.release()
	}
}

func (ts *timers) unlink(t *timer) {
	if t.older != nil {
		t.older.newer = t.newer
	}
	switch {
	case t.newer != nil:
		t.newer.older = t.older
	case t.older != nil:
		ts.newest[t.player] = t.older
	default:
		delete(ts.newest, t.player)
	}
	t.older, t.newer = nil, nil
}

// cancelFor ends a player's timers, and looks at nobody else's.
func (ts *timers) cancelFor(player world.PlayerID) {
	for ts.newest[player] != nil {
		ts.cancel(ts.newest[player])
	}
}

func (ts *timers) cancelWhere(match func(*timer) bool) {
	for _, t := range ts.byID {
		if match(t) {
			ts.cancel(t)
		}
	}
}

// due takes out the timers whose time has come. Any that they add wait for the next step.
func (ts *timers) due(now time.Duration) []*timer {
	var due []*timer
	for len(ts.queue) > 0 && ts.queue[0].due <= now {
		due = append(due, ts.queue[0])
		heap.Pop(&ts.queue)
	}
	return due
}

// fire runs a timer that due returned, unless it has been cancelled since. One that repeats skips the runs that it missed.
func (ts *timers) fire(t *timer, now time.Duration) {
	if ts.byID[t.id] == nil {
		return
	}
	if t.owner != nil && t.owner.phase == starting {
		heap.Push(&ts.queue, t) // like events, it waits until the scripts have run
		return
	}
	if t.interval > 0 {
		t.due = now + t.interval - (now-t.due)%t.interval
		heap.Push(&ts.queue, t)
	} else {
		ts.cancel(t)
	}
	t.run()
}

type timerQueue []*timer

func (q timerQueue) Len() int { return len(q) }

func (q timerQueue) Less(i, j int) bool {
	return q[i].due < q[j].due || (q[i].due == q[j].due && q[i].id < q[j].id)
}

func (q timerQueue) Swap(i, j int) {
	q[i], q[j] = q[j], q[i]
	q[i].index, q[j].index = i, j
}

func (q *timerQueue) Push(x any) {
	t, _ := x.(*timer)
	t.index = len(*q)
	*q = append(*q, t)
}

func (q *timerQueue) Pop() any {
	last := len(*q) - 1
	t := (*q)[last]
	(*q)[last], *q = nil, (*q)[:last]
	t.index = -1
	return t
}
