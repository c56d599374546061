package link

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // zones must work on a machine that has no database of them
)

// Limits of a restart schedule.
const (
	MaxRestartMinutes = 7 * 24 * 60
	MaxDailyRestarts  = 24
	MaxRestartReason  = 200 // characters
)

// RestartPlan is when a game server will restart.
type RestartPlan struct {
	Next  *Restart      `json:"next"`
	Daily DailyRestarts `json:"daily"`
	// Skipped is a daily restart to come that will not happen.
	Skipped time.Time `json:"skipped,omitzero"`
	// Problem says why the last restart was called off or went wrong, until another is planned or done.
	Problem string `json:"problem,omitempty"`
}

// Restart is one restart to come.
type Restart struct {
	At time.Time `json:"at"`
	// Seconds is how far off it is by the game server's clock.
	Seconds int    `json:"seconds"`
	Reason  string `json:"reason,omitempty"`
	Daily   bool   `json:"daily"`
}

// DailyRestarts are times of day, as "04:30", in a zone. With no times there are none.
type DailyRestarts struct {
	Times  []string `json:"times,omitempty"`
	Zone   string   `json:"zone,omitempty"`
	Reason string   `json:"reason,omitempty"`
}

// ParseRestartMinutes reads how far off a restart is.
func ParseRestartMinutes(typed string) (time.Duration, error) {
	n, err := strconv.Atoi(typed)
	if err != nil || n < 1 || n > MaxRestartMinutes {
		return 0, fmt.Errorf("give a whole number of minutes from 1 to %d", MaxRestartMinutes)
	}
	return time.Duration(n) * time.Minute, nil
}

// ParseRestartTimes reads times of day that commas or spaces part. It returns them in order, each once.
func ParseRestartTimes(typed string) ([]string, error) {
	var times []string
	for word := range strings.FieldsSeq(strings.ReplaceAll(typed, ",", " ")) {
		t, err := time.Parse("15:04", word)
		if err != nil {
			return nil, fmt.Errorf("write each time on the 24-hour clock, as 04:30; %.20q is not one", word)
		}
		times = append(times, t.Format("15:04"))
	}
	slices.Sort(times)
	if times = slices.Compact(times); len(times) == 0 || len(times) > MaxDailyRestarts {
		return nil, fmt.Errorf("give from 1 to %d times, as 04:30, 16:30", MaxDailyRestarts)
	}
	return times, nil
}

// ParseRestartZone finds a time zone. "Local" is refused, since the admin's and the server's may differ.
func ParseRestartZone(typed string) (*time.Location, error) {
	zone, err := time.LoadLocation(typed)
	if err != nil || typed == "" || typed == "Local" {
		return nil, errors.New("name a time zone, as UTC or Europe/Berlin")
	}
	return zone, nil
}
