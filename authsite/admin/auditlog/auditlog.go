// Package auditlog is the panel's section in which to search and export the audit log.
// Of ours it imports admin and what is beneath that.
package auditlog

import (
	"net/http"
	"strconv"
	"time"

	"github.com/labstack/echo/v4"

	"dlmp/authsite/admin"
	"dlmp/authsite/audit"
	"dlmp/authsite/link"
	"dlmp/authsite/pages"
)

const (
	path     = "/admin/audit"
	pageSize = 50
)

type section struct{ *admin.Panel }

// Mount adds the section.
func Mount(p *admin.Panel) {
	s := section{p}
	p.Section("Audit log", path, link.AuditView, s.show)
	p.Post(path+"/export", link.AuditView, s.export)
}

// searchFields are what a search carries to its next page and to its export.
var searchFields = []string{"q", "action", "from", "to"}

func searchOf(c echo.Context) (pairs []string) {
	for _, name := range searchFields {
		pairs = append(pairs, name, pages.Field(c, name))
	}
	return pairs
}

func readFilter(c echo.Context) (f audit.Filter, err error) {
	f.Words, f.Action = pages.Field(c, "q"), pages.Field(c, "action")
	f.Before, _ = strconv.ParseInt(pages.Field(c, "before"), 10, 64) // Anything else means the first page.
	if f.From, err = readDay(c, "from"); err != nil {
		return f, err
	}
	if f.Until, err = readDay(c, "to"); !f.Until.IsZero() {
		f.Until = f.Until.AddDate(0, 0, 1)
	}
	return f, err
}

func readDay(c echo.Context, field string) (time.Time, error) {
	typed := pages.Field(c, field)
	day, err := time.Parse(time.DateOnly, typed)
	if err != nil && typed != "" {
		return day, pages.Invalid(field, "Write a day like 2026-12-31.")
	}
	return day, nil
}

// listing is one page of a search.
type listing struct {
	entries       []audit.Entry
	actions       []string
	serverNames   map[string]string
	newest, older string
	filtered      bool
}

func (s section) show(c echo.Context) error {
	ctx := c.Request().Context()
	filter, err := readFilter(c)
	if err != nil {
		return err
	}
	l := listing{filtered: filter != audit.Filter{}}
	if l.entries, err = audit.Search(ctx, s.DB, filter, pageSize+1); err != nil {
		return err
	}
	if l.actions, err = audit.Actions(ctx, s.DB); err != nil {
		return err
	}
	if l.serverNames, err = s.serverNames(c); err != nil {
		return err
	}
	if filter.Before > 0 {
		l.newest = admin.URL(path, searchOf(c)...)
	}
	if len(l.entries) > pageSize {
		l.entries = l.entries[:pageSize]
		l.older = admin.URL(path, append(searchOf(c), "before", strconv.FormatInt(l.entries[pageSize-1].ID, 10))...)
	}
	layout := s.Layout(c, "Audit log")
	layout.Styles = append(layout.Styles, "staff")
	return pages.Render(c, http.StatusOK, page(c, layout, l))
}

func (s section) serverNames(c echo.Context) (map[string]string, error) {
	all, err := s.Hub.Statuses(c.Request().Context())
	names := map[string]string{}
	for _, server := range all {
		names[server.ID] = server.Title()
	}
	return names, err
}
