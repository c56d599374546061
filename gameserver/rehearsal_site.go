package gameserver

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"time"

	"dlmp/authsite/link"
	"dlmp/gameserver/protocol"
	"dlmp/gameserver/script"
)

// Tab is a scripted admin's browser tab at a resource's page. As time passes it keeps the page open, and opens it again after a restart.
type Tab struct {
	script.PageRequest
	// Hidden makes it ask nothing more by itself, as a browser that has gone.
	Hidden bool

	rehearsal *Rehearsal
	lastID    int
	watching  bool
}

// OpenPage has an admin open the page named "resource.view".
func (r *Rehearsal) OpenPage(admin script.Admin, page string) (*Tab, error) {
	t := &Tab{rehearsal: r, PageRequest: script.PageRequest{Admin: admin, Page: page, Key: strconv.Itoa(len(r.tabs))}}
	r.tabs = append(r.tabs, t)
	_, err := t.Content()
	t.Hidden = err != nil
	return t, err
}

// Content returns what the page shows, once it has anything to show.
func (t *Tab) Content() (string, error) {
	r := t.rehearsal
	for end := r.now + time.Minute; r.now < end; r.Advance(r.interval) {
		var news link.PageNews
		r.Settle()
		err := r.Await(func(done func(error)) {
			r.Host.WatchPage(t.PageRequest, 0, func(n link.PageNews, err error) {
				news = n
				done(err)
			})
		})
		switch {
		case err != nil:
			return "", err
		case news.Problem != "":
			return "", errors.New(news.Problem)
		case news.Frame != nil:
			return news.Frame.Content, nil
		}
	}
	return "", errors.New("the page did not open within a minute")
}

// Submit sends an action, and returns its messages by field: none when it succeeded. An empty id is replaced by a new one.
func (t *Tab) Submit(action string, fields map[string]any, id string) (map[string]string, error) {
	if fields == nil {
		fields = map[string]any{}
	}
	data, err := json.Marshal(fields)
	if err != nil {
		return nil, err
	}
	t.lastID++
	r, problems := t.rehearsal, map[string]string{}
	m := protocol.ViewAction{ID: cmp.Or(id, t.Key+"-"+strconv.Itoa(t.lastID)), Name: action, Fields: string(data)}
	r.Advance(r.interval)
	return problems, r.Await(func(done func(error)) {
		r.Host.ActOnPage(t.PageRequest, m, func(answer link.PageAnswer, err error) {
			for _, problem := range answer.Errors {
				problems[problem.Field] = problem.Message
			}
			done(err)
		})
	})
}

// Close leaves the page.
func (t *Tab) Close() error {
	t.Hidden = true
	return t.rehearsal.Await(func(done func(error)) { done(t.rehearsal.Host.ClosePage(t.PageRequest)) })
}

// DeleteAccount removes the account's player, if it is online, and lets one step's time pass, in which the resources hear of it.
func (r *Rehearsal) DeleteAccount(account string) {
	r.deleted = append(r.deleted, link.Deletion{Sequence: int64(len(r.deleted) + 1), Account: account})
	r.Queue(func() {
		if id, online := r.Core.ByAccount(account); online {
			r.Core.Remove(id, protocol.Disconnect{Cause: protocol.CauseKicked, Reason: "Your account was deleted."})
		}
	})
	r.Advance(r.interval)
}

// playSite queues what the site and the admins' browsers would ask in a step.
func (r *Rehearsal) playSite() {
	for _, t := range r.tabs {
		if !t.Hidden && !t.watching {
			t.watching = true
			r.Queue(func() { r.Host.WatchPage(t.PageRequest, 0, func(link.PageNews, error) { t.watching = false }) })
		}
	}
	if len(r.deleted) == 0 {
		return
	}
	r.Queue(func() {
		for _, cursor := range r.Host.TakeDeletions(link.Deletions{}) {
			rest := r.deleted[slices.Index(r.deleted, cursor)+1:]
			r.Host.TakeDeletions(link.Deletions{After: cursor, List: rest[:min(len(rest), link.MaxDeletions)]})
		}
	})
}
