package app

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	"dlmp/cmd/app/config"
	"dlmp/cmd/app/control"
	"dlmp/gameserver/client"
	"dlmp/gameserver/client/bots"
)

const maxBots = 10_000

type botsCommand struct {
	Count     int              `default:"10" help:"How many bots."`
	Duration  time.Duration    `default:"30s" help:"How long they play, from the last spawn."`
	Transport client.Transport `default:"ws" enum:"ws,udp" help:"The carrier: ${enum}."`
	Scenario  bots.Scenario    `default:"roam" enum:"roam,crowd,drive,fight,race,mixed" help:"roam spreads them out; crowd keeps them all in view; drive takes vehicles; fight joins the deathmatch; race joins a lobby that a player has opened; mixed has some fight, drive and roam."`
}

func (c botsCommand) Validate() error {
	if c.Count < 1 || c.Count > maxBots {
		return fmt.Errorf("--count must be from 1 to %d", maxBots)
	}
	if c.Duration <= 0 {
		return errors.New("--duration must be above 0")
	}
	return nil
}

func (c botsCommand) Run(ctx context.Context, in *invocation) error {
	console := control.NewClient(in.dir)
	lease := console.Lease
	if c.Transport == client.UDP {
		lease = console.LeaseForUDP
	}
	endpoint, release, err := lease(ctx)
	if err != nil {
		return err
	}
	defer release()
	if c.Transport == client.UDP && endpoint.UDP == "" {
		return errors.New("the server has no UDP socket; see game.udp_listen, or use --transport ws")
	}
	web, err := localClient(endpoint)
	if err != nil {
		return err
	}
	defer web.CloseIdleConnections()
	var told sync.Map
	report := bots.Run(ctx, bots.Options{
		Origin: endpoint.Origin, Site: endpoint.Site, HTTPClient: web, Secret: endpoint.BotSecret, Count: c.Count, Duration: c.Duration, Scenario: c.Scenario,
		Transport: c.Transport, UDPAddress: endpoint.UDP,
		Delayed: func(refusal *client.SiteError) {
			if _, again := told.LoadOrStore(refusal.Message, true); !again {
				fmt.Fprintln(in.Stderr, "Bots are waiting to log in. The site says:", refusal.Message)
			}
		},
		Unspawned: sync.OnceFunc(func() {
			fmt.Fprintln(in.Stderr, "Bots are waiting to spawn. Does a game mode that grants spawns run, such as freeroam?")
		}),
		Teleport: func(ctx context.Context, player uint32, to [3]float64) {
			// A bot that the server does not move walks from where it is.
			_, _, _ = console.Run(ctx, fmt.Sprintf("teleport %d %.3f %.3f %.3f", player, to[0], to[1], to[2]))
		},
	})
	in.print(describeBots(report), report)
	if ctx.Err() != nil {
		return errors.New("the run was interrupted")
	}
	var failures []error
	for _, message := range slices.Sorted(maps.Keys(report.Errors)) {
		failures = append(failures, fmt.Errorf("%d of %d bots: %s", report.Errors[message], c.Count, message))
	}
	return errors.Join(failures[:min(len(failures), 5)]...)
}

func describeBots(r bots.Report) string {
	text := fmt.Sprintf("%d of %d bots spawned and %d dropped. In %.1f s they received %d states, at %.0f bytes a second each.",
		r.Spawned, r.Count, r.Dropped, r.Seconds, r.StatesReceived, r.BytesPerClientPerSecond)
	if r.Resumes > 0 {
		text += fmt.Sprintf(" They resumed %d times.", r.Resumes)
	}
	if r.Tally != (client.Tally{Poses: r.Poses}) {
		text += fmt.Sprintf("\nShots %d, hits %d, kills %d, deaths %d, metres driven %.0f, corrections %d.",
			r.Shots, r.Hits, r.Kills, r.Deaths, r.MetresDriven, r.Corrections)
	}
	return text
}

// localClient sends requests for the server to its own port, whatever proxy or name stands before its public URL,
// and there trusts only the certificate that the server has named. A site in another process is reached as the server reaches it.
func localClient(e control.Endpoint) (*http.Client, error) {
	site, err := siteTransport(config.Config{Site: config.Site{CAFile: e.SiteCAFile}})
	return &http.Client{Transport: localTransport{endpoint: e, site: site, own: &http.Transport{
		MaxIdleConnsPerHost: 64,
		TLSClientConfig: &tls.Config{
			InsecureSkipVerify: true, //nolint:gosec // VerifyConnection pins the certificate instead
			VerifyConnection: func(state tls.ConnectionState) error {
				if !bytes.Equal(state.PeerCertificates[0].Raw, e.Certificate) {
					return errors.New("something other than the server answers on its port")
				}
				return nil
			},
		},
	}}}, err
}

type localTransport struct {
	own, site *http.Transport
	endpoint  control.Endpoint
}

func (t localTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.URL.Scheme+"://"+r.URL.Host == t.endpoint.Site {
		return t.site.RoundTrip(r)
	}
	local := r.Clone(r.Context())
	local.Header.Set(control.PassHeader, t.endpoint.Pass)
	local.Host, local.URL.Host, local.URL.Scheme = r.URL.Host, t.endpoint.Address, "https"
	if t.endpoint.Certificate == nil {
		local.URL.Scheme = "http"
	}
	return t.own.RoundTrip(local)
}

func (t localTransport) CloseIdleConnections() {
	t.own.CloseIdleConnections()
	t.site.CloseIdleConnections()
}
