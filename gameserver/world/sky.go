package world

import (
	"math"
	"time"
)

const day = 24 * time.Hour

// Weather is a named mix of cloud, rain and fog, each from none to 255.
type Weather struct {
	Name             string
	Cloud, Rain, Fog uint8
}

// Weathers lists every weather. The first is the default.
func Weathers() []Weather {
	return []Weather{{"clear", 60, 0, 0}, {"cloudy", 200, 0, 0}, {"rain", 235, 170, 50}, {"storm", 255, 255, 90}, {"fog", 170, 0, 220}}
}

// Sky is the time of day and the weather, which all scopes share.
type Sky struct {
	Rate    float64 // how many times faster than real time its clock runs
	Weather Weather

	clock, since time.Duration // what its clock read, and when
	blended      time.Duration // when the weather will have turned
}

// Clock returns the time since midnight.
func (s *Sky) Clock(now time.Duration) time.Duration {
	return time.Duration(math.Mod(float64(s.clock)+float64(now-s.since)*s.Rate, float64(day)))
}

// Blend returns how long the weather will still take to turn.
func (s *Sky) Blend(now time.Duration) time.Duration { return max(s.blended-now, 0) }

// SetClock sets the time since midnight, and how fast it runs from now.
func (s *Sky) SetClock(clock time.Duration, rate float64, now time.Duration) {
	s.clock, s.Rate, s.since = clock%day, rate, now
}

// SetWeather has the weather turn over a time.
func (s *Sky) SetWeather(weather Weather, blend, now time.Duration) {
	s.Weather, s.blended = weather, now+blend
}
