package app

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"dlmp/authsite/matchmaking/allocator/kube"
	"dlmp/authsite/matchmaking/localcluster"
	"dlmp/cmd/app/certs"
	"dlmp/cmd/app/config"
)

// openLocalCluster stands in for every region's cluster, with a fleet for each.
func (r *roles) openLocalCluster() error {
	launch, err := r.localLauncher()
	if err != nil {
		return err
	}
	folder, err := os.MkdirTemp("", "dlmp-local-")
	if err != nil {
		return err
	}
	r.closers = append(r.closers, func() { _ = os.RemoveAll(folder) })
	cluster, err := localcluster.New(localcluster.Options{Dir: folder, Fleets: r.cfg.RegionIDs(), Buffer: 1, Launch: launch, Log: r.log.With("role", "local")})
	if err != nil {
		return err
	}
	r.add("local cluster", cluster.Run)
	for _, id := range r.cfg.RegionIDs() {
		if r.clusters[id], err = kube.New(cluster.Kube(id)); err != nil {
			return err
		}
	}
	return nil
}

// localLauncher runs each server as this program, with this directory's configuration and resources, and none of its databases.
func (r *roles) localLauncher() (localcluster.Launcher, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	secure, err := r.localTLS()
	if err != nil {
		return nil, err
	}
	environ := slices.Concat(r.in.Environ, secure,
		[]string{"DLMP_SITE_POSTGRES_URL=", "DLMP_MATCHMAKING_REDIS_URL=", "DLMP_METRICS_LISTEN=", "DLMP_METRICS_PROFILES=false", "DLMP_TLS_HTTP_LISTEN=", "DLMP_GAME_UDP_LISTEN="})
	if r.cfg.Match.WebSocketURL == "" {
		scheme := map[bool]string{true: "ws", false: "wss"}[r.cfg.TLS.Mode == config.TLSOff]
		environ = append(environ, "DLMP_MATCH_WEBSOCKET_URL="+scheme+"://{address}:{port}")
	}
	return localcluster.Processes(func(pod localcluster.Pod) *exec.Cmd {
		cmd := exec.Command(program, "--dir", r.in.dir, "game", "--agones") //nolint:gosec,noctx // It is this program, and the cluster ends it.
		cmd.Env = append(slices.Clone(environ), "DLMP_WEB_LISTEN=127.0.0.1:0", "TMPDIR="+pod.Dir)
		return cmd
	}), nil
}

// localTLS has the servers show the generated certificate, and trust it in the API. With files or no TLS, they do as this process does.
func (r *roles) localTLS() (environ []string, err error) {
	if mode := r.cfg.TLS.Mode; mode == config.TLSFiles || mode == config.TLSOff {
		return nil, nil
	}
	dir, err := r.shareFolder()
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	asAPI, err := r.cfg.AsAPI()
	if err != nil {
		return nil, err
	}
	if _, err := certs.Generated(dir, []string{asAPI.PublicURL(nil).Hostname()}, time.Now()); err != nil {
		return nil, err
	}
	folder, err := filepath.Abs(dir.Path(""))
	certificate := filepath.Join(folder, certs.GeneratedFile)
	environ = []string{"DLMP_TLS_MODE=files", "DLMP_TLS_CERT_FILE=" + certificate, "DLMP_TLS_KEY_FILE=" + filepath.Join(folder, certs.GeneratedKeyFile)}
	if r.cfg.TLS.Mode == config.TLSGenerated && r.cfg.Site.CAFile == "" {
		environ = append(environ, "DLMP_SITE_CA_FILE="+certificate)
	}
	return environ, err
}
