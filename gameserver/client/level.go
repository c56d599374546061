package client

import (
	"cmp"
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

// sharedMap is a map that the clients of one process share, so that a thousand bots download and index it once.
type sharedMap struct {
	turn   chan struct{} // holds a token while a client reads or loads solids
	solids *maps.Solids
}

// level is one client's hold on the map.
type level struct {
	held     *sharedMap // the one whose solids the game has
	fetching bool
}

// sharedMaps has each map by its hash, for as long as a client holds it.
var sharedMaps = struct {
	sync.Mutex
	byHash map[string]weak.Pointer[sharedMap]
}{byHash: map[string]weak.Pointer[sharedMap]{}}

func sharedMapOf(hash string) *sharedMap {
	sharedMaps.Lock()
	defer sharedMaps.Unlock()
	l := sharedMaps.byHash[hash].Value()
	if l == nil {
		stdmaps.DeleteFunc(sharedMaps.byHash, func(_ string, p weak.Pointer[sharedMap]) bool { return p.Value() == nil })
		l = &sharedMap{turn: make(chan struct{}, 1)}
		sharedMaps.byHash[hash] = weak.Make(l)
	}
	return l
}

// Map downloads the map's JSON document and checks it against its hash. It is nil when the server has no map.
func (c *Client) Map(ctx context.Context) ([]byte, error) {
	var (
		world, tried *protocol.World
		data         []byte
		failure      error
	)
	for {
		if err := c.await(ctx, func() bool { world = c.hidden.world; return world != nil }); err != nil || world.Map == "" {
			return nil, cmp.Or(failure, err)
		}
		if world == tried {
			return nil, failure
		}
		if data, failure = c.download(ctx, world.Map); failure == nil { // otherwise it may just have been replaced
			return data, nil
		}
		tried = world
	}
}

func (c *Client) download(ctx context.Context, hash string) ([]byte, error) {
	data, err := c.getDespiteDrops(ctx, "/maps/"+hash+".json", maxMapBytes)
	if sum := sha256.Sum256(data); err == nil && hex.EncodeToString(sum[:]) != hash {
		return nil, errors.New("the map does not match its hash")
	}
	return data, err
}

// changeWorld begins to load the map that the server has named. A client that has a map plays on in it meanwhile. The caller holds mu.
func (c *Client) changeWorld(world *protocol.World) {
	h := &c.hidden
	if h.level == nil {
		h.level = &level{}
	}
	if h.world, h.loadErr = world, nil; world.Map == "" {
		h.level.held, c.game.solids, c.game.loading = nil, nil, false
		return
	}
	if c.game.loading = h.level.held == nil; !h.level.fetching {
		ctx, cancel := context.WithCancel(context.Background())
		h.level.fetching, h.stopLoading = true, cancel
		c.loaders.Go(func() {
			defer cancel()
			for next := world; next != nil; {
				next = c.fetch(ctx, next)
			}
		})
	}
}

// fetch loads one map, and returns the one that the server has named since, if any.
// Finishing each before the next means that a stream of edits cannot keep every map from arriving.
func (c *Client) fetch(ctx context.Context, world *protocol.World) (next *protocol.World) {
	limited, cancel := context.WithTimeout(ctx, mapTimeout)
	defer cancel()
	shared := sharedMapOf(world.Map)
	solids, err := c.load(limited, shared, world.Map)
	c.mu.Lock()
	defer c.mu.Unlock()
	defer c.wake()
	switch h := &c.hidden; {
	case h.world.Map == "":
	case err == nil:
		h.level.held, c.game.solids, c.game.loading = shared, solids, false
	case h.world == world:
		h.level.held, c.game.solids, c.game.loading, h.loadErr = nil, nil, true, fmt.Errorf("the map did not load: %w", err)
	}
	if next = c.hidden.world; next == world || next.Map == "" || ctx.Err() != nil {
		c.hidden.level.fetching = false
		return nil
	}
	return next
}

func (c *Client) load(ctx context.Context, l *sharedMap, hash string) (*maps.Solids, error) {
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
