package gameserver_test

import (
	"runtime"
	"strconv"
	"testing"
	"time"

	"dlmp/gameserver/protocol"
)

var counter = files{
	"counter/resource.toml": `
		[views.page]
		template = "page.html"
		actions.add = { by = { type = "integer", min = 1, max = 10 } }
		rates.add = 40
		[views.app]
		bundle = "app"
		actions.add = { by = { type = "integer", min = 1, max = 10 } }
		rates.add = 40`,
	"counter/page.html":      `<p>The total is <b>{{.total}}</b>.</p><form data-action="add"><input name="by" value="1"><button>Add</button></form>`,
	"counter/app/index.html": `<script type="module" src="/assets/bridge/bridge.js"></script>`,
	"counter/server.lua": `
		local total = 0
		dlmp.events.on("player_joined", function(player)
			dlmp.views.open(player, "page", { total = 0 })
			dlmp.views.open(player, "app", { total = 0 })
		end)
		local function add(_, form)
			total = total + form.by
			return { state = { total = total } }
		end
		dlmp.views.on("page", "add", add)
		dlmp.views.on("app", "add", add)
		dlmp.commands.add("all", { help = "Show everyone the total." }, function()
			total = total + 1
			local state = { total = total }
			for _, player in ipairs(dlmp.views.viewers("page")) do dlmp.views.update(player, "page", state) end
		end)`,
}

// BenchmarkViewAction takes an action from its decoded message to the encoded state and answer, with 32 in each step.
func BenchmarkViewAction(b *testing.B) {
	for _, view := range []string{"app", "page"} {
		b.Run(view, func(b *testing.B) {
			c := newCrowd(b, counter, "login", "counter")
			c.join(32, 32)
			sent := 0
			b.ReportAllocs()
			for b.Loop() {
				m := c.members[sent%32]
				c.send(m, &protocol.ViewAction{View: m.views["counter."+view], ID: strconv.Itoa(sent), Name: "add", Fields: `{"by":"2"}`})
				if sent++; sent%32 == 0 {
					c.step()
				}
			}
			c.run(time.Second)
			if got := c.total(func(m *member) int { return m.successes }); got != sent {
				b.Fatalf("%d of %d actions succeeded", got, sent)
			}
		})
	}
}

// BenchmarkOneStateForAll shows 1,000 viewers the same new state.
func BenchmarkOneStateForAll(b *testing.B) {
	c := newCrowd(b, counter, "login", "counter")
	c.join(1000, 100)
	b.ReportAllocs()
	for b.Loop() {
		c.now += time.Second // past the rate of commands
		c.send(c.members[0], &protocol.Command{Line: "all"})
		c.step()
		c.step()
	}
}

// BenchmarkDefaultResources reports the share of a core that timers take while nothing happens, and the heap that
// the resources and their views keep for each player. The core's own share is what a game of login and freeroam keeps.
func BenchmarkDefaultResources(b *testing.B) {
	for _, players := range []int{200, 1000, 4096} {
		b.Run(strconv.Itoa(players), func(b *testing.B) {
			heapOf := func(resources ...string) (*crowd, float64) {
				c := newCrowd(b, nil, resources...)
				c.join(1, 1)
				before := liveHeap()
				c.join(players-1, 100)
				c.run(2 * time.Second)
				return c, (liveHeap() - before) / float64(players-1)
			}
			_, bare := heapOf("login", "freeroam")
			c, full := heapOf(defaultResources...)
			c.scripts, c.worstScripts = 0, 0
			for b.Loop() {
				c.run(time.Second)
			}
			b.ReportMetric(100*c.scripts.Seconds()/float64(b.N), "%core")
			b.ReportMetric(c.worstScripts.Seconds()*1000, "worst-ms")
			b.ReportMetric(full-bare, "B/player")
			b.ReportMetric(bare, "core-B/player")
		})
	}
}

// BenchmarkRush reports the longest that inputs and timers take in one step, and the reliable bytes sent to one who looks on.
func BenchmarkRush(b *testing.B) {
	for _, rush := range []struct {
		name    string
		playing int
		happen  func(*crowd)
	}{
		{"500 join 200", 200, func(c *crowd) { c.join(500, 25) }},
		{"1000 leave", 1001, func(c *crowd) { c.leave(c.members[1:]) }},
		{"5 of 1000 die", 1000, func(c *crowd) { c.kill(c.members[:5]) }},
		{"1000 hold Tab", 1000, func(c *crowd) {
			for i, m := range c.members {
				if c.send(m, &protocol.Action{Name: "scoreboard.show", Pressed: true}); i%50 == 49 {
					c.step()
				}
			}
		}},
	} {
		b.Run(rush.name, func(b *testing.B) {
			var worst, all time.Duration
			var bytes, runs int
			for b.Loop() {
				c := newCrowd(b, nil, defaultResources...)
				c.join(rush.playing, 100)
				c.run(10 * time.Second)
				runtime.GC()
				c.scripts, c.worstScripts, c.members[0].bytes = 0, 0, 0
				rush.happen(c)
				c.run(6 * time.Second)
				worst, all, bytes, runs = worst+c.worstScripts, all+c.scripts, bytes+c.members[0].bytes, runs+1
			}
			for unit, sum := range map[string]float64{"worst-ms": worst.Seconds() * 1000, "total-ms": all.Seconds() * 1000, "B/onlooker": float64(bytes)} {
				b.ReportMetric(sum/float64(runs), unit)
			}
		})
	}
}

func liveHeap() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // the second empties the pools
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}
