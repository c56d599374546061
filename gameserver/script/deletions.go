package script

import (
	"fmt"
	"slices"
	"time"

	lua "github.com/yuin/gopher-lua"

	"dlmp/authsite/link"
	"dlmp/gameserver/script/binding"
	"dlmp/gameserver/storage"
)

var accountDeletedEvent = coreEvent{
	name: "account_deleted", params: fields{{Name: "account", Type: binding.String}},
	doc: "An account was deleted, perhaps while this resource or the server was stopped. Erase what you keep about it. " +
		"The event [comes again](resources.md#deleted-accounts) until every handler has ended without an error.",
}

// The pause before a failed step is taken again doubles from the first to the last.
const (
	firstDeletionRetry = time.Second
	lastDeletionRetry  = 5 * time.Minute
)

// The cursor lies in the resource's own database, so it is written after what the handlers wrote, and a backup holds both or neither.
const (
	createCursor = `CREATE TABLE IF NOT EXISTS dlmp_deletions (id INTEGER PRIMARY KEY, sequence BIGINT NOT NULL, account TEXT NOT NULL)`
	readCursor   = `SELECT sequence, account FROM dlmp_deletions`
	writeCursor  = `INSERT INTO dlmp_deletions VALUES (1, ?, ?) ON CONFLICT (id) DO UPDATE SET sequence = excluded.sequence, account = excluded.account`
)

// deletions is where one resource stands among the site's deleted accounts. One with no database starts from the first each time.
type deletions struct {
	cursor         link.Deletion   // the last that it has dealt with
	batch          []link.Deletion // the first is under way
	loading, ready bool
	pause          time.Duration
}

func (r *instance) deletionHandlers() []*lua.LFunction {
	return r.handlers[topic{name: accountDeletedEvent.name}]
}

// TakeDeletions hands a batch, which may be empty, to the resources that wait for it.
// It returns the cursors of those that are then still ready for more.
func (h *Host) TakeDeletions(batch link.Deletions) []link.Deletion {
	cursors := []link.Deletion{}
	for _, r := range h.instances {
		r.loadDeletionCursor() // it may have added its handler since it started
		switch d := &r.deletions; {
		case r.phase != running || !d.ready || len(d.batch) > 0:
		case d.cursor == batch.After && len(batch.List) > 0:
			d.batch = batch.List
			h.later(r.deliverDeletion)
		case !slices.Contains(cursors, d.cursor):
			cursors = append(cursors, d.cursor)
		}
	}
	return cursors
}

func (r *instance) loadDeletionCursor() {
	d := &r.deletions
	if r.phase != running || d.loading || d.ready || len(r.deletionHandlers()) == 0 {
		return
	}
	if d.loading, d.ready = r.db != nil, r.db == nil; d.ready {
		return
	}
	again := func() {
		d.loading = false
		r.loadDeletionCursor()
	}
	r.onCursor(createCursor, nil, again, func([][]any) {
		r.onCursor(readCursor, nil, again, func(rows [][]any) {
			for _, row := range rows {
				d.cursor = link.Deletion{Sequence: binding.Get[int64](row, 0), Account: text(row, 1)}
			}
			d.loading, d.ready, d.pause = false, true, 0
		})
	})
}

// onCursor runs a statement on the cursor's table, and goes on with one of two functions.
func (r *instance) onCursor(sql string, params []any, again func(), then func(rows [][]any)) {
	r.query(sql, params, func(result storage.Result) any { return result.Rows }, func(result any, err error) {
		switch rows, _ := result.([][]any); {
		case r.phase != running:
		case err != nil:
			r.report(fmt.Errorf("the record of which deleted accounts it has heard of: %w", err))
			r.backOff(again)
		default:
			then(rows)
		}
	})
}

func (r *instance) backOff(again func()) {
	d := &r.deletions
	d.pause = min(max(2*d.pause, firstDeletionRetry), lastDeletionRetry)
	r.after(d.pause, again)
}

func (r *instance) after(pause time.Duration, run func()) {
	r.host.timers.add(&timer{owner: r, due: r.host.core.Now() + pause, run: run})
}

// deliverDeletion runs the handlers for the first of the batch, and moves the cursor when all have ended well.
func (r *instance) deliverDeletion() {
	h, d := r.host, &r.deletions
	if r.phase != running || len(d.batch) == 0 {
		return
	}
	next := d.batch[0]
	// A player who has yet to be removed could leave new data behind, and a long batch must not count as an overrun.
	if _, online := h.core.ByAccount(next.Account); online || h.Spent() {
		r.after(0, r.deliverDeletion)
		return
	}
	advance := func([][]any) {
		d.cursor, d.batch, d.pause = next, d.batch[1:], 0
		h.later(r.deliverDeletion)
	}
	handlers := r.deletionHandlers()
	left, failed := len(handlers), false
	conclude := func() {
		switch {
		case r.phase != running:
		case failed:
			r.backOff(r.deliverDeletion)
		case r.db == nil:
			advance(nil)
		default:
			r.onCursor(writeCursor, []any{next.Sequence, next.Account}, r.deliverDeletion, advance)
		}
	}
	for _, fn := range handlers {
		r.run(fn, func(_ []lua.LValue, err error) {
			failed = failed || err != nil
			if left--; left == 0 {
				h.later(conclude)
			}
		}, next.Account)
	}
}
