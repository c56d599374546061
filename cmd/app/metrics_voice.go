package app

import (
	"github.com/prometheus/client_golang/prometheus"

	"dlmp/gameserver/voice"
)

func addVoiceMetrics(add func(name, help string, kind prometheus.ValueType, value float64, label ...string), stats voice.Stats) {
	count := func(name, help, label string, counts map[string]uint64) {
		for value, n := range counts {
			add("voice_"+name+"_total", help, prometheus.CounterValue, float64(n), label, value)
		}
	}
	add("voice_connections", "Players whose voice is connected.", prometheus.GaugeValue, float64(stats.Connections))
	count("frames", "Frames accepted from speakers, and sent to listeners.", "direction", map[string]uint64{"in": stats.FramesIn, "out": stats.FramesOut})
	count("bytes", "Bytes of voice packets.", "direction", map[string]uint64{"in": stats.BytesIn, "out": stats.BytesOut})
	count("dropped_frames", "Frames that were not passed on.", "reason", stats.Dropped)
	count("closed", "Voice connections that the server refused or ended.", "cause", stats.Closed)
}
