package client

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	stdmaps "maps"
	"sync"
	"time"
	"weak"

	"dlmp/gameserver/maps"
	"dlmp/gameserver/protocol"
)

const (
	maxMapBytes = 64 << 20
	mapTimeout  = 2 * time.Minute
)

// level is a map that the clients of one process share, so that a thousand bots download and index it once.
type level struct {
	turn   chan struct{} // holds a token while a client reads or loads solids
	solids *maps.Solids
}

// levels has each level by its hash, for as long as a client holds it.
var levels = struct {
	sync.Mutex
	byHash map[string]weak.Pointer[level]
}{byHash: map[string]weak.Pointer[level]{}}

func levelOf(hash string) *level {
	levels.Lock()
	defer levels.Unlock()
	l := levels.byHash[hash].Value()
	if l == nil {
		stdmaps.DeleteFunc(levels.byHash, func(_ string, p weak.Pointer[level]) bool { return p.Value() == nil })
		l = &level{turn: make(chan struct{}, 1)}
		levels.byHash[hash] = weak.Make(l)
	}
	return l
}

// Map downloads the map's JSON document and checks it against its hash. It is nil when the server has no map.
func (c *Client) Map(ctx context.Context) ([]byte, error) {
	var world *protocol.World
	if err := c.await(ctx, func() bool { world = c.hidden.world; return world != nil }); err != nil || world.Map == "" {
		return nil, err
	}
	return c.download(ctx, world.Map)
}

func (c *Client) download(ctx context.Context, hash string) ([]byte, error) {
	data, err := c.get(ctx, "/maps/"+hash+".json", maxMapBytes)
	if sum := sha256.Sum256(data); err == nil && hex.EncodeToString(sum[:]) != hash {
		return nil, errors.New("the map does not match its hash")
	}
	return data, err
}

// changeWorld begins to load the map that the server has named. The caller holds mu.
func (c *Client) changeWorld(world *protocol.World) {
	h := &c.hidden
	h.stopLoading()
	h.world, h.level, h.loadErr = world, nil, nil
	if c.game.solids, c.game.loading = nil, world.Map != ""; !c.game.loading {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), mapTimeout)
	l := levelOf(world.Map)
	h.level, h.stopLoading = l, cancel
	c.loaders.Go(func() {
		defer cancel()
		solids, err := c.load(ctx, l, world.Map)
		c.mu.Lock()
		defer c.mu.Unlock()
		if h.world != world {
			return
		}
		if c.game.solids, c.game.loading = solids, err != nil; err != nil {
			h.loadErr = fmt.Errorf("the map did not load: %w", err)
		}
		c.wake()
	})
}

func (c *Client) load(ctx context.Context, l *level, hash string) (*maps.Solids, error) {
	select {
	case l.turn <- struct{}{}:
		defer func() { <-l.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if l.solids == nil {
		data, err := c.download(ctx, hash)
		if err != nil {
			return nil, err
		}
		document, err := maps.Parse(data)
		if err != nil {
			return nil, err
		}
		l.solids = maps.NewSolids(document)
	}
	return l.solids, nil
}
