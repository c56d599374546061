package admin

import (
	"fmt"
	"net/http"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/labstack/echo/v4"

	"dlmp/authsite/pages"
)

// Done answers a [Form] that has succeeded. The page's script shows the message and draws the page anew.
// A browser without the script is sent to the page at back.
func Done(c echo.Context, message, back string) error {
	if pages.WantsJSON(c) {
		return c.JSON(http.StatusOK, map[string]string{"message": message})
	}
	return c.Redirect(http.StatusSeeOther, back)
}

// Reveal answers a [Form] with a secret, such as a one-time link, which is shown once for copying.
func Reveal(c echo.Context, message, secret string) error {
	if pages.WantsJSON(c) {
		return c.JSON(http.StatusOK, map[string]string{"message": message, "secret": secret})
	}
	return c.String(http.StatusOK, message+"\n\n"+secret+"\n")
}

// Isolate keeps a right-to-left name from reordering the sentence around it.
func Isolate(name string) string { return "\u2068" + name + "\u2069" }

// Line returns a field that must be one line of at most limit characters.
// An empty one is refused with the message ifEmpty, unless that is empty too.
func Line(c echo.Context, field string, limit int, ifEmpty string) (string, error) {
	line := strings.TrimSpace(pages.Field(c, field))
	switch {
	case line == "" && ifEmpty != "":
		return "", pages.Invalid(field, ifEmpty)
	case strings.ContainsFunc(line, unicode.IsControl):
		return "", pages.Invalid(field, "Write this as one line of text.")
	case utf8.RuneCountInString(line) > limit:
		return "", pages.Invalid(field, fmt.Sprintf("Use at most %d characters.", limit))
	}
	return line, nil
}
