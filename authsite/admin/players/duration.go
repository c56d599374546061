package players

import (
	"slices"
	"strconv"
	"time"

	"github.com/labstack/echo/v4"

	"dlmp/authsite/link"
	"dlmp/authsite/moderation"
	"dlmp/authsite/pages"
)

// The values of the field "duration" that are not a preset. With custom, the fields "amount" and "unit" give the length.
const (
	permanent = "permanent"
	custom    = "custom"
)

const day = 24 * time.Hour

type length struct {
	value, label string
	time.Duration
}

var (
	presets = []length{
		{"10m", "10 minutes", 10 * time.Minute}, {"1h", "1 hour", time.Hour}, {"1d", "1 day", day},
		{"3d", "3 days", 3 * day}, {"7d", "1 week", 7 * day}, {"30d", "30 days", 30 * day},
	}
	units = []length{{"minutes", "minutes", time.Minute}, {"hours", "hours", time.Hour}, {"days", "days", day}}
)

// lengthOf returns zero for a value that is not in the list.
func lengthOf(list []length, value string) time.Duration {
	if i := slices.IndexFunc(list, func(l length) bool { return l.value == value }); i >= 0 {
		return list[i].Duration
	}
	return 0
}

// sentenceOf reads the reason and the end of a ban or a mute. The end is zero only if the form asks for a permanent one.
func sentenceOf(c echo.Context, now time.Time) (reason string, end time.Time, err error) {
	if reason, err = reasonOf(c); err != nil {
		return "", end, err
	}
	chosen := pages.Field(c, "duration")
	if d := lengthOf(presets, chosen); d > 0 {
		return reason, now.Add(d), nil
	}
	if chosen == permanent {
		return reason, end, nil
	}
	unit := lengthOf(units, pages.Field(c, "unit"))
	if chosen != custom || unit == 0 {
		return "", end, pages.Invalid("duration", "Choose how long it lasts.")
	}
	amount, err := strconv.ParseInt(pages.Field(c, "amount"), 10, 64)
	if err != nil || amount < 1 || amount > int64(moderation.MaxTerm/unit) {
		return "", end, pages.Invalid("amount", "Enter a whole number from 1, up to ten years in all.")
	}
	return reason, now.Add(time.Duration(amount) * unit), nil
}

// lasting ends a sentence such as "Banned Ada".
func lasting(end, now time.Time) string {
	if end.IsZero() {
		return " permanently."
	}
	return " for " + link.Span(end.Sub(now)) + "."
}

// played words a length of time exactly enough for a table.
func played(d time.Duration) string {
	switch hours, minutes := int(d.Hours()), int(d.Minutes())%60; {
	case d < time.Minute:
		return "under 1 min"
	case hours == 0:
		return strconv.Itoa(minutes) + " min"
	default:
		return strconv.Itoa(hours) + " h " + strconv.Itoa(minutes) + " min"
	}
}
