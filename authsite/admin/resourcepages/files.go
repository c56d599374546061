package resourcepages

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"dlmp/authsite/admin"
	"dlmp/authsite/link"
	"dlmp/authsite/pages"
	"dlmp/authsite/servers"
	"dlmp/authsite/token"
	"dlmp/web"
)

const filesPrefix = "/page-files/"

// FilesRoute serves the files of pages to their frames, whose requests name an opaque origin and carry no cookie.
const FilesRoute = filesPrefix + ":pass/*"

const (
	// maxFetches is how many parts of files one site process asks for at once. The rest wait their turn.
	maxFetches = 4
	// partTimeout ends the download of a browser that has stopped reading.
	partTimeout = 30 * time.Second
)

var (
	plainHost = regexp.MustCompile(`^[A-Za-z0-9.-]+(:[0-9]+)?$`)

	errNotForTheSite = pages.Refuse(http.StatusForbidden, "forbidden", "Request refused", "Only a resource's page may load its files.")
	errBadFile       = pages.Refuse(http.StatusBadGateway, "failed", "Bad answer", "The game server did not send the file whole.")
)

type files struct {
	section
	fetches chan struct{}
}

// MountFiles adds [FilesRoute]. It is no route of the panel's: a pass admits to it, and no session does.
func MountFiles(e *echo.Echo, p *admin.Panel) {
	e.GET(FilesRoute, files{section{p}, make(chan struct{}, maxFetches)}.serve)
}

// sources names paths of this site in a content policy, under its public origin and under the host that the browser used.
func (s section) sources(c echo.Context, paths ...string) (sources []string) {
	host := c.Request().Host
	if strings.HasPrefix(host, "[") { // A policy cannot name an IPv6 address.
		return []string{"'self'"}
	}
	scheme, public, _ := strings.Cut(s.Origin, "://")
	for _, path := range paths {
		if !strings.HasPrefix(public, "[") {
			sources = append(sources, s.Origin+path)
		}
		if host != public && plainHost.MatchString(host) {
			sources = append(sources, scheme+"://"+host+path)
		}
	}
	return sources
}

func (f files) serve(c echo.Context) error {
	r, w := c.Request(), c.Response()
	secret, name, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, filesPrefix), "/")
	// The site's own pages allow scripts from their origin, and these files must never count as that.
	if r.Header.Get("Sec-Fetch-Site") == "same-origin" && r.Header.Get("Sec-Fetch-Dest") != "iframe" {
		return errNotForTheSite
	}
	kind := web.ContentType(cmp.Or(name, "index.html")) // never the game server's word for it
	if kind == "" {
		return pages.ErrNotFound
	}
	fetch, err := f.fetcher(r.Context(), secret, name)
	if err != nil {
		return err
	}
	first, err := fetch(0)
	if err != nil {
		return err
	}
	if !web.Sandbox(w, r, f.sources(c, web.Prefix, filesPrefix+secret+"/"), first.Static) {
		return nil
	}
	h := w.Header()
	h.Del("X-Frame-Options")
	h.Set("Content-Type", kind)
	h.Set("Content-Length", strconv.Itoa(first.Size))
	h.Set("Access-Control-Allow-Origin", "*") // An opaque origin loads modules and fonts only with CORS.
	h.Set("Cross-Origin-Resource-Policy", "cross-origin")
	return send(w, first, fetch)
}

// send writes each part as it comes. After a failure the body falls short of its length, which tells the browser.
func send(w *echo.Response, first link.PageFile, fetch func(offset int) (link.PageFile, error)) (err error) {
	control := http.NewResponseController(w.Writer)
	defer func() { _ = control.SetWriteDeadline(time.Time{}) }()
	for file, sent := first, 0; ; {
		_ = control.SetWriteDeadline(time.Now().Add(partTimeout))
		if _, err := w.Write(file.Part); err != nil {
			return nil // The browser has gone, which is no fault.
		}
		if sent += len(file.Part); sent >= first.Size {
			return nil
		}
		if file, err = fetch(sent); err != nil {
			return err
		}
		if file.Digest != first.Digest {
			return errBadFile
		}
	}
}

// fetcher checks a pass, and returns what asks for a part of a file with the permissions that its admin has now.
func (f files) fetcher(ctx context.Context, secret, name string) (func(offset int) (link.PageFile, error), error) {
	p, err := f.findPass(ctx, secret, time.Now())
	if err != nil {
		return nil, err
	}
	authority, err := f.Roles.Authority(ctx, p.account)
	if err != nil {
		return nil, err
	}
	server, err := f.Hub.Status(ctx, p.server)
	if err != nil {
		return nil, err
	}
	authority = authority.InForce()
	return func(offset int) (link.PageFile, error) {
		return f.part(ctx, server, offset, token.Command{
			Account: p.account, Owner: authority.Owner, Permissions: authority.Permissions,
			Command: link.QueryPageFile, Args: []string{p.page, name, strconv.Itoa(offset)},
		})
	}, nil
}

func (f files) part(ctx context.Context, server servers.Status, offset int, query token.Command) (file link.PageFile, err error) {
	select {
	case f.fetches <- struct{}{}:
		defer func() { <-f.fetches }()
	case <-ctx.Done():
		return file, ctx.Err()
	}
	result, err := f.Hub.Ask(ctx, server, query)
	switch {
	case errors.Is(err, servers.ErrTooLong):
		return file, pages.ErrNotFound
	case err != nil:
		return file, err
	case result.Error != "":
		return file, pages.Refuse(http.StatusForbidden, "forbidden", "Not allowed", "The game server answered: "+result.Error)
	case result.Data == nil:
		return file, pages.ErrNotFound
	case json.Unmarshal(result.Data, &file) != nil || file.Size > link.MaxPageFile || len(file.Part) != min(link.PageFilePart, file.Size-offset):
		return file, errBadFile
	}
	return file, nil
}
