package resourcepages

import (
	"strconv"
	"time"

	"github.com/labstack/echo/v4"

	"dlmp/authsite/admin"
	"dlmp/authsite/database"
	"dlmp/authsite/link"
	"dlmp/authsite/pages"
)

const (
	// listInterval is how soon the list shows a resource that has started or stopped.
	listInterval = 3 * time.Second
	// turnPause is the least time between two queries of one viewer, and idlePause that after one which could not wait for news.
	turnPause = 200 * time.Millisecond
	idlePause = 500 * time.Millisecond

	serverAway = "The game server is stopped or out of reach. The page comes back here when it does."
)

// watcher is one browser's stream. Its event "files" gives the path under which the frame loads, and each "news" a [link.PageNews].
type watcher struct {
	section
	c echo.Context

	last    link.PageNews
	renewed time.Time // when the pass was
}

func (s section) watch(c echo.Context) admin.Turn { return (&watcher{section: s, c: c}).turn }

func (w *watcher) turn(stream *admin.Stream) error {
	if w.last.Problem != "" || w.last.Crowded {
		database.Await(w.c.Request().Context(), nil, idlePause)
	}
	v, err := w.viewerOf(w.c)
	if err != nil {
		return err
	}
	news, err := w.ask(v)
	if err != nil {
		return err
	}
	changed := news.Frame != nil || (news.Problem != "" && news.Problem != w.last.Problem)
	w.last = news
	if news.Frame != nil { // The query may have waited, and the admin lost the permission meanwhile.
		if err := w.FindVisitor(w.c); err != nil {
			return err
		}
		if err := admin.Check(w.c, news.Frame.Permission); err != nil {
			return err
		}
	}
	if now := time.Now(); news.Version > 0 && now.Sub(w.renewed) > passLifetime/4 {
		pass, err := w.issuePass(w.c.Request().Context(), pages.VisitorOf(w.c), v, now)
		if err == nil {
			w.renewed, err = now, stream.JSON("files", filesPrefix+pass+"/")
		}
		if err != nil {
			return err
		}
	}
	if !changed {
		return nil
	}
	return stream.JSON("news", news)
}

func (w *watcher) ask(v viewer) (news link.PageNews, err error) {
	if w.last.Version == 0 {
		_, err = w.find(w.c, v.server, v.page)
	}
	if err == nil {
		err = w.Query(w.c, v.server, &news, link.QueryPageNews, v.page, v.key, w.last.Run, strconv.FormatUint(w.last.Version, 10))
	}
	if away(err) {
		return link.PageNews{Problem: serverAway}, nil
	}
	return news, err
}
