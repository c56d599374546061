package restarts

import (
	"strings"
	"time"

	"dlmp/authsite/link"
)

// checkDaily puts the times in their usual form, and returns their zone, or nil if there are none.
func checkDaily(daily *link.DailyRestarts) (zone *time.Location, err error) {
	if len(daily.Times) == 0 {
		*daily = link.DailyRestarts{}
		return nil, nil
	}
	if daily.Times, err = link.ParseRestartTimes(strings.Join(daily.Times, ",")); err != nil {
		return nil, err
	}
	return link.ParseRestartZone(daily.Zone)
}

// nextDaily returns the first restart after a time, or the zero time if there are none.
// Each time of day gives one restart a day, also when the clocks change and it comes twice or not at all.
func nextDaily(daily link.DailyRestarts, zone *time.Location, after time.Time) (next time.Time) {
	if zone == nil {
		return time.Time{}
	}
	year, month, today := after.In(zone).Date()
	for day := today; day <= today+2; day++ {
		for _, text := range daily.Times {
			clock, _ := time.Parse("15:04", text) // checkDaily has read it
			at := time.Date(year, month, day, clock.Hour(), clock.Minute(), 0, 0, zone)
			if at.After(after) && (next.IsZero() || at.Before(next)) {
				next = at
			}
		}
	}
	return next
}
