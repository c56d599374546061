package app

import (
	"context"
	"strings"

	"github.com/prometheus/client_golang/prometheus"

	"dlmp/authsite/matchmaking/allocator"
	"dlmp/authsite/matchmaking/allocator/kube"
	"dlmp/authsite/matchmaking/maintenance"
	"dlmp/authsite/matchmaking/matcher"
	"dlmp/cmd/app/config"
)

func (r *roles) add(name string, run func(context.Context) error, metrics ...prometheus.Collector) {
	r.runs[name] = run
	r.registry.MustRegister(metrics...)
}

// openWorkers makes the roles that no request reaches.
func (r *roles) openWorkers() error {
	if r.has(matcherRole) {
		role := matcher.New(matcher.Options{Store: r.record, Cache: r.cache, Log: r.log.With("role", matcherRole)})
		r.add(matcherRole, role.Run, role.Collector())
	}
	if r.local {
		if err := r.openLocalCluster(); err != nil {
			return err
		}
	}
	for _, cluster := range r.clusters {
		r.closers = append(r.closers, cluster.Close)
	}
	if r.has(allocatorRole) {
		role, err := allocator.New(allocator.Options{Store: r.record, Clusters: r.clusters, Log: r.log.With("role", allocatorRole)})
		if err != nil {
			return err
		}
		r.add(allocatorRole, role.Run, role.Collectors()...)
	}
	if r.has(maintenanceRole) {
		role := maintenance.New(maintenance.Options{Store: r.record, Cache: r.cache, Clusters: r.clusters, Log: r.log.With("role", maintenanceRole)})
		r.add(maintenanceRole, role.Run, role.Collectors()...)
	}
	return nil
}

// findClusters prepares a client for each region that has a kubernetes_url. It sends nothing.
func (r *roles) findClusters() (err error) {
	r.clusters = map[string]*kube.Client{}
	if r.local || !r.has(allocatorRole, maintenanceRole) {
		return nil
	}
	var others []string
	for _, id := range r.cfg.RegionIDs() {
		if r.cfg.Matchmaking.Regions[id].KubernetesURL == "" {
			others = append(others, id)
		} else if r.clusters[id], err = regionClient(r.cfg, id); err != nil {
			return err
		}
	}
	if len(r.clusters) == 0 && r.has(allocatorRole) {
		return r.cfg.Errorf([]string{"matchmaking", "regions", others[0], "kubernetes_url"},
			"the allocator needs the cluster of at least one region; set this, or add --local to run matches on this machine")
	}
	if len(others) > 0 {
		r.notes = append(r.notes, "This process neither takes nor frees servers in "+strings.Join(others, ", ")+", for lack of a kubernetes_url. Another must.")
	}
	return nil
}

func regionClient(cfg config.Config, id string) (*kube.Client, error) {
	region := cfg.Matchmaking.Regions[id]
	client, err := kube.New(kube.Config{URL: region.KubernetesURL, Namespace: region.Namespace, Fleet: region.Fleet, TokenFile: region.TokenFile, CAFile: region.CAFile})
	if err != nil {
		return nil, cfg.Errorf([]string{"matchmaking", "regions", id}, "%w", err)
	}
	return client, nil
}
