package resourcepages

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"dlmp/authsite/admin"
	"dlmp/authsite/audit"
	"dlmp/authsite/link"
	"dlmp/authsite/pages"
	"dlmp/authsite/servers"
)

// maxAuditedValue is how many characters of one field's value the audit log keeps. Each is cut by itself, so a long one hides no other.
const maxAuditedValue = 200

var (
	actionName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_-]{0,39}$`)
	actionID   = regexp.MustCompile(`^[!-~]{1,64}$`)

	errAction  = pages.Invalid("", "The action's name or id is not valid.")
	errFields  = pages.Invalid("", "The fields are not a JSON object.")
	errTooMuch = pages.Invalid("", fmt.Sprintf("That is too much to send: the limit is %d KiB. Shorten it and try again.", link.MaxPageFields>>10))
	errNoPage  = pages.Refuse(http.StatusConflict, "page_closed", "Page closed", "This page is not open. Try again when it is back.")
)

// act records an action and then passes it on. It answers with a [link.PageAnswer].
func (s section) act(c echo.Context) error {
	v, err := s.viewerOf(c)
	if err != nil {
		return err
	}
	page, err := s.find(c, v.server, v.page)
	if err != nil {
		return err
	}
	if page.Name == "" {
		return errNoPage
	}
	id, action, fields := pages.Field(c, "id"), pages.Field(c, "action"), pages.Field(c, "fields")
	if !actionID.MatchString(id) || !actionName.MatchString(action) {
		return errAction
	}
	detail, err := describe(action, fields)
	if err != nil {
		return err
	}

	var answer link.PageAnswer
	act := audit.Act{Action: "page.action", ServerID: v.server.ID, TargetName: v.page, Detail: detail}
	unrecorded := audit.Around(c.Request().Context(), s.DB, admin.Actor(c), act, time.Now(), func(ctx context.Context) audit.Outcome {
		c.SetRequest(c.Request().WithContext(ctx)) // The outcome is recorded even if the admin leaves meanwhile.
		err = s.Query(c, v.server, &answer, link.QueryPageAction, v.page, v.key, id, action, fields)
		switch {
		case errors.Is(err, servers.ErrNoAnswer) || answer.Unknown:
			return audit.Unknown
		case err != nil || len(answer.Errors) > 0:
			return audit.Failed
		}
		return audit.Done
	})
	if unrecorded != nil {
		return unrecorded
	}
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, answer)
}

// describe checks the fields' size and form, and writes an action as the audit log shows it: adjust amount=5 reason="a gift".
func describe(action, fields string) (string, error) {
	if len(fields) > link.MaxPageFields {
		return "", errTooMuch
	}
	var values map[string]any
	if err := json.Unmarshal([]byte(fields), &values); err != nil || values == nil {
		return "", errFields
	}
	words := []string{action}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if !actionName.MatchString(name) {
			return "", pages.Invalid("", fmt.Sprintf("This action has no field %.40q.", name))
		}
		words = append(words, name+"="+show(values[name]))
	}
	return strings.Join(words, " "), nil
}

func show(value any) string {
	text, isText := value.(string)
	if !isText {
		data, _ := json.Marshal(value) // It came as JSON.
		text = string(data)
	}
	if characters := []rune(text); len(characters) > maxAuditedValue {
		text = string(characters[:maxAuditedValue]) + "…"
	}
	if isText {
		return fmt.Sprintf("%q", text)
	}
	return text
}
