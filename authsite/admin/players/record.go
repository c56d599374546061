package players

import (
	"net/http"
	"slices"
	"time"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"dlmp/authsite/admin"
	"dlmp/authsite/moderation"
	"dlmp/authsite/pages"
	"dlmp/authsite/roles"
	"dlmp/authsite/servers"
)

// shownVisits is how many visits a player's page shows until it is asked for all.
const shownVisits = 10

// record is a player's page.
type record struct {
	moderation.Record
	now     time.Time
	servers []servers.Status
	online  *presence
	// beneath says that the visitor outranks the account, and punishable that it is also not their own.
	beneath, punishable bool
	// authorities are those of all staff, by account id.
	authorities map[string]roles.Authority
	links       []admin.RecordLink
}

func (s section) readRecord(c echo.Context) (r record, err error) {
	ctx := c.Request().Context()
	r.now, r.links = time.Now(), s.RecordLinks
	if r.Record, err = s.store.Record(ctx, c.Param("id"), r.now); err != nil {
		return r, err
	}
	if r.servers, err = s.Hub.Statuses(ctx); err != nil {
		return r, err
	}
	r.authorities, err = s.Roles.Authorities(ctx)
	authority := r.authorities[r.ID]
	r.online = findOnline(r.servers, r.ID)
	r.beneath, r.punishable = pages.VisitorOf(c).Authority.Outranks(authority), outranked(c, r.ID, authority)
	return r, err
}

func (s section) showRecord(c echo.Context) error {
	r, err := s.readRecord(c)
	if err != nil {
		return err
	}
	return pages.Render(c, http.StatusOK, recordPage(c, s.layout(c, r.Name), r))
}

func (s section) liveRecord(c echo.Context) (templ.Component, error) {
	r, err := s.readRecord(c)
	return recordBody(c, r), err
}

func (r record) serverName(id string) string {
	if i := slices.IndexFunc(r.servers, func(s servers.Status) bool { return s.ID == id }); i >= 0 {
		return r.servers[i].Title()
	}
	return "A removed server"
}

// event is a line of the history: a ban or an entry.
type event struct {
	at    time.Time
	ban   *moderation.Ban
	entry *moderation.Entry
}

// history is newest first.
func (r record) history() []event {
	var events []event
	for i, b := range r.Bans {
		events = append(events, event{at: b.CreatedAt, ban: &r.Bans[i]})
	}
	for i, e := range r.Entries {
		events = append(events, event{at: e.CreatedAt, entry: &r.Entries[i]})
	}
	slices.SortStableFunc(events, func(a, b event) int { return b.at.Compare(a.at) })
	return events
}

func (r record) visits(c echo.Context) []moderation.Visit {
	if pages.Field(c, "visits") == "all" {
		return r.Stays
	}
	return r.Stays[:min(len(r.Stays), shownVisits)]
}

// shortKey is enough of a device's key to tell an account's devices apart.
func shortKey(key string) string { return key[:min(len(key), 8)] }
