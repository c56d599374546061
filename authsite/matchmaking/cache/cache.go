// Package cache is all of matchmaking's use of Redis: who is present, and an index of the waiting tickets by rating.
// Everything in it expires or can be rebuilt, and nothing in it decides: PostgreSQL checks whatever it suggests.
// Of ours it imports only matchmaking.
package cache

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
	"github.com/redis/go-redis/v9/maintnotifications"
)

// patience bounds each call, so that a Redis that hangs is like one that is down.
const patience = 2 * time.Second

// Cache is one process's way to Redis. It is safe for concurrent use.
type Cache struct{ client *redis.Client }

// silence keeps the driver from logging each failed dial. Callers get the error, and log an outage once.
var silence = sync.OnceFunc(logging.Disable)

// Open takes a redis://, rediss:// or unix:// URL of one server, not of a cluster. It connects on first use,
// and again after an outage, so Redis need not be up yet.
func Open(url string) (*Cache, error) {
	options, err := redis.ParseURL(url)
	if err != nil {
		// The parser's own message may quote the password.
		return nil, errors.New("the URL is malformed; write it like redis://:password@host:6379/0 or unix:///path/to/socket")
	}
	silence()
	options.ContextTimeoutEnabled = true
	// One retry replaces a connection that has died. More would only hold up a player's request.
	options.MaxRetries, options.MinRetryBackoff, options.MaxRetryBackoff, options.DialerRetries = 1, -1, -1, 1
	// RESP3's pushes are of no use here, and looking for them costs system calls.
	options.Protocol, options.DisableIdentity = 2, true
	options.MaintNotificationsConfig = &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}
	return &Cache{redis.NewClient(options)}, nil
}

// Close closes the connections.
func (c *Cache) Close() error { return c.client.Close() }

// Ping reports whether Redis answers.
func (c *Cache) Ping(ctx context.Context) error {
	return c.send(ctx, func(p redis.Pipeliner) { p.Ping(ctx) })
}

// send runs commands in order, in one round trip. Each must be harmless to repeat.
func (c *Cache) send(ctx context.Context, queue func(p redis.Pipeliner)) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	p := c.client.Pipeline()
	queue(p)
	_, err := p.Exec(ctx)
	return err
}
