package maintenance

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"dlmp/authsite/matchmaking"
	"dlmp/authsite/matchmaking/allocator/kube"
)

const sweepPeriod, sweepTimeout = 15 * time.Second, time.Minute

// sweeper deletes one region's servers whose matches have no use for them. Agones never reclaims an allocated server.
// It is no job of River's, whose leader may be a process that does not serve the region.
type sweeper struct {
	*Maintenance
	region string
	// strangers are the servers of unknown matches that the last round found.
	strangers []string
}

// round reads each match after the list and just before the deletion, so a server that was bound meanwhile is known to be wanted.
// It leaves the server of an unknown match, which may be another installation's.
func (s *sweeper) round(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, sweepTimeout)
	defer cancel()
	cluster := s.clusters[s.region]
	servers, err := cluster.List(ctx)
	if err != nil {
		return err
	}
	servers = slices.DeleteFunc(servers, func(server kube.Server) bool { return server.Match == "" || !server.Usable() })
	rand.Shuffle(len(servers), func(i, j int) { servers[i], servers[j] = servers[j], servers[i] })
	known := s.strangers
	s.strangers = nil
	return each(ctx, servers, func(limited context.Context, server kube.Server) error {
		log := s.log.With("region", s.region, "server", server.Name, "match", server.Match)
		match, err := s.store.Match(limited, server.Match)
		if errors.Is(err, matchmaking.ErrUnknownMatch) {
			if s.strangers = append(s.strangers, server.Name); !slices.Contains(known, server.Name) {
				log.Warn("a server is allocated to a match that is not in this database, and is left alone")
			}
			return nil
		} else if err != nil || match.Wants(server.Name, s.now()) {
			return err
		}
		if err := cluster.Delete(ctx, server.Name); err != nil { // the client has its own timeout
			return fmt.Errorf("delete %s: %w", server.Name, err)
		}
		s.metrics.orphans.WithLabelValues(s.region).Inc()
		log.Info("an orphaned server was deleted", "state", match.State)
		return nil
	})
}
