package console

import (
	"fmt"
	"regexp"
	"strconv"
	"time"

	"dlmp/authsite/link"
	"dlmp/gameserver/facade"
)

const (
	usualBlend = 5 * time.Second
	maxBlend   = time.Hour
)

var clockPattern = regexp.MustCompile(`^([01]?\d|2[0-3])(?::([0-5]\d))?$`)

func (c *Console) skyCommands() []Command {
	times := func() []string { return []string{"00:00", "06:00", "12:00", "18:00"} }
	return []Command{{
		Name: "time", Summary: "Show the time of day, or set it and how many times faster than real time it runs.", Permission: link.WorldControl,
		Args: []Arg{{Name: "hh:mm", Kind: Word, Optional: true, Choices: times}, {Name: "rate", Kind: Number, Optional: true}},
		Run:  c.onSky(c.setClock),
	}, {
		Name: "weather", Summary: "Show the weather, or have it turn over some seconds.", Permission: link.WorldControl,
		Args: []Arg{{Name: "name", Kind: Word, Optional: true, Choices: facade.WeatherNames}, {Name: "seconds", Kind: Number, Optional: true}},
		Run:  c.onSky(c.setWeather),
	}}
}

// onSky makes a change if there is an argument, and then describes the sky.
func (c *Console) onSky(change func(Call) error) func(Call) {
	return func(call Call) {
		if call.Args[0] != nil {
			if err := change(call); err != nil {
				call.Fail(err)
				return
			}
		}
		sky, pace := c.core.Sky(), "stands still"
		if sky.Rate > 0 {
			pace = fmt.Sprintf("runs at %g times real time", sky.Rate)
		}
		clock := time.Time{}.Add(sky.Clock).Format("15:04")
		call.Reply(Result{
			Text: fmt.Sprintf("It is %s, and the clock %s. Weather: %s.", clock, pace, sky.Weather),
			Data: map[string]any{"time": clock, "rate": sky.Rate, "weather": sky.Weather},
		}, nil)
	}
}

func (c *Console) setClock(call Call) error {
	parts := clockPattern.FindStringSubmatch(Value[string](call, 0))
	if parts == nil {
		return fmt.Errorf("the time must be from 00:00 to 23:59, not %q", call.Args[0])
	}
	hours, _ := strconv.Atoi(parts[1])
	minutes, _ := strconv.Atoi(parts[2]) // none is 0
	rate, given := call.Args[1].(float64)
	if !given {
		rate = c.core.Sky().Rate
	}
	return c.core.SetClock(time.Duration(hours*60+minutes)*time.Minute, rate)
}

func (c *Console) setWeather(call Call) error {
	seconds, given := call.Args[1].(float64)
	if !given {
		seconds = usualBlend.Seconds()
	}
	if seconds < 0 || seconds > maxBlend.Seconds() {
		return fmt.Errorf("SECONDS must be from 0 to %.0f", maxBlend.Seconds())
	}
	return c.core.SetWeather(Value[string](call, 0), time.Duration(seconds*float64(time.Second)))
}
