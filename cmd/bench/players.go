//go:build linux

package main

import (
	"context"
	"crypto/ed25519"
	"crypto/sha256"
	"fmt"
	"net"
	"net/http"
	"sync/atomic"

	"dlmp/cmd/bench/rig"
	"dlmp/gameserver/client"
)

const joinsAtOnce = 64

// wire is an HTTP client that counts the bytes of TCP that it reads, and so the framing of a WebSocket too.
type wire struct {
	http.Client
	received atomic.Int64
}

type countedConn struct {
	net.Conn
	received *atomic.Int64
}

func (c countedConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	c.received.Add(int64(n))
	return n, err
}

func newWire() *wire {
	w := &wire{}
	w.Transport = &http.Transport{MaxIdleConnsPerHost: joinsAtOnce, DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, network, address)
		return countedConn{conn, &w.received}, err
	}}
	return w
}

// dial connects a device. The same name is the same device, and so the same guest, in every run.
func (w *wire) dial(ctx context.Context, server target, device string, o client.Options) (*client.Client, error) {
	o.HTTPClient = &w.Client
	o.DeviceKey = func(ed25519.PublicKey) (ed25519.PrivateKey, error) {
		seed := sha256.Sum256([]byte(device))
		return ed25519.NewKeyFromSeed(seed[:]), nil
	}
	return client.Dial(ctx, server.address, o)
}

// party is clients that have been admitted.
type party []*client.Client

// admit logs guests in, from the one numbered first. It leaves only their game connections open. options may be nil.
func (w *wire) admit(ctx context.Context, server target, first, count int, options func(i int) client.Options) (party, error) {
	defer w.CloseIdleConnections()
	p := make(party, count)
	err := rig.Each(numbers(count), joinsAtOnce, func(i int) (err error) {
		name, o := fmt.Sprint("walker", first+i), client.Options{}
		if options != nil {
			o = options(i)
		}
		if p[i], err = w.dial(ctx, server, name, o); err == nil {
			err = p[i].Login(ctx, client.Guest{Name: name})
		}
		return err
	})
	if err != nil {
		p.leave()
		return nil, fmt.Errorf("logging in %d guests: %w", count, err)
	}
	return p, nil
}

// dropped counts those whose session has ended, or has had to be resumed.
func (p party) dropped() (count int) {
	for _, c := range p {
		if c.Err() != nil || c.Resumes() > 0 || c.Reconnecting() {
			count++
		}
	}
	return count
}

func (p party) leave() {
	_ = rig.Each(p, len(p), func(c *client.Client) error {
		if c != nil {
			c.Close()
		}
		return nil
	})
}

func numbers(count int) []int {
	all := make([]int, count)
	for i := range all {
		all[i] = i
	}
	return all
}
