// Package bots runs a crowd of real clients against a server. They log in as any player does, and walk,
// drive and fight. It knows the server only through the public client.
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

	"golang.org/x/sync/errgroup"

	"dlmp/gameserver/client"
)

const (
	// joinsAtOnce keeps the bots within the server's cap on PreAuth, and the site's on password hashes.
	joinsAtOnce = 64
	joinTimeout = 2 * time.Minute
	// slowSpawn is how long a bot waits for its spawn before it says so.
	slowSpawn = 5 * time.Second
	// botsPerPace is how many one goroutine steps.
	botsPerPace = 500
	// manyRoamers is the fewest that are scattered.
	manyRoamers = 200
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
	// Wait, if set, lets the duration pass in place of the real clock.
	Wait func(context.Context, time.Duration)
	// Delayed, if set, hears of each refusal that a bot waits out. Several goroutines call it at once.
	Delayed func(*client.SiteError)
	// Unspawned, if set, hears of each bot whose spawn is long in coming. Several goroutines call it at once.
	Unspawned func()
	// Teleport, if set, asks the server to move a player. Many that roam are scattered by it, since walking out of each other's view takes minutes.
	Teleport func(ctx context.Context, player uint32, to [3]float64)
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
	index   int
	mind    *Bot
	playing atomic.Bool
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

// advance takes each bot that has not failed through one stage of joining.
func advance(ctx context.Context, bots []bot, stage func(context.Context, *bot) error) {
	var joining errgroup.Group
	joining.SetLimit(joinsAtOnce)
	for i := range bots {
		if b := &bots[i]; b.err == nil {
			joining.Go(func() error {
				ctx, cancel := context.WithTimeout(ctx, joinTimeout)
				defer cancel()
				if b.err = stage(ctx, b); b.err != nil && b.client != nil {
					b.client.Close()
					b.client = nil
				}
				return nil
			})
		}
	}
	_ = joining.Wait() // each bot has its own error
}

// Run joins the bots, moves them for the duration or until ctx ends, and has them leave.
// All log in before any spawns, since those in play would take the time that password hashes need.
func Run(ctx context.Context, o Options) Report {
	bots := make([]bot, o.Count)
	for i, mind := range New(o.Scenario, o.Count, rand.Uint64()) {
		bots[i].index, bots[i].mind = i, mind
	}
	advance(ctx, bots, o.join)

	moving, stop := context.WithCancel(ctx)
	var movers sync.WaitGroup
	for i := range bots {
		if c := bots[i].client; c != nil { // any knows the server's step
			for some := range slices.Chunk(bots, botsPerPace) {
				movers.Go(func() { play(moving, some, c.StepInterval()) })
			}
			break
		}
	}
	advance(ctx, bots, o.spawn)

	report, began := Report{Count: o.Count, Errors: map[string]int{}}, time.Now()
	for i := range bots {
		if b := &bots[i]; b.err == nil {
			b.before = b.counts()
			report.Spawned++
		}
	}
	if o.Wait == nil {
		o.Wait = pause
	}
	if report.Spawned > 0 {
		o.Wait(ctx, o.Duration)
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

func (o Options) join(ctx context.Context, b *bot) (err error) {
	b.client, err = client.Dial(ctx, o.Origin, client.Options{
		HTTPClient: o.HTTPClient, Site: o.Site, Transport: o.Transport, UDPAddress: o.UDPAddress,
		DeviceKey: func(server ed25519.PublicKey) (ed25519.PrivateKey, error) {
			return ed25519.NewKeyFromSeed(o.derive("device "+string(server), b.index)), nil
		},
	})
	if err != nil {
		return err
	}
	// The end of the name comes from the secret, so that nobody can take a bot's name before it does.
	return LogIn(ctx, b.client, client.Credentials{
		Name:     fmt.Sprintf("bot%d-%x", b.index+1, o.derive("name", b.index)[:2]),
		Password: base64.RawURLEncoding.EncodeToString(o.derive("password", b.index)),
		Bot:      true,
		Remember: true,
	}, o.Delayed)
}

func (o Options) spawn(ctx context.Context, b *bot) error {
	if o.Unspawned != nil {
		defer time.AfterFunc(slowSpawn, o.Unspawned).Stop()
	}
	if err := b.client.Spawn(ctx); errors.Is(err, context.DeadlineExceeded) {
		return errors.New("the game mode did not grant a spawn")
	} else if err != nil {
		return err
	}
	if o.Teleport != nil && o.Scenario == Roam && o.Count >= manyRoamers {
		var (
			player uint32
			place  [3]float64
			found  bool
		)
		_ = b.client.Play(func(g *client.Game) { // the report asks the client how the session ended
			self := g.Self()
			solids, _ := g.Solids()
			player = self.Player
			place, found = b.mind.landing(terrainOf(solids, self.Pose.Position[2]), self.Pose.Position)
		})
		if found {
			o.Teleport(ctx, player, place)
		}
	}
	b.playing.Store(true)
	return nil
}

// LogIn tries what costs the site least first: the remembered device, then a new account, then the password of the one
// that exists. It waits as long as the site asks it to, and tells delayed, unless that is nil.
func LogIn(ctx context.Context, c *client.Client, credentials client.Credentials, delayed func(*client.SiteError)) error {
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
			if delayed != nil {
				delayed(refusal)
			}
			if pause(ctx, max(refusal.RetryAfter, time.Second)); ctx.Err() != nil {
				return err
			}
		default:
			return err
		}
	}
}
