package maintenance

import (
	"context"
	"time"
)

const rebuildPeriod = time.Second

// rebuilder has the matchers index every waiting ticket again when Redis has lost its contents.
type rebuilder struct {
	*Maintenance
	// owed outlasts a failure of PostgreSQL, since Redis says only once that it was wiped.
	owed bool
}

func (r *rebuilder) round(ctx context.Context) (err error) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	if !r.owed {
		if r.owed, err = r.cache.Wiped(ctx); !r.owed {
			return err
		}
	}
	if err := r.store.LookAgain(ctx, r.now()); err != nil {
		return err
	}
	r.owed = false
	r.metrics.rebuilds.Inc()
	r.log.Info("Redis was empty, so the waiting tickets are being indexed again")
	return nil
}
