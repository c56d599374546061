package client

import (
	"context"
	"errors"
	"io"
	"net"
	"sync"
)

// maxNetworkFailures is how often a download may fail on the network though the session carries on.
const maxNetworkFailures = 3

// getDespiteDrops starts a download again whenever the session resumes, since it may have failed or be hanging
// on the network that was lost. A failure of the network counts only once the server has been heard since.
func (c *Client) getDespiteDrops(ctx context.Context, path string, limit int64) ([]byte, error) {
	for failures := 0; ; {
		resumes := c.Resumes()
		data, err := c.getUntil(ctx, path, limit, func() bool { return c.Resumes() != resumes })
		_, network := errors.AsType[net.Error](err)
		switch {
		case err == nil || ctx.Err() != nil:
			return data, err
		case c.Resumes() != resumes:
			continue
		case !network && !errors.Is(err, io.ErrUnexpectedEOF):
			return nil, err
		}
		heard := c.conn.BytesReceived()
		if failures++; failures == maxNetworkFailures || c.await(ctx, func() bool { return c.conn.BytesReceived() != heard }) != nil {
			return nil, err
		}
	}
}

// getUntil is a download that ends early when stale holds.
func (c *Client) getUntil(ctx context.Context, path string, limit int64, stale func() bool) ([]byte, error) {
	var watcher sync.WaitGroup
	defer watcher.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	watcher.Go(func() {
		if c.await(ctx, stale) == nil {
			cancel()
		}
	})
	return c.get(ctx, path, limit)
}
