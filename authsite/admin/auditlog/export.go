package auditlog

import (
	"encoding/csv"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"dlmp/authsite/admin"
	"dlmp/authsite/audit"
	"dlmp/authsite/link"
)

const (
	exportBatch = 1000
	// batchTimeout ends the download of a browser that has stopped reading.
	batchTimeout = time.Minute
)

var columns = []string{"id", "time", "admin_id", "admin", "address", "action", "server_id", "server", "target_id", "target", "detail", "outcome"}

// formula finds where a spreadsheet would start to calculate: at the start of a cell, or after what it
// may take for a separator, as Excel does a semicolon in much of Europe.
var formula = regexp.MustCompile(`(^|[;\t\r\n])([\s"]*[=+\-@＝＋－＠])`)

// numeric finds a cell that a spreadsheet would rewrite as a number or a date, such as the name 007.
var numeric = regexp.MustCompile(`^\d[\d.,:/ eE%-]*$`)

// asText puts an apostrophe before whatever a spreadsheet would not leave as it is.
func asText(cell string) string {
	if numeric.MatchString(cell) {
		return "'" + cell
	}
	return formula.ReplaceAllString(cell, "$1'$2")
}

func (s section) export(c echo.Context) error {
	ctx, now := c.Request().Context(), time.Now()
	filter, err := readFilter(c)
	if err != nil {
		return err
	}
	names, err := s.serverNames(c)
	if err != nil {
		return err
	}
	act := audit.Act{Action: "audit.export", Detail: strings.TrimPrefix(admin.URL("", searchOf(c)...), "?")}
	if err := audit.Record(ctx, s.DB, admin.Actor(c), act, now); err != nil {
		return err
	}

	w := c.Response()
	w.Header().Set("Content-Type", "text/csv; charset=utf-8")
	w.Header().Set("Content-Disposition", `attachment; filename="audit-`+now.UTC().Format(time.DateOnly)+`.csv"`)
	if err := s.write(c, filter, names); err != nil {
		_ = s.Explain(c, err) // It logs the cause.
		// A broken connection is the only way left to say that the file is not whole.
		panic(http.ErrAbortHandler)
	}
	return nil
}

func (s section) write(c echo.Context, filter audit.Filter, serverNames map[string]string) error {
	// Without the byte order mark, Excel reads UTF-8 as a legacy code page.
	if _, err := io.WriteString(c.Response(), "\ufeff"); err != nil {
		return err
	}
	control, out := http.NewResponseController(c.Response().Writer), csv.NewWriter(c.Response())
	defer func() { _ = control.SetWriteDeadline(time.Time{}) }()
	out.UseCRLF = true
	for rows := [][]string{columns}; len(rows) > 0; {
		_ = control.SetWriteDeadline(time.Now().Add(batchTimeout))
		if err := out.WriteAll(rows); err != nil {
			return err
		}
		entries, err := audit.Search(c.Request().Context(), s.DB, filter, exportBatch)
		if err != nil {
			return err
		}
		rows = rows[:0]
		for _, e := range entries {
			filter.Before = e.ID
			rows = append(rows, []string{
				strconv.FormatInt(e.ID, 10), e.At.UTC().Format(time.RFC3339), e.Actor.ID, asText(e.Actor.Name), addressFor(c, e), e.Action,
				asText(e.ServerID), asText(serverNames[e.ServerID]), asText(e.TargetID), asText(e.TargetName), asText(e.Detail), string(e.Outcome),
			})
		}
	}
	return nil
}

func addressFor(c echo.Context, e audit.Entry) string {
	if !admin.May(c, link.PlayersAddresses) {
		return ""
	}
	return e.Actor.Address
}
