package login

import (
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"dlmp/authsite/login/shortcode"
	"dlmp/authsite/pages"
)

// codePath is where a short code is confirmed.
const codePath = "/code"

// pollInterval is how often a device asks for the answer to its code, in seconds.
const pollInterval = 2

var (
	errCodeExpired = pages.Refuse(http.StatusGone, "code_expired", "", "The code has expired. Ask for a new one, or log in another way.")
	errCodeDenied  = pages.Refuse(http.StatusForbidden, "code_denied", "", "The login was denied in the other browser.")
	errNoSuchCode  = pages.Refuse(http.StatusNotFound, "unknown_code", "",
		"No game is waiting with this code. It may be mistyped, used or expired.").Beside("code")
	errNotACode = pages.Invalid("code", "A code has eight letters, such as BCDF-GHJK.")
)

// issuedCode is what a device shows to its player.
type issuedCode struct {
	Code string `json:"code"`
	// URL is where the code is typed. Link is that page with the code filled in.
	URL       string `json:"url"`
	Link      string `json:"link"`
	ExpiresIn int    `json:"expires_in"`
	Interval  int    `json:"interval"`
}

func (g *gameRequest) asker() shortcode.Asker {
	return shortcode.Asker{ServerID: g.server.ID, Nonce: g.nonce, Device: g.device}
}

func (f *flow) issueCode() error {
	var code string
	err := f.codes.charge(f.c, succeeded, func() (err error) {
		code, err = shortcode.Issue(f.ctx, f.DB, f.game.asker(), f.source().Label(), pages.ClientAddress(f.c).String(), f.wantsRemembering(), f.now)
		return err
	})
	if err != nil {
		return err
	}
	issued := issuedCode{
		Code: code, URL: f.Origin + codePath, Link: f.Origin + codePath + "/" + code,
		ExpiresIn: int(shortcode.Lifetime / time.Second), Interval: pollInterval,
	}
	if pages.WantsJSON(f.c) {
		return f.c.JSON(http.StatusOK, issued)
	}
	f.screen = codeScreen(issued)
	return f.show()
}

func (f *flow) pollCode() error {
	confirmed, err := shortcode.Collect(f.ctx, f.DB, f.game.asker(), f.now)
	switch {
	case errors.Is(err, shortcode.ErrWaiting):
		return f.c.JSON(http.StatusAccepted, struct{}{})
	case errors.Is(err, shortcode.ErrDenied):
		return errCodeDenied
	case errors.Is(err, shortcode.ErrUnknown):
		return errCodeExpired
	case err != nil:
		return fmt.Errorf("collect the answer to a code: %w", err)
	}
	return f.grantLogin(confirmed.Account, confirmed.Remember)
}

// codeQuestion is what someone is asked to confirm.
type codeQuestion struct {
	shortcode.Request
	code, server string
	// elsewhere is true if the device is at another address than this browser.
	elsewhere bool
}

// withCode runs work on the code of a request to codePath. One that names nothing counts as a wrong guess.
func (s *service) withCode(c echo.Context, typed string, work func(code string) error) error {
	err := error(errNotACode)
	if code, ok := shortcode.Clean(typed); ok {
		err = s.failedLogins.charge(c, isWrongGuess, func() error { return work(code) })
	}
	if errors.Is(err, shortcode.ErrUnknown) {
		err = errNoSuchCode
	}
	if err == nil {
		return nil
	}
	problem := s.Explain(c, err)
	return problem.Send(c, codeEntryPage(s.formPage(c, "Log in to a game"), typed, problem))
}

// askForCode shows the empty form, or the request that a code stands for. It changes nothing.
func (s *service) askForCode(c echo.Context) error {
	typed := c.Param("code")
	if typed == "" {
		if !c.QueryParams().Has("code") {
			return pages.Render(c, http.StatusOK, codeEntryPage(s.formPage(c, "Log in to a game"), "", pages.Refusal{}))
		}
		typed = c.QueryParam("code")
	}
	return s.withCode(c, typed, func(code string) error {
		ctx := c.Request().Context()
		request, err := shortcode.Find(ctx, s.DB, code, time.Now())
		if err != nil {
			return err
		}
		server, err := s.audience(ctx, request.ServerID)
		if err != nil {
			return fmt.Errorf("look up a game server: %w", err)
		}
		question := codeQuestion{Request: request, code: code, server: s.nameOf(server), elsewhere: request.Address != pages.ClientAddress(c).String()}
		return pages.Render(c, http.StatusOK, codeQuestionPage(s.formPage(c, "Is this you?"), pages.VisitorOf(c), question))
	})
}

func (s *service) answerCode(c echo.Context) error {
	return s.withCode(c, pages.Field(c, "code"), func(code string) (err error) {
		ctx, confirmed := c.Request().Context(), pages.Field(c, "answer") == "confirm"
		if confirmed {
			err = shortcode.Confirm(ctx, s.DB, code, pages.VisitorOf(c).Session, pages.Field(c, "remember") == "1", time.Now())
		} else {
			err = shortcode.Deny(ctx, s.DB, code, time.Now())
		}
		if err != nil {
			return err
		}
		return pages.Render(c, http.StatusOK, codeAnsweredPage(s.formPage(c, "Log in to a game"), confirmed))
	})
}
