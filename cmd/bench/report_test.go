//go:build linux

package main

import (
	"io"
	"math"
	"strings"
	"testing"
	"time"
)

func near(t *testing.T, what string, got, want float64) {
	t.Helper()
	if !(math.Abs(got-want) <= 1e-6*math.Abs(want)) {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func (r result) value(name string) float64 {
	for _, f := range r.figures {
		if f.name == name {
			return f.value
		}
	}
	return math.NaN()
}

// soundPlay is ten seconds of a hundred players, who each see fifty.
func soundPlay() play {
	return play{players: 100, reading: reading{span: 10 * time.Second}, tally: tally{
		sent: 20_000, moved: 19_000, received: 1_000_000, compared: 100_000, fresh: 98_000, delay: 98_000 * 30 * time.Millisecond,
		worstError: 0.012, looks: 500, inView: 25_000, arrivals: 200,
	}}
}

func TestSharesAreOfTheFullRate(t *testing.T) {
	var r result
	r.judgeBots(soundPlay())
	r.judgeRoaming(soundPlay())
	for name, want := range map[string]float64{
		"poses_sent_percent": 100, "moving_percent": 95, "poses_delivered_percent": 100, "poses_fresh_percent": 98,
		"pose_delay_ms": 30, "position_error_cm": 1.2, "mean_in_view": 50, "arrivals_in_view_per_player_minute": 12,
	} {
		near(t, name, r.value(name), want)
	}
	if len(r.void) > 0 {
		t.Errorf("a sound run is void: %v", r.void)
	}
}

func TestARunThatFallsShortIsVoidAndSaysWhy(t *testing.T) {
	for why, spoil := range map[string]func(*play){
		"did not keep their rate":  func(p *play) { p.sent = 19_600 },
		"stood still":              func(p *play) { p.moved = 17_000 },
		"corrected 1 times":        func(p *play) { p.corrections = 1 },
		"lost their connection":    func(p *play) { p.dropped = 1 },
		"left out":                 func(p *play) { p.received = 980_000 },
		"old poses were repeated":  func(p *play) { p.fresh = 50_000 },
		"in view is not from":      func(p *play) { p.inView = 22_000 },
		"is not from 45 to 60":     func(p *play) { p.inView, p.received = 31_000, 1_240_000 },
		"nobody walked into view":  func(p *play) { p.arrivals = 0 },
		"ms could not be measured": func(p *play) { p.compared, p.fresh, p.delay = 0, 0, 0 },
	} {
		var r result
		p := soundPlay()
		spoil(&p)
		r.judgeBots(p)
		r.judgeRoaming(p)
		if !strings.Contains(r.String(), "VOID") || !strings.Contains(r.String(), why) {
			t.Errorf("want %q, got %v", why, r.void)
		}
	}
}

func TestThePositionErrorIsTheDistanceToWhatWasSent(t *testing.T) {
	var sent trail
	for i := range trailLength + 10 {
		sent.add(mark{position: [3]float64{0.2 * float64(i), 7, 1}})
	}
	w := &walker{lastSeen: map[uint32][3]float64{}}
	w.witness(1, [3]float64{4.03, 7.04, 1}, &sent)
	w.witness(1, [3]float64{4.03, 7.04, 1}, &sent)
	near(t, "the error", w.tally.worstError, 0.05)
	if w.tally.compared != 2 || w.tally.fresh != 1 {
		t.Errorf("of one pose received twice, %d were compared and %d fresh", w.tally.compared, w.tally.fresh)
	}
	w.witness(1, [3]float64{0, 7, 1}, &sent)
	near(t, "the error of a pose older than the trail", w.tally.worstError, 2)
}

func TestAnActionCostsWhatIdlingDoesNot(t *testing.T) {
	idle := reading{span: time.Second, cpu: 10 * time.Millisecond}
	sound := orders{reading: reading{span: 5 * time.Second, cpu: 210 * time.Millisecond}, offered: 3200, answered: 3200, shown: 3200}
	slow, refused := sound, sound
	slow.offered, slow.answered, refused.answered = 3000, 3000, 3199
	for o, void := range map[orders]int{sound: 0, slow: 1, refused: 1} {
		var r result
		if r.judgeOrders("state", o, idle, 640); len(r.void) != void {
			t.Errorf("%+v is void for %v", o, r.void)
		}
		near(t, "an action's time", r.value("state_cpu_us"), 160_000/float64(o.offered))
	}
}

func TestTheRelayIsGivenTheServersDatagramsWithTheirSealing(t *testing.T) {
	p := soundPlay()
	p.server = metrics{packetsOut: 30_000, bytesOut: 30_000 * 500}
	if got, want := p.flow(bytesOut, packetsOut), (flow{1.5, 500 + sealing}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestARowIsItsMediansItsWorstAndAnyVoidRun(t *testing.T) {
	results := make([]result, 4)
	for i, value := range []float64{30, 10, 100, 20} {
		results[i].add("cpu", value)
		results[i].addWorst("error", value)
		results[i].compareWithPeer(50)
	}
	s := summarise(rows[0], results, nil)
	for name, want := range map[string]float64{"cpu": 25, "error": 100, "ratio_to_peer": 0.5} {
		near(t, name, s.Figures[name], want)
	}
	if s.failure() != nil {
		t.Error(s.failure())
	}
	results[2].require(false, "a reason")
	s = summarise(rows[0], results, nil)
	var table strings.Builder
	if (report{Rows: []summary{s}}).print(&table); s.failure() == nil || !strings.Contains(table.String(), "VOID, run 3: a reason") {
		t.Errorf("a void run went unreported:%s", &table)
	}
}

func TestTheStepsFiguresAreReadFromGoTest(t *testing.T) {
	const few = "BenchmarkStep/players=400-2  \t 900\t 400000 ns/op\t 0.001 allocs/pose\t 1000 ns/player\n"
	const many = "BenchmarkStep/players=4000-2 \t  90\t5000000 ns/op\t 0 allocs/pose\t 1250 ns/player\n"
	var r result
	if err := r.readSteps(many+few, 400, 4000); err != nil {
		t.Fatal(err)
	}
	near(t, "the growth", r.value("growth_ratio"), 1.25)
	near(t, "the allocations", r.value("allocations_per_pose_at_400"), 0.001)
	if err := r.readSteps(many, 400, 4000); err == nil {
		t.Error("a missing benchmark is no error")
	}
}

func TestBadFlagsAreNamed(t *testing.T) {
	for args, want := range map[string]string{
		"": "name the dlmp", "-rows crowd dlmp": `no row "crowd"`, "-runs 0 dlmp": "-runs must", "-players 1 dlmp": "-players must",
		"-duration -1s dlmp": "-duration must", "-rate 0 dlmp": "-rate must", "-peer idle=0 dlmp": "-peer takes", "-row roam dlmp": "-row",
	} {
		if _, err := parseOptions(strings.Fields(args), io.Discard); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", args, err, want)
		}
	}
}
