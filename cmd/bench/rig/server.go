//go:build linux

package rig

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"syscall"
)

// Serve starts "dlmp serve" in the folder, whose server.toml must turn the metrics and profiles on.
func (f Folder) Serve(ctx context.Context, dlmp string, variables ...string) (p *Program, origin string, monitor Monitor, err error) {
	cmd := f.Command(dlmp, "serve")
	cmd.Env = append(cmd.Env, variables...)
	p, err = f.Launch(ctx, "server", syscall.SIGTERM, cmd, `(?s)url=(http://\S+)/metrics.*Play +(\S+)/play`)
	if err != nil {
		return nil, "", "", err
	}
	return p, p.Ready[2], Monitor(p.Ready[1]), nil
}

// Monitor is the origin of a server's metrics and profiles.
type Monitor string

// Fetch returns what is served at a path.
func (m Monitor) Fetch(ctx context.Context, path string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, string(m)+path, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept-Encoding", "identity") // a compressor would take a megabyte of the memory that is measured
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s: %s", request.URL, response.Status)
	}
	return io.ReadAll(response.Body)
}

// Scrape returns the value of every series, by its name with any labels. It fails unless the needed ones are among them.
func (m Monitor) Scrape(ctx context.Context, needed ...string) (map[string]float64, error) {
	page, err := m.Fetch(ctx, "/metrics")
	if err != nil {
		return nil, err
	}
	found := map[string]float64{}
	for line := range strings.SplitSeq(string(page), "\n") {
		if gap := strings.LastIndexByte(line, ' '); gap > 0 && line[0] != '#' {
			if found[line[:gap]], err = strconv.ParseFloat(line[gap+1:], 64); err != nil {
				return nil, fmt.Errorf("the server's metrics: %w", err)
			}
		}
	}
	for _, name := range needed {
		if _, has := found[name]; !has {
			return nil, fmt.Errorf("the server has no metric %s", name)
		}
	}
	return found, nil
}

// Collect has the server collect its garbage twice, since a sync.Pool outlasts one collection.
// It returns the heap's profile as text, which needs no compressor.
func (m Monitor) Collect(ctx context.Context) (profile []byte, err error) {
	for i := 0; i < 2 && err == nil; i++ {
		profile, err = m.Fetch(ctx, "/debug/pprof/heap?gc=1&debug=1")
	}
	return profile, err
}
