package telemetry_test

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"reflect"
	"strings"
	"testing"
	"time"

	"dlmp/authsite/link"
	"dlmp/gameserver/telemetry"
)

const noon = 1_900_000_800 // a multiple of every period's interval

func TestLongerPeriodsKeepMeansAndPeaksAndOutlastARestart(t *testing.T) {
	var empty, h telemetry.History
	for i := range 10 {
		if i == 5 {
			data, _ := h.Encode()
			if h = (telemetry.History{}); h.Decode(data) != nil || h.Decode(data[1:]) == nil {
				t.Fatal("only the whole file should be read")
			}
		}
		second := link.Sample{At: noon + int64(i), Players: i % 7, StepMS: 2, WorstMS: float32(9 - i), Out: float32(100 * i)}
		if i >= 5 {
			second.Resources = map[string]link.Cost{"shop": {CPU: 4, Memory: int64(i)}}
		}
		h.Add(second)
	}
	got := h.Since("1h", 0)
	cost := got[0].Resources["shop"]
	got[0].Resources = nil
	if want := []link.Sample{{At: noon, Players: 6, StepMS: 2, WorstMS: 9, Out: 450}}; !reflect.DeepEqual(got, want) ||
		telemetry.Round(float64(cost.CPU), 3) != 2 || cost.Memory != 9 {
		t.Errorf("the hour has %+v and %+v", got, cost)
	}
	if n := len(h.Since("10m", noon+8)); n != 2 || len(empty.Since("10m", 0)) != 0 {
		t.Errorf("a poll got %d samples", n)
	}
	h.Add(link.Sample{At: noon + 3})
	if got := h.Since("10m", noon+9); len(got) != 1 || got[0].At != noon+3 {
		t.Errorf("after the clock was set back, a poll got %+v", got)
	}
}

func TestHistoryStaysWithinAMessageOfTheLink(t *testing.T) {
	costs := map[string]link.Cost{}
	for i := range 70 {
		costs[fmt.Sprintf("%040d", i)] = link.Cost{CPU: float32(i) / 7, Memory: int64(1e9 - i)}
	}
	var h telemetry.History
	for i := range int64(700) {
		second := link.Sample{At: noon + i}
		if i == 699 {
			second.Resources = costs
		}
		h.Add(second)
	}
	samples := h.Since("10m", 0)
	last := samples[len(samples)-1]
	data, _ := json.Marshal(last)
	_, hungriest := last.Resources[fmt.Sprintf("%040d", 0)]
	_, busiest := last.Resources[fmt.Sprintf("%040d", 69)]
	if len(samples) != 601 || len(last.Resources) != 64 || !hungriest || !busiest || len(data)*len(samples) > link.MaxMessageSize {
		t.Errorf("%d samples, the last of %d bytes with %v", len(samples), len(data), last.Resources)
	}
}

func TestStepsAreTimedWithoutAllocating(t *testing.T) {
	const ms = time.Millisecond
	steps := telemetry.Steps{Budget: 50 * ms}
	for _, step := range [][2]time.Duration{{0, ms}, {50 * ms, 90 * ms}, {140 * ms, 2 * ms}} {
		steps.Record(telemetry.Turn{Due: step[0]}, step[0]+step[1], step[1])
	}
	median, worst := steps.Take()
	if totals := steps.Totals(); median != 2*ms || worst != 90*ms || totals.Late != 1 || totals.Within[3] != 1 || totals.Within[9] != 3 {
		t.Errorf("median %v, worst %v, totals %+v", median, worst, totals)
	}
	if n := testing.AllocsPerRun(1000, func() { steps.Record(telemetry.Turn{}, ms, ms) }); n != 0 {
		t.Errorf("a step allocates %v times", n)
	}
}

