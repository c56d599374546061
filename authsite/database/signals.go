package database

import (
	"context"
	"sync"
	"time"
)

// Topic names something that can change. A signal carries no data: whoever wakes reads the tables.
type Topic string

// Standings is signalled when anything may have changed that decides whether and how an online player may play:
// accounts, devices, roles, bans or settings.
const Standings Topic = "standings"

// signalTimeout keeps a database that has fallen silent from holding a request, or the site's shutdown, over a hint.
const signalTimeout = 2 * time.Second

// Signal wakes those who watch a topic, in every site process. Call it after the commit.
//
// It is a hint that can be lost, and on SQLite it does not leave this process, so watchers also look now and then.
func (db *DB) Signal(ctx context.Context, topic Topic) {
	db.signals.raise(topic)
	if db.Shared() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), signalTimeout)
		defer cancel()
		_, _ = db.ExecContext(ctx, `SELECT pg_notify($1, $2)`, Schema, string(topic))
	}
}

// Watch returns a channel that is closed at the topic's next signal.
// Call it before reading the tables, so that no change falls between the two.
func (db *DB) Watch(topic Topic) <-chan struct{} { return db.signals.watch(topic) }

type signals struct {
	mu      sync.Mutex
	watched map[Topic]chan struct{}
}

func (s *signals) watch(topic Topic) <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.watched == nil {
		s.watched = map[Topic]chan struct{}{}
	}
	if s.watched[topic] == nil {
		s.watched[topic] = make(chan struct{})
	}
	return s.watched[topic]
}

func (s *signals) raise(topic Topic) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if watchers := s.watched[topic]; watchers != nil {
		close(watchers)
		delete(s.watched, topic)
	}
}

func (s *signals) raiseAll() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, watchers := range s.watched {
		close(watchers)
	}
	clear(s.watched)
}

// Await returns at a signal, after longest, or when ctx ends. With a nil signal it only pauses.
// It reports whether ctx has outlasted it.
func Await(ctx context.Context, signal <-chan struct{}, longest time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-signal:
	case <-time.After(longest):
	}
	return ctx.Err() == nil
}
