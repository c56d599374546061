package facade

import (
	"fmt"
	"time"

	"dlmp/gameserver/protocol"
	"dlmp/gameserver/world"
)

// MaxClockRate is the fastest that the sky's clock may run: a day in ten seconds.
const MaxClockRate = 8640

// Sky is the time of day and the weather.
type Sky struct {
	Clock   time.Duration // since midnight
	Rate    float64       // how many times faster than real time the clock runs
	Weather string
}

// Sky returns the sky as it is now.
func (c *Core) Sky() Sky {
	sky := &c.world.Sky
	return Sky{Clock: sky.Clock(c.now), Rate: sky.Rate, Weather: sky.Weather.Name}
}

// SetClock sets the time since midnight, and how fast it runs from now.
func (c *Core) SetClock(clock time.Duration, rate float64) error {
	if clock < 0 || clock > 24*time.Hour {
		return fmt.Errorf("the time must be from 0 to 24 hours, not %v", clock.Hours())
	}
	if !(rate >= 0 && rate <= MaxClockRate) {
		return fmt.Errorf("the rate must be from 0 to %d, not %v", MaxClockRate, rate)
	}
	c.world.Sky.SetClock(clock, rate, c.now)
	c.news.sky = true
	return nil
}

// WeatherNames lists every weather.
func WeatherNames() (names []string) {
	for _, weather := range world.Weathers() {
		names = append(names, weather.Name)
	}
	return names
}

// SetWeather has the weather turn over a time.
func (c *Core) SetWeather(name string, blend time.Duration) error {
	for _, weather := range world.Weathers() {
		if weather.Name == name {
			c.world.Sky.SetWeather(weather, blend, c.now)
			c.news.sky = true
			return nil
		}
	}
	return unknown("weather", name, WeatherNames())
}

func (c *Core) skyMessage() *protocol.Sky {
	sky := &c.world.Sky
	return &protocol.Sky{
		Clock: millis(sky.Clock(c.now)), Rate: float32(sky.Rate),
		Cloud: sky.Weather.Cloud, Rain: sky.Weather.Rain, Fog: sky.Weather.Fog, Blend: millis(sky.Blend(c.now)),
	}
}
