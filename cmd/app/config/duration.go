package config

import (
	"fmt"
	"strings"
	"time"
)

// Duration is a [time.Duration] that is written with its unit, as in "90s".
type Duration time.Duration

// UnmarshalText implements [encoding.TextUnmarshaler].
func (d *Duration) UnmarshalText(text []byte) error {
	parsed, err := time.ParseDuration(string(text))
	if err != nil {
		return fmt.Errorf(`expected a duration such as "90s" or "5m", got %q`, text)
	}
	*d = Duration(parsed)
	return nil
}

// String gives "5m" where time.Duration gives "5m0s".
func (d Duration) String() string {
	text := strings.Replace(time.Duration(d).String(), "m0s", "m", 1)
	return strings.Replace(text, "h0m", "h", 1)
}
