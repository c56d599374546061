// Package backup is the panel's section from which an owner downloads a backup.
// Of ours it imports admin and what is beneath that; the archive comes from whoever runs the site.
package backup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/labstack/echo/v4"

	"dlmp/authsite/admin"
	"dlmp/authsite/audit"
	"dlmp/authsite/pages"
)

const (
	path   = "/admin/backup"
	action = "backup"
	// stallTimeout ends a download that takes no data, since it keeps the next backup waiting.
	stallTimeout = time.Minute
	// shown is how many of the last backups the page lists.
	shown = 10
)

// ErrBusy is how a [Source] refuses a second backup at a time.
var ErrBusy = errors.New("another backup is being made or downloaded; try again when it is done")

// Source backs up the directory in which the site runs.
type Source interface {
	// Make returns a finished archive. No other is made until it is closed.
	Make(ctx context.Context) (archive io.ReadCloser, size int64, err error)
	// HasGame reports whether a game server runs in the same directory.
	HasGame() bool
}

type section struct {
	*admin.Panel
	source Source
}

// Mount adds the section. With a nil source its routes find nothing.
func Mount(p *admin.Panel, source Source) {
	s := section{p, source}
	if source == nil {
		missing := func(echo.Context) error { return pages.ErrNotFound }
		p.Get(path, admin.Owners, missing)
		p.Post(path, admin.Owners, missing)
		return
	}
	p.Section("Backup", path, admin.Owners, func(c echo.Context) error { return s.show(c, http.StatusOK, "") })
	p.Post(path, admin.Owners, s.download)
}

type overview struct {
	problem string
	proved  bool
	hasGame bool
	apart   int // game servers in other directories
	history []audit.Entry
}

func (s section) show(c echo.Context, status int, problem string) error {
	ctx := c.Request().Context()
	o := overview{problem: problem, proved: pages.VisitorOf(c).Browser.RecentlyProved(time.Now()), hasGame: s.source.HasGame()}
	enrolled, err := s.Hub.Statuses(ctx)
	if err != nil {
		return err
	}
	if o.apart = len(enrolled); o.hasGame {
		o.apart--
	}
	if o.history, err = audit.Search(ctx, s.DB, audit.Filter{Action: action}, shown); err != nil {
		return err
	}
	return pages.Render(c, status, page(c, s.Layout(c, "Backup"), o))
}

func (s section) download(c echo.Context) error {
	if err := s.RequireRecentProof(c); err != nil {
		if pages.WantsJSON(c) {
			return err
		}
		return c.Redirect(http.StatusSeeOther, confirmURL)
	}
	var failure error
	now := time.Now()
	err := audit.Around(c.Request().Context(), s.DB, admin.Actor(c), audit.Act{Action: action}, now, func(context.Context) audit.Outcome {
		if failure = s.send(c, now); failure != nil {
			return audit.Failed
		}
		return audit.Done
	})
	switch {
	case err != nil || failure == nil:
		return err
	case c.Response().Committed:
		panic(http.ErrAbortHandler) // With less than Content-Length, the browser marks the download as failed.
	case errors.Is(failure, ErrBusy):
		c.Response().Header().Set("Retry-After", "30")
		return s.show(c, http.StatusConflict, "Another backup is being made or downloaded. Try again when it is done.")
	}
	return s.show(c, http.StatusInternalServerError, "No backup was made: "+failure.Error())
}

const confirmURL = pages.ConfirmPath + "?next=" + path

func (s section) send(c echo.Context, now time.Time) error {
	archive, size, err := s.source.Make(c.Request().Context())
	if err != nil {
		return err
	}
	defer archive.Close()
	w := c.Response()
	w.Header().Set("Content-Type", "application/gzip")
	w.Header().Set("Content-Disposition", fmt.Sprintf(`attachment; filename="downlink-%s.tar.gz"`, now.UTC().Format("2006-01-02-150405")))
	w.Header().Set("Content-Length", strconv.FormatInt(size, 10))
	w.WriteHeader(http.StatusOK)

	control := http.NewResponseController(w.Writer)
	defer func() { _ = control.SetWriteDeadline(time.Time{}) }()
	const piece = 256 << 10
	for left := size; left > 0; left -= piece {
		_ = control.SetWriteDeadline(time.Now().Add(stallTimeout)) // A writer without deadlines leaves the limit to its server.
		if _, err := io.CopyN(w, archive, min(left, piece)); err != nil {
			return err
		}
	}
	return nil
}
