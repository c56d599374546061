// Package mapfiles is the panel's section on a game server's map: what is in use, downloads, uploads and going back.
// It keeps nothing: files cross the link in parts, and the game server judges them. Of ours it imports admin and what is beneath that.
package mapfiles

import (
	"context"
	"mime"
	"net/http"
	"strconv"
	"time"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"dlmp/authsite/admin"
	"dlmp/authsite/audit"
	"dlmp/authsite/link"
	"dlmp/authsite/pages"
	"dlmp/authsite/servers"
)

const (
	path = "/admin/maps"
	// UploadRoute is the site's one route that takes a file.
	UploadRoute = path + "/upload"

	pollInterval = 2 * time.Second
	// stallTimeout ends a download that takes no data.
	stallTimeout = time.Minute
)

type section struct{ *admin.Panel }

// Mount adds the section.
func Mount(p *admin.Panel) {
	s := section{p}
	p.Section("Maps", path, link.MapsEdit, s.show)
	p.Live(path+"/events", link.MapsEdit, pollInterval, s.Drawing(s.content))
	p.Get(path+"/download", link.MapsEdit, s.download)
	p.Post(UploadRoute, link.MapsEdit, s.upload)
	p.Post(path+"/restore", link.MapsEdit, s.restore)
	p.Post(path+"/revert", link.MapsEdit, s.revert)
}

func (s section) show(c echo.Context) error {
	server, err := s.Choose(c)
	if err != nil {
		return err
	}
	layout := s.Layout(c, "Maps")
	layout.Choice, layout.Styles = &server, append(layout.Styles, "admin-maps")
	return pages.Render(c, http.StatusOK, page(layout, s.content(c, server)))
}

func (s section) content(c echo.Context, server admin.Choice) templ.Component {
	var m link.MapInUse
	if !s.Ask(c, server.Status, &m, link.QueryMapInUse) {
		return admin.Unreachable(server)
	}
	return overview(c, server.ID, m)
}

// audited does something on the server that a request names, and records it.
func (s section) audited(c echo.Context, act audit.Act, do func(to servers.Status) error) error {
	server, err := s.Choose(c)
	if err != nil {
		return err
	}
	return s.ActOn(c, server.Status, act, func(context.Context) error { return do(server.Status) })
}

func (s section) download(c echo.Context) error {
	which := pages.Field(c, "file")
	if _, err := strconv.ParseUint(which, 10, 31); err != nil && which != "map" && which != "run" {
		return pages.ErrNotFound
	}
	err := s.audited(c, audit.Act{Action: "map.download", Detail: which}, func(to servers.Status) error { return s.send(c, to, which) })
	if err != nil && c.Response().Committed {
		panic(http.ErrAbortHandler) // With less than Content-Length, the browser marks the download as failed.
	}
	return err
}

func (s section) send(c echo.Context, from servers.Status, which string) error {
	var file link.MapFile
	if err := s.Query(c, from, &file, link.QueryMapExport, which); err != nil {
		return err
	}
	w := c.Response()
	w.Header().Set("Content-Type", echo.MIMEApplicationJSON)
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": file.Name}))
	w.Header().Set("Content-Length", strconv.Itoa(file.Size))
	w.WriteHeader(http.StatusOK)
	control := http.NewResponseController(w.Writer)
	defer func() { _ = control.SetWriteDeadline(time.Time{}) }()
	for offset := 0; offset < file.Size; offset += link.MapPart {
		var part []byte
		if err := s.Query(c, from, &part, link.QueryMapRead, file.Key, strconv.Itoa(offset)); err != nil {
			return err
		}
		_ = control.SetWriteDeadline(time.Now().Add(stallTimeout)) // A writer without deadlines leaves the limit to its server.
		if _, err := w.Write(part); err != nil {
			return err
		}
	}
	return nil
}

func (s section) revert(c echo.Context) error {
	server, err := s.Choose(c)
	if err != nil {
		return err
	}
	if _, err := s.Command(c, server.Status, audit.Act{Action: "map.revert"}, "revert-map"); err != nil {
		return err
	}
	return done(c, "The resource's own map is in use again. The saved one has been kept.")
}

func (s section) restore(c echo.Context) error {
	number, err := admin.Line(c, "number", 10, "Choose a map.")
	if err != nil {
		return err
	}
	err = s.audited(c, audit.Act{Action: "map.restore", Detail: number}, func(to servers.Status) error {
		_, err := s.replace(c, to, link.QueryMapRestore, number)
		return err
	})
	if err != nil {
		return err
	}
	return done(c, "Map "+number+" is in use again.")
}

// replace runs a query that puts a file in use, and returns the file's fault as the field's.
func (s section) replace(c echo.Context, to servers.Status, query string, args ...string) (outcome link.MapReplaced, err error) {
	if err = s.Query(c, to, &outcome, query, args...); err == nil && outcome.Fault != "" {
		err = pages.Invalid("file", "The map in use stays, because this file has a fault: "+outcome.Fault)
	}
	return outcome, err
}

func done(c echo.Context, message string) error {
	return admin.Done(c, message, admin.URL(path, "server", pages.Field(c, "server")))
}
