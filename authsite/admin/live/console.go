package live

import (
	"net/http"
	"strconv"

	"github.com/labstack/echo/v4"

	"dlmp/authsite/admin"
	"dlmp/authsite/audit"
	"dlmp/authsite/link"
	"dlmp/authsite/pages"
)

// maxCommandLine is the most characters that a console line may have.
const maxCommandLine = 1000

// reach sends the event "reach" whenever a game server begins or ceases to answer.
func reach(stream *admin.Stream, server admin.Choice, answered bool) error {
	return stream.HTML("reach", outOfReach(server, answered))
}

func (s section) followLog(c echo.Context) admin.Turn {
	after := lastSeen(c)
	return func(stream *admin.Stream) error {
		server, err := s.Choose(c)
		if err != nil {
			return err
		}
		var log link.Log
		err = reach(stream, server, s.Ask(c, server.Status, &log, link.QueryLog, strconv.FormatInt(after, 10)))
		if err != nil || len(log.Lines) == 0 {
			return err
		}
		after = log.Lines[len(log.Lines)-1].Number
		return stream.JSON("log", log)
	}
}

// catchUp gives the lines that the stream has yet to send, so that a page can show them before a command's output.
func (s section) catchUp(c echo.Context) error {
	server, err := s.Choose(c)
	if err != nil {
		return err
	}
	var log link.Log
	s.Ask(c, server.Status, &log, link.QueryLog, strconv.FormatInt(lastSeen(c), 10)) // with no answer the stream brings them later
	return c.JSON(http.StatusOK, log)
}

func lastSeen(c echo.Context) int64 {
	after, _ := strconv.ParseInt(c.QueryParam("after"), 10, 64) // with none, it begins at the oldest line
	return after
}

func (s section) complete(c echo.Context) error {
	if _, err := admin.Line(c, "line", maxCommandLine, ""); err != nil {
		return err
	}
	server, err := s.Choose(c)
	if err != nil {
		return err
	}
	var lines []string
	s.Ask(c, server.Status, &lines, link.QueryComplete, pages.Field(c, "line")) // with no answer there is nothing to offer
	return c.JSON(http.StatusOK, append([]string{}, lines...))
}

func (s section) runLine(c echo.Context) error {
	line, err := admin.Line(c, "line", maxCommandLine, "Give a command; help lists them.")
	if err != nil {
		return err
	}
	server, err := s.Choose(c)
	if err != nil {
		return err
	}
	result, err := s.Command(c, server.Status, audit.Act{Action: "console", Detail: line}, line)
	switch {
	case result.Error != "":
		return pages.Refuse(http.StatusConflict, "failed", "Command failed", result.Error)
	case err != nil:
		return err
	}
	return admin.Done(c, result.Output, admin.URL("/admin/console", "server", server.ID))
}