func TestAStepIsOnTimeWhenItEndsWithinAnIntervalOfItsMoment(t *testing.T) {
	const ms = time.Millisecond
	schedule, steps := telemetry.Schedule{Interval: 50 * ms, Next: 1000 * ms}, telemetry.Steps{Budget: 50 * ms}
	for _, step := range []struct {
		what               string
		began, ended, next int // milliseconds
		late               int
	}{
		{"using the whole interval", 1000, 1050, 1050, 0},
		{"beginning late and ending in time", 1095, 1099, 1100, 0},
		{"short, but ending too late", 1145, 1151, 1150, 1},
		{"after that, with the schedule unmoved", 1151, 1152, 1200, 0},
		{"lasting over three intervals", 1200, 1360, 1250, 1},
		{"after two that it crowded out", 1360, 1361, 1400, 2},
		{"after the process stood still for a second", 2410, 2460, 2450, 21},
	} {
		began, ended := time.Duration(step.began)*ms, time.Duration(step.ended)*ms
		if late := steps.Record(schedule.Begin(began), ended, ended-began); late != step.late || schedule.Next != time.Duration(step.next)*ms {
			t.Errorf("a step %s: %d late, and the next is due at %v", step.what, late, schedule.Next)
		}
	}
	if totals := steps.Totals(); totals.Count != 7 || totals.Scheduled != 29 || totals.Late != 25 {
		t.Errorf("the totals are %+v", totals)
	}
}

func TestErrorsFromOnePlaceAreCountedTogether(t *testing.T) {
	var faults telemetry.Faults
	now := time.Now()
	faults.Add("chat", "chat/server.lua:1: other", "", now)
	for i := range 30 {
		faults.Add("shop", fmt.Sprint("no place ", i), "", now)
		faults.Add("shop", fmt.Sprint("shop/orders.lua:12: player ", i, " has left"), "stack traceback:", now)
	}
	count, latest := faults.Of("shop")
	if f := latest[0]; count != 60 || len(latest) != 10 || f.Count != 30 || f.File != "shop/orders.lua" || f.Line != 12 || !strings.Contains(f.Message, "29") {
		t.Errorf("%d errors: %+v", count, latest)
	}
	if _, other := faults.Of("chat"); len(other) != 1 {
		t.Error("one resource's errors crowded out another's")
	}
}

func TestTheJournalHidesSecretsFromAllAndAddressesFromSome(t *testing.T) {
	for text, want := range map[string]string{
		"open https://a.example/setup?token=abc_1 now": "open https://a.example/setup?token=(secret) now",
		"postgres://dlmp:p@ss@db/site password=x y":    "postgres://dlmp:(secret)@db/site password=(secret) y",
		"got eyJhbGc.eyJzdWI.c2ln":                     "got (secret)",
		"from 192.0.2.7:4000, [2001:db8::7]:80":        "from (address):4000, [(address)]:80",
		"ip:2001:db8::7 and ::1. ::ffff:192.0.2.7":     "ip:(address) and (address). (address)",
		"2001:db8::7: refused":                         "(address): refused",
		"a.lua:12:3: at 12:30:45, v1.2.3, std::vector": "a.lua:12:3: at 12:30:45, v1.2.3, std::vector",
	} {
		if got := telemetry.Censor(text, false); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	journal := telemetry.NewJournal(time.Now())
	log := slog.New(journal.Handler(slog.LevelInfo)).With("address", "192.0.2.7").WithGroup("site")
	log.Debug("unseen")
	log.Warn("hello", "enrolment_token", "abc")
	for addresses, want := range map[bool]string{false: "(address)", true: "192.0.2.7"} {
		lines := journal.After(0, addresses).Lines
		if len(lines) != 1 || lines[0].Level != "warn" || fmt.Sprint(lines[0].Fields) != "[[address "+want+"] [site.enrolment_token (secret)]]" {
			t.Errorf("the journal has %+v", lines)
		}
	}
}

func TestAReaderOfTheJournalGetsEachLineOnceOrHearsOfTheGap(t *testing.T) {
	journal := telemetry.NewJournal(time.Now())
	log := slog.New(journal.Handler(slog.LevelInfo))
	log.Info("one")
	first := journal.After(0, true).Lines[0].Number
	log.Info("two")
	if got := journal.After(first, true); len(got.Lines) != 1 || got.Skipped || len(journal.After(first+1, true).Lines) != 0 {
		t.Errorf("after the first line: %+v", got)
	}
	for range 3000 {
		log.Info("more")
	}
	log.Info(strings.Repeat("é", 1<<20))
	got := journal.After(first, true)
	if last := got.Lines[len(got.Lines)-1]; len(got.Lines) != 2000 || !got.Skipped || len(last.Message) > 4<<10 {
		t.Errorf("%d lines, the last of %d bytes; skipped: %v", len(got.Lines), len(last.Message), got.Skipped)
	}
}
