package maintenance

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"

	"dlmp/authsite/matchmaking"
)

// Cluster is what maintenance asks of a region's Kubernetes.
type Cluster interface {
	// Allocated lists the servers that carry a match's label.
	Allocated(ctx context.Context) ([]Server, error)
	// Delete succeeds also if the server is gone.
	Delete(ctx context.Context, name string) error
}

// Server is one that was allocated in a match's name.
type Server struct{ Name, Match string }

// sweep deletes the region's servers whose matches have no use for them.
func (m *Maintenance) sweep(ctx context.Context, region string) error {
	servers, err := m.clusters[region].Allocated(ctx)
	if err != nil {
		return err
	}
	rand.Shuffle(len(servers), func(i, j int) { servers[i], servers[j] = servers[j], servers[i] })
	return each(ctx, servers, func(ctx context.Context, s Server) error {
		match, err := m.store.Match(ctx, s.Match)
		if errors.Is(err, matchmaking.ErrUnknownMatch) {
			return nil
		} else if err != nil || match.Wants(s.Name, m.now()) {
			return err
		}
		if err := m.clusters[region].Delete(ctx, s.Name); err != nil {
			return fmt.Errorf("delete %s: %w", s.Name, err)
		}
		m.metrics.orphans.WithLabelValues(region).Inc()
		return nil
	})
}
