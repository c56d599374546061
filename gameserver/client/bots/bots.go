// Package bots runs a crowd of real clients against a server. They log in as any player does, and walk,
// drive and fight. It knows the server only through the public client, and imports that and maps.
package bots

import (
	"context"
	"crypto/ed25519"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"dlmp/gameserver/client"
)

const (
	// joinsAtOnce keeps the bots within the server's cap on PreAuth, and the site's on password hashes.
	joinsAtOnce = 64
	joinTimeout = 2 * time.Minute
	// botsPerPace is how many one goroutine steps.
	botsPerPace = 500
)

// Options describe a run.
type Options struct {
	Origin     string
	Site       string // its origin, when that is not the server's
	HTTPClient *http.Client
	Transport  client.Transport
	UDPAddress string // as in [client.Options]
	Secret     []byte // gives the bots their names, passwords and device keys, so the same secret reuses the same accounts
	Count      int
	Duration   time.Duration // from the last spawn
	Scenario   Scenario
}

// Report is what a run measured. The traffic and the tally, which sums all bots, are those of the timed part.
type Report struct {
	Count                   int     `json:"count"`
	Spawned                 int     `json:"spawned"`
	Dropped                 int     `json:"dropped"` // spawned, and disconnected before the end
	Resumes                 int     `json:"resumes"` // drops that a session outlasted, since each bot joined
	StatesReceived          int64   `json:"states_received"`
	BytesPerClientPerSecond float64 `json:"bytes_per_client_per_second"`
	Seconds                 float64 `json:"seconds"`
	client.Tally
	Errors map[string]int `json:"errors,omitempty"` // how many bots met each
}

type bot struct {
	client  *client.Client // nil when it did not spawn
	mind    *Bot
	playing atomic.Bool // client is set
	err     error
	before  counts
}

// counts is the little of a bot's state that a report needs.
type counts struct {
	client.Tally
	snapshots, bytes int64
}

func (b *bot) counts() counts {
	s := b.client.State()
	return counts{s.Tally, s.Snapshots, s.Bytes}
}

// play steps the bots that have spawned, until ctx ends.
func play(ctx context.Context, bots []bot, interval time.Duration) {
	Pace(ctx, len(bots), interval, func(i int) {
		if b := &bots[i]; b.playing.Load() {
			_ = b.client.Play(b.mind.Step) // the report asks the client how the session ended
		}
	})
}

// Run joins the bots, moves them for the duration or until ctx ends, and has them leave.
func Run(ctx context.Context, o Options) Report {
	moving, stop := context.WithCancel(ctx)
	var joining, movers sync.WaitGroup
	slots := make(chan struct{}, joinsAtOnce)
	bots, minds := make([]bot, o.Count), New(o.Scenario, o.Count, rand.Uint64())
	var begin sync.Once // the first to spawn knows the server's step
	for i := range bots {
		bots[i].mind = minds[i]
		slots <- struct{}{}
		joining.Go(func() {
			defer func() { <-slots }()
			b := &bots[i]
			if b.client, b.err = o.join(ctx, i); b.err == nil {
				b.playing.Store(true)
				begin.Do(func() {
					for some := range slices.Chunk(bots, botsPerPace) {
						movers.Go(func() { play(moving, some, b.client.StepInterval()) })
					}
				})
			}
		})
	}
	joining.Wait()

	report := Report{Count: o.Count, Errors: map[string]int{}}
	for i := range bots {
		if b := &bots[i]; b.err == nil {
			b.before = b.counts()
			report.Spawned++
		}
	}
	began := time.Now()
	if report.Spawned > 0 {
		pause(ctx, o.Duration)
	}
	report.measure(bots, time.Since(began))

	stop()
	for i := range bots {
		if c := bots[i].client; c != nil {
			movers.Go(c.Close)
		}
	}
	movers.Wait()
	return report
}

func (r *Report) measure(bots []bot, elapsed time.Duration) {
	var bytes int64
	for i := range bots {
		b := &bots[i]
		if b.err == nil {
			after := b.counts()
			r.StatesReceived += after.snapshots - b.before.snapshots
			bytes += after.bytes - b.before.bytes
			r.Resumes += b.client.Resumes()
			r.Poses += after.Poses - b.before.Poses
			r.Shots += after.Shots - b.before.Shots
			r.Hits += after.Hits - b.before.Hits
			r.Kills += after.Kills - b.before.Kills
			r.Deaths += after.Deaths - b.before.Deaths
			r.MetresDriven += after.MetresDriven - b.before.MetresDriven
			r.Corrections += after.Corrections - b.before.Corrections
			if b.err = b.client.Err(); b.err != nil {
				r.Dropped++
			}
		}
		if b.err != nil {
			r.Errors[b.err.Error()]++
		}
	}
	if r.Seconds = elapsed.Seconds(); r.Spawned > 0 && elapsed > 0 {
		r.BytesPerClientPerSecond = float64(bytes) / float64(r.Spawned) / r.Seconds
	}
}

func pause(ctx context.Context, d time.Duration) {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
	case <-ctx.Done():
	}
}

func (o Options) derive(purpose string, index int) []byte {
	mac := hmac.New(sha256.New, o.Secret)
	fmt.Fprintf(mac, "%s %d", purpose, index)
	return mac.Sum(nil)
}

func (o Options) join(ctx context.Context, index int) (*client.Client, error) {
	ctx, cancel := context.WithTimeout(ctx, joinTimeout)
	defer cancel()
	c, err := client.Dial(ctx, o.Origin, client.Options{
		HTTPClient: o.HTTPClient, Site: o.Site, Transport: o.Transport, UDPAddress: o.UDPAddress,
		DeviceKey: func(server ed25519.PublicKey) (ed25519.PrivateKey, error) {
			return ed25519.NewKeyFromSeed(o.derive("device "+string(server), index)), nil
		},
	})
	if err != nil {
		return nil, err
	}
	// The end of the name comes from the secret, so that nobody can take a bot's name before it does.
	err = login(ctx, c, client.Credentials{
		Name:     fmt.Sprintf("bot%d-%x", index+1, o.derive("name", index)[:2]),
		Password: base64.RawURLEncoding.EncodeToString(o.derive("password", index)),
		Bot:      true,
		Remember: true,
	})
	if err == nil {
		if err = c.Spawn(ctx); errors.Is(err, context.DeadlineExceeded) {
			err = errors.New("the game mode did not grant a spawn")
		}
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// login tries what costs the site least first: the remembered device, then a new account, then the password of the one
// that exists. It waits as long as the site asks it to.
func login(ctx context.Context, c *client.Client, credentials client.Credentials) error {
	for proof := client.Proof(client.Remembered{}); ; {
		err := c.Login(ctx, proof)
		refusal, _ := errors.AsType[*client.SiteError](err)
		switch {
		case errors.Is(err, client.ErrNotRemembered):
			credentials.Register = true
			proof = credentials
		case refusal != nil && refusal.Code == "name_taken" && credentials.Register:
			credentials.Register = false
			proof = credentials
		case refusal != nil && refusal.Code == "busy":
			pause(ctx, max(refusal.RetryAfter, time.Second))
		default:
			return err
		}
	}
}
