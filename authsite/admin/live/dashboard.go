package live

import (
	"errors"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/labstack/echo/v4"

	"dlmp/authsite/admin"
	"dlmp/authsite/link"
	"dlmp/authsite/pages"
	"dlmp/authsite/servers"
)

const (
	// othersInterval is how often the game servers that are not shown are asked for their warnings.
	othersInterval = 10 * time.Second
	// shortList is how many players, and how many pages, the dashboard names.
	shortList = 8
)

// board is what the dashboard shows at one moment.
type board struct {
	link.Overview
	server   admin.Choice
	answered bool
	alerts   []alert
	pages    []link.Page // those of its resources that the visitor may open
}

// alert is a warning at the top of the dashboard.
type alert struct {
	// server is the title of the game server that it is about, where there are several.
	server, text string
	// url leads to more, if it is not empty.
	url string
}

// watcher is one visitor's view of the dashboard.
type watcher struct {
	section
	c echo.Context

	others   []alert
	othersAt time.Time
}

func (w *watcher) look() (b board, err error) {
	if b.server, err = w.Choose(w.c); err != nil {
		return b, err
	}
	b.answered = w.Ask(w.c, b.server.Status, &b.Overview, link.QueryOverview)
	if b.answered && w.Ask(w.c, b.server.Status, &b.pages, link.QueryPages) {
		b.pages = admin.UsablePages(w.c, b.pages)
	} else {
		b.pages = nil
	}
	own := w.siteWarnings()
	for _, text := range own {
		b.alerts = append(b.alerts, alert{text: text})
	}
	if time.Since(w.othersAt) >= othersInterval {
		w.others, w.othersAt = w.askOthers(b.server, own), time.Now()
	}
	b.alerts = slices.Concat(b.alerts, alertsOf(b.server.Status, len(b.server.All) > 1, b.Overview, own), w.others)
	return b, nil
}

func (w *watcher) siteWarnings() (all []string) {
	if w.warnings == nil || !admin.May(w.c, link.ServerView) {
		return nil
	}
	for _, text := range w.warnings() {
		if !admin.May(w.c, link.PlayersAddresses) {
			text = link.HideAddresses(text)
		}
		all = append(all, text)
	}
	return slices.Compact(all)
}

func (w *watcher) askOthers(shown admin.Choice, known []string) (all []alert) {
	for _, other := range shown.All {
		var overview link.Overview
		switch {
		case other.ID == shown.ID:
		case w.Ask(w.c, other, &overview, link.QueryOverview):
			all = append(all, alertsOf(other, true, overview, known)...)
		case admin.May(w.c, link.ServerView):
			all = append(all, alert{server: other.Title(), text: "This server is stopped or out of reach."})
		}
	}
	return all
}

// alertsOf leaves out the known warnings: where one process runs both halves, each half reports them.
func alertsOf(server servers.Status, named bool, o link.Overview, known []string) (all []alert) {
	var title string
	if named {
		title = server.Title()
	}
	for _, text := range slices.Compact(o.Warnings) {
		if !slices.Contains(known, text) {
			all = append(all, alert{server: title, text: text})
		}
	}
	if o.Restarts != nil && o.Restarts.Problem != "" {
		all = append(all, alert{server: title, text: o.Restarts.Problem})
	}
	for _, name := range o.Failed {
		all = append(all, alert{title, "The resource " + name + " has failed.", admin.URL("/admin/resources", "server", server.ID) + "#errors-" + name})
	}
	return all
}

// periodOf returns the period that a request names, or the shortest.
func periodOf(c echo.Context) link.Period {
	return link.Periods[max(0, slices.IndexFunc(link.Periods, func(p link.Period) bool { return p.Name == c.QueryParam("period") }))]
}

func (s section) showDashboard(c echo.Context) error {
	b, err := (&watcher{section: s, c: c}).look()
	if err != nil {
		return err
	}
	return pages.Render(c, http.StatusOK, dashboardPage(c, s.layout(c, "Dashboard", "dashboard", b.server), b))
}

// chartData is an event of the dashboard's stream. Its samples replace those that the page has from the first one's time on.
type chartData struct {
	Period   string        `json:"period"`
	Length   float64       `json:"length"`
	Interval float64       `json:"interval"`
	BudgetMS float64       `json:"budget_ms"`
	Samples  []link.Sample `json:"samples"`
}

func (s section) followDashboard(c echo.Context) admin.Turn {
	w, period, from := &watcher{section: s, c: c}, periodOf(c), int64(0)
	return func(stream *admin.Stream) error {
		b, err := w.look()
		if err != nil {
			return err
		}
		err = errors.Join(stream.HTML("status", status(c, b)), stream.HTML("cards", cards(c, b)))
		data := chartData{Period: period.Name, Length: period.Length.Seconds(), Interval: period.Interval.Seconds()}
		if err != nil || b.Health == nil ||
			!s.Ask(c, b.server.Status, &data.Samples, link.QueryHistory, period.Name, strconv.FormatInt(from, 10)) || len(data.Samples) == 0 {
			return err
		}
		data.BudgetMS, from = milliseconds(b.Health.Budget), data.Samples[len(data.Samples)-1].At
		return stream.JSON("history", data)
	}
}

// newest returns those who joined last, newest first.
func newest(players []link.Player) []link.Player {
	sorted := slices.SortedStableFunc(slices.Values(players), func(a, b link.Player) int { return b.JoinedAt.Compare(a.JoinedAt) })
	return sorted[:min(len(sorted), shortList)]
}
