package control

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strconv"
)

// About is what a running server knows and its directory may not: a port that it picked, or what a flag or variable said.
type About struct {
	Origin          string // the public URL
	HasSite         bool
	SitePostgresURL string
}

// Backup makes a backup. The caller closes it.
type Backup func(context.Context) (archive io.ReadCloser, size int64, err error)

// WithDirectory adds to next what every process answers, whichever halves it runs.
func WithDirectory(next http.Handler, about About, backup Backup) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/", next)
	mux.HandleFunc("GET /about", func(w http.ResponseWriter, _ *http.Request) { _ = json.NewEncoder(w).Encode(about) })
	mux.HandleFunc("POST /backup", func(w http.ResponseWriter, r *http.Request) {
		archive, size, err := backup(r.Context())
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		defer archive.Close()
		w.Header().Set("Content-Length", strconv.FormatInt(size, 10)) // so that the client notices an early end
		_, _ = io.Copy(w, archive)
	})
	return mux
}

// About asks the running server. With none, the error wraps [datadir.ErrNoServer].
func (c *Client) About(ctx context.Context) (about About, err error) {
	finish, err := c.do(ctx, http.MethodGet, "/about", nil, &about)
	if err == nil {
		finish()
	}
	return about, err
}

// Backup has the running server make a backup. With none, the error wraps [datadir.ErrNoServer].
func (c *Client) Backup(ctx context.Context) (io.ReadCloser, error) {
	return c.open(ctx, http.MethodPost, "/backup", nil)
}
