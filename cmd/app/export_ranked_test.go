package app

import (
	"dlmp/authsite/matchmaking/localcluster"
	"dlmp/cmd/app/config"
)

// MatchRules is for a test's own store.
var MatchRules = matchRules

// LocalLauncher is that of --local, for a cluster that must outlive the roles.
func LocalLauncher(dir string, environ []string) (localcluster.Launcher, error) {
	cfg, err := config.Load(dir, environ)
	if err != nil {
		return nil, err
	}
	return (&roles{server: server{cfg: cfg}, in: &invocation{dir: dir, Process: Process{Environ: environ}}}).localLauncher()
}
