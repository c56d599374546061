package live_test

import (
	"context"
	"net/http"
	"sync/atomic"
	"testing"

	"dlmp/authsite/database/dbtest"
	"dlmp/authsite/link"
	"dlmp/authsite/sitetest"
	"dlmp/authsite/token"
	"dlmp/gameserver/admission"
)

func TestPositionsAreSampledOnlyWhileSomeoneWatches(t *testing.T) {
	dbtest.Once(t)
	t.Parallel()
	var samples atomic.Int32
	s, turns := sitetest.New(t), make(chan struct{})
	s.Game(func(o *admission.LinkOptions) {
		o.Answer = func(ctx context.Context, c token.Command) (string, any, error) {
			switch c.Command {
			case link.QueryPositions:
				samples.Add(1)
			case link.QueryLog:
				select {
				case turns <- struct{}{}:
				case <-ctx.Done():
				}
			}
			return "", nil, nil
		}
	})
	// The console's stream asks as often as the map's, and so is this test's clock.
	owner := s.Owner()
	opened := make(chan *http.Response)
	go func() { opened <- owner.Open(http.MethodGet, "/admin/console/events", "") }()
	<-turns
	defer (<-opened).Body.Close()
	if <-turns; samples.Load() != 0 {
		t.Fatal("positions were asked for before anyone watched")
	}

	owner.Open(http.MethodGet, "/admin/map/events", "").Body.Close()
	<-turns
	watched := samples.Load()
	for range 3 {
		<-turns
	}
	if watched == 0 || samples.Load() > watched+1 { // The site may be slow to see the browser go.
		t.Errorf("%d samples while the map was open, and %d in the end", watched, samples.Load())
	}
}
