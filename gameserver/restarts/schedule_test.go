package restarts_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"dlmp/authsite/link"
	"dlmp/gameserver/restarts"
)

// clock runs a schedule a second at a time, and keeps what it saves.
type clock struct {
	*restarts.Schedule
	t     *testing.T
	now   time.Time
	saved []byte
	full  error
}

func at(t *testing.T, start string) *clock {
	c := &clock{t: t}
	c.now, _ = time.Parse(time.DateTime, start)
	c.reopen()
	return c
}

func (c *clock) reopen() {
	c.Schedule = restarts.New(c.now, func(data []byte) error {
		if c.full == nil {
			c.saved = data
		}
		return c.full
	})
	if c.saved != nil {
		c.must(c.Load(c.saved))
	}
}

func (c *clock) must(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

// expect lets time pass, and compares the lines that begin with prefix. A restart opens the schedule anew.
func (c *clock) expect(d time.Duration, prefix string, want ...string) {
	c.t.Helper()
	var got []string
	step := max(time.Second, (d / 5000).Truncate(time.Minute/2))
	for end := c.now.Add(d); c.now.Before(end); c.now = c.now.Add(step) {
		notice, due := c.Tick(c.now)
		if due != nil {
			notice = "restart " + due.At.UTC().Format("Jan 2 15:04")
			c.reopen()
		}
		if notice != "" && strings.HasPrefix(notice, prefix) {
			got = append(got, strings.TrimPrefix(notice, "The server restarts in "))
		}
	}
	if !slices.Equal(got, want) {
		c.t.Errorf("got %q, want %q", got, want)
	}
}

func TestPlayersAreWarnedAtOnceAndThenAtEachInterval(t *testing.T) {
	c := at(t, "2030-01-01 12:00:00")
	c.must(c.Once(c.now.Add(7*time.Minute), ""))
	c.expect(time.Hour, "", "7 minutes.", "5 minutes.", "2 minutes.", "1 minute.", "30 seconds.", "10 seconds.", "restart Jan 1 12:07")

	c.must(c.Once(c.now.Add(45*time.Minute), "New map"))
	c.expect(20*time.Minute, "", "30 minutes. Reason: New map")
	_, err := c.Cancel(c.now)
	c.must(err)
	c.expect(time.Hour, "", restarts.CalledOff)
	if _, err := c.Cancel(c.now); !errors.Is(err, restarts.ErrNothingPlanned) {
		t.Errorf("a second cancel gave %v", err)
	}
}

func TestDailyRestartsComeOnceADayAcrossChangesOfTheClocks(t *testing.T) {
	for start, want := range map[string][]string{
		"2030-03-30 00:00:00": {"restart Mar 30 01:30", "restart Mar 31 01:30", "restart Apr 1 00:30"},  // 02:30 is left out
		"2030-10-26 00:00:00": {"restart Oct 26 00:30", "restart Oct 27 01:30", "restart Oct 28 01:30"}, // it comes twice
	} {
		c := at(t, start)
		c.must(c.SetDaily(c.now, link.DailyRestarts{Times: []string{"2:30"}, Zone: "Europe/Berlin"}))
		c.expect(72*time.Hour, "restart", want...)
	}
}

func TestASkipOutlastsTheProcessAndAMissedRestartIsNotMadeUpFor(t *testing.T) {
	c := at(t, "2030-01-01 00:00:00")
	c.now = c.now.Add(12 * time.Hour) // 04:00 has passed while it ran
	c.must(c.SetDaily(c.now, link.DailyRestarts{Times: []string{"16:00,04:00"}, Zone: "UTC"}))
	_, err := c.Cancel(c.now)
	c.must(err)
	c.must(c.Once(c.now.Add(time.Hour), ""))
	c.now = c.now.Add(2 * time.Hour)
	c.reopen()
	c.expect(48*time.Hour, "restart", "restart Jan 2 04:00", "restart Jan 2 16:00", "restart Jan 3 04:00")
}

func TestAChangeThatIsWrongOrCannotBeSavedLeavesThePlanAlone(t *testing.T) {
	c := at(t, "2030-01-01 00:00:00")
	c.must(c.SetDaily(c.now, link.DailyRestarts{Times: []string{"04:00"}, Zone: "UTC"}))
	for _, wrong := range [][2]string{{"24:00", "UTC"}, {"4pm", "UTC"}, {",", "UTC"}, {"05:00", "Local"}, {"05:00", ""}, {"05:00", "Mars/Base"}} {
		if c.SetDaily(c.now, link.DailyRestarts{Times: wrong[:1], Zone: wrong[1]}) == nil {
			t.Errorf("%q was taken", wrong)
		}
	}
	c.full = errors.New("the disk is full")
	if c.Once(c.now.Add(time.Minute), "") == nil || c.Load([]byte(`{"daily": {"times": ["x"]}}`)) == nil {
		t.Error("a change went through")
	}
	c.expect(5*time.Hour, "restart", "restart Jan 1 04:00")
}
