package allocator

import (
	"context"
	"crypto/ed25519"
	"encoding/base64"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"dlmp/authsite/database"
	"dlmp/authsite/matchmaking"
	"dlmp/authsite/matchmaking/allocator/kube"
)

// maxUnfit is how many fresh servers an attempt deletes for their keys, so that a fleet with a bad image is not used up.
const maxUnfit = 2

// attempt is one job. Requests are not idempotent and outlive their callers, so it goes by the label that each puts on its server:
// whatever bears the match's label is bound or deleted, whichever request, attempt or process took it.
type attempt struct {
	*Allocator
	region *region
	job    matchmaking.AllocateJob

	// strays says that servers may bear the label which this attempt has not seen, and doubtUntil how long more may appear.
	strays     bool
	doubtUntil time.Time
	// rejected are the servers that were offered and can never be bound. Unfit counts those that its own requests took.
	rejected []string
	unfit    int
}

// errOver means that the match is past this attempt.
var errOver = errors.New("the match needs no server from this attempt")

// run reports false if the job must be worked again.
func (t *attempt) run(ctx context.Context) bool {
	began := time.Now()
	asking, cancel := context.WithTimeout(ctx, t.options.Pace.Patience)
	defer cancel()
	outcome := "bound"
	switch err := t.obtain(ctx, asking); {
	case err == nil:
		t.metrics.seconds.WithLabelValues(t.region.id).Observe(time.Since(began).Seconds())
	case errors.Is(err, errOver):
		outcome = "stale"
	case ctx.Err() != nil:
		return false
	default:
		outcome = "failed"
		// If this is lost, the match's deadline does the same.
		_ = t.ask(ctx, func(ctx context.Context) error {
			return t.options.Store.AttemptFailed(ctx, t.job, err.Error(), requestError(err).Final, t.options.Now())
		})
	}
	if t.strays {
		t.sweep(ctx)
		if wait := time.Until(t.doubtUntil); wait > 0 && database.Await(ctx, nil, wait) {
			t.sweep(ctx)
		}
	}
	t.metrics.attempts.WithLabelValues(t.region.id, outcome).Inc()
	return true
}

// requestError returns the zero one for an error of another kind.
func requestError(err error) kube.Error {
	if failed, ok := errors.AsType[*kube.Error](err); ok {
		return *failed
	}
	return kube.Error{}
}

// obtain tries until asking ends, and returns the last fault. A server that it has by then is still bound.
func (t *attempt) obtain(ctx, asking context.Context) (fault error) {
	first := t.options.Pace.Pause
	for wait := first; ; wait = min(2*wait, 5*first) {
		err := t.try(ctx, asking)
		if err == nil || errors.Is(err, errOver) || requestError(err).Final || t.unfit >= maxUnfit {
			return err
		}
		// Neither the wait for an unanswered request nor the end of patience says what went wrong.
		if fault == nil || (asking.Err() == nil && !errors.Is(err, errWaiting)) {
			fault = err
		}
		if errors.Is(err, errWaiting) || errors.Is(err, kube.ErrContention) {
			wait = first
		}
		if !database.Await(asking, nil, max(wait/2+rand.N(wait), requestError(err).RetryAfter)) {
			return fault
		}
	}
}

var errWaiting = errors.New("a request with no answer may yet take a server")

// try binds a server that already has the label, or else asks for one.
func (t *attempt) try(ctx, asking context.Context) error {
	if m, err := t.match(ctx); err != nil {
		return err
	} else if m.State != matchmaking.Allocating || m.Attempt != t.job.Attempt {
		return errOver
	}
	if t.strays {
		for _, s := range t.find(asking) { // without the list, the request below still reclaims one
			if s.Usable() && !slices.Contains(t.rejected, s.Name) {
				if err := t.bind(ctx, s); !slices.Contains(t.rejected, s.Name) {
					return err
				}
			}
		}
	}
	if time.Now().Before(t.doubtUntil) {
		return errWaiting
	}
	// Agones would go on offering a rejected server until it has seen the deletion.
	s, err := t.region.cluster.Allocate(asking, t.job.Match, len(t.rejected) == 0)
	t.noteRequest(asking, err)
	if requestError(err).InDoubt {
		t.doubt()
	}
	if err != nil {
		return err
	}
	if err = t.bind(ctx, s); slices.Contains(t.rejected, s.Name) {
		t.unfit++
	}
	return err
}

func (t *attempt) doubt() { t.strays, t.doubtUntil = true, time.Now().Add(t.options.Pace.Doubt) }

func (t *attempt) match(ctx context.Context) (m *matchmaking.Match, err error) {
	err = t.ask(ctx, func(ctx context.Context) error {
		m, err = t.options.Store.Match(ctx, t.job.Match)
		return err
	})
	if refused(err) {
		return nil, errOver
	}
	return m, err
}

func (t *attempt) bind(ctx context.Context, s kube.Server) error {
	if key, err := base64.RawURLEncoding.Strict().DecodeString(s.Key); err != nil || len(key) != ed25519.PublicKeySize || base64.RawURLEncoding.EncodeToString(key) != s.Key {
		return t.reject(ctx, s, "bad_key", "published no key, or a malformed one")
	}
	err := t.ask(ctx, func(ctx context.Context) error {
		return t.options.Store.Bind(ctx, t.job, s.Name, s.Key, t.options.Now())
	})
	switch {
	case err == nil:
		return nil
	case errors.Is(err, matchmaking.ErrServerUsed):
		return t.reject(ctx, s, "used_key", "has a key that was bound before")
	}
	// It is not deleted here, since a later attempt may have bound it, or be about to.
	if t.strays = true; refused(err) {
		return errOver
	}
	return err
}

func (t *attempt) reject(ctx context.Context, s kube.Server, reason, why string) error {
	t.rejected = append(t.rejected, s.Name)
	t.remove(ctx, s.Name, reason)
	return fmt.Errorf("the server %s %s", s.Name, why)
}

// sweep deletes the servers with the match's label that it has no use for. What it misses is left to maintenance.
func (t *attempt) sweep(ctx context.Context) {
	servers := t.find(ctx)
	if len(servers) == 0 {
		return
	}
	m, err := t.match(ctx) // after the list, so that a server bound meanwhile is known to be wanted
	if err != nil && !errors.Is(err, errOver) {
		return
	}
	for _, s := range servers {
		if s.Usable() && (m == nil || !m.Wants(s.Name, t.options.Now())) {
			t.remove(ctx, s.Name, "unwanted")
		}
	}
}

func (t *attempt) find(ctx context.Context) []kube.Server {
	servers, err := t.region.cluster.Find(ctx, t.job.Match)
	if err != nil { // its success would not mean that allocations work
		_ = t.region.api.Note(ctx, err)
	}
	return servers
}

func (t *attempt) remove(ctx context.Context, server, reason string) {
	log := t.options.Log.With("region", t.region.id, "match", t.job.Match, "server", server, "reason", reason)
	if err := t.region.cluster.Delete(ctx, server); err != nil {
		t.strays = true
		log.WarnContext(ctx, "the allocator could not delete a server", "error", err)
		return
	}
	t.metrics.deleted.WithLabelValues(t.region.id, reason).Inc()
	log.InfoContext(ctx, "the allocator deleted a server")
}
