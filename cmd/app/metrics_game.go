package app

import (
	"github.com/prometheus/client_golang/prometheus"

	"dlmp/gameserver"
	"dlmp/gameserver/telemetry"
	"dlmp/gameserver/transport"
	"dlmp/gameserver/voice"
)

// gameCollector gives a game server's figures. No label takes a value that a client chooses.
type gameCollector struct{ game *gameserver.Server }

// Describe names nothing, since the resources come and go.
func (gameCollector) Describe(chan<- *prometheus.Desc) {}

func (g gameCollector) Collect(out chan<- prometheus.Metric) {
	const gauge, counter = prometheus.GaugeValue, prometheus.CounterValue
	add := func(name, help string, kind prometheus.ValueType, value float64, label ...string) {
		half := len(label) / 2 // a name and its value, or nothing
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc("dlmp_"+name, help, label[:half], nil), kind, value, label[half:]...)
	}
	truth := map[bool]float64{true: 1}
	stats := g.game.Stats()

	add("players", "Players who are online.", gauge, float64(stats.Players))
	add("max_players", "Players that the server takes.", gauge, float64(stats.MaxPlayers))
	add("preauth_sessions", "Sessions that have yet to log in.", gauge, float64(stats.PreAuth))
	add("link_up", "1 while the link to the site is up.", gauge, truth[stats.LinkUp])
	add("step_budget_seconds", "The time between two steps.", gauge, stats.StepBudget.Seconds())
	add("scheduled_steps_total", "Steps that were due, whether they ran or were skipped.", counter, float64(stats.Steps.Scheduled))
	add("late_steps_total", "Steps that ended over one budget after they were due, or were skipped.", counter, float64(stats.Steps.Late))

	buckets := map[float64]uint64{}
	for i, bound := range telemetry.StepBounds {
		buckets[bound.Seconds()] = stats.Steps.Within[i]
	}
	out <- prometheus.MustNewConstHistogram(prometheus.NewDesc("dlmp_step_duration_seconds", "How long steps take.", nil, nil),
		stats.Steps.Count, stats.Steps.Time.Seconds(), buckets)

	for direction, flow := range map[string]*transport.Flow{"in": &stats.Traffic.In, "out": &stats.Traffic.Out} {
		add("network_bytes_total", "Bytes of game packets.", counter, float64(flow.Bytes.Load()), "direction", direction)
		add("network_packets_total", "Game packets.", counter, float64(flow.Packets.Load()), "direction", direction)
	}
	add("resent_packets_total", "Packets that carried reliable bytes again, over UDP.", counter, float64(stats.Traffic.Resent.Load()))
	add("resumes_total", "Sessions that went on after their connection had dropped.", counter, float64(stats.Traffic.Resumes.Load()))
	add("refused_datagrams_total", "Datagrams that were junk, forged, replayed or past a limit.", counter, float64(stats.RefusedDatagrams))
	for carrier, count := range stats.Carriers {
		add("carrier_players", "Players who are online, by how they are connected.", gauge, float64(count), "carrier", carrier)
	}
	addVoiceMetrics(add, stats.Voice)
	for cause, count := range stats.Disconnects {
		add("disconnects_total", "Sessions that have ended.", counter, float64(count), "cause", cause)
	}
	for _, r := range stats.Resources {
		add("resource_running", "1 while a resource runs.", gauge, truth[r.Running], "resource", r.Name)
		add("resource_cpu_seconds_total", "Time spent in a resource's Lua.", counter, r.CPU.Seconds(), "resource", r.Name)
		add("resource_memory_bytes", "An estimate of what a resource's Lua keeps alive.", gauge, float64(r.Memory), "resource", r.Name)
		add("resource_errors_total", "A resource's errors, with its failures to start.", counter, float64(r.Errors), "resource", r.Name)
	}
}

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
