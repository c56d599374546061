package gameserver

import (
	"context"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"dlmp/authsite/link"
	"dlmp/gameserver/console"
	"dlmp/gameserver/protocol"
	"dlmp/gameserver/restarts"
)

const (
	scheduleFile = "restarts.json"
	// scheduleInterval is how often the schedule is held against the clock.
	scheduleInterval = 250 * time.Millisecond
	restartLayout    = "Mon 2 Jan 15:04 MST"
)

func (s *Server) openSchedule() {
	s.schedule = restarts.New(s.epoch, func(data []byte) error { return s.save(scheduleFile, data) })
	s.schedule.Report(s.options.RestartProblem)
	if err := s.load(scheduleFile, s.schedule.Load); err != nil {
		s.schedule.Report(fmt.Sprintf("No restart is planned, because data/%s cannot be read: %v.", scheduleFile, err))
	}
	if s.options.CheckRestart != nil {
		s.addCommands(s.restartCommands())
	}
}

// keepSchedule warns the players, and returns the restart that is to happen now. It returns nil when ctx ends first.
func (s *Server) keepSchedule(ctx context.Context) *link.Restart {
	if s.options.CheckRestart == nil {
		return nil
	}
	ticker := time.NewTicker(scheduleInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-ticker.C:
		}
		notice, due := s.schedule.Tick(time.Now())
		if due != nil {
			err := s.options.CheckRestart()
			if err == nil {
				s.options.Log.Info("restarting", "reason", due.Reason)
				return due
			}
			s.options.Log.Error("the restart was called off, because the server would not start again", "error", err.Error())
			s.schedule.Report(fmt.Sprintf("The restart of %s was called off, because the server would not start again: %v",
				due.At.UTC().Format(restartLayout), err))
			notice = restarts.CalledOff
		}
		if notice != "" {
			s.options.Log.Info("told the players", "text", notice)
			s.inbox.deliver(func() { s.sim.Core.TellAll(protocol.ToneAnnouncement, notice) })
		}
	}
}

func (s *Server) restartCommands() []console.Command {
	reason := console.Arg{Name: "reason", Kind: console.Text, Optional: true}
	return []console.Command{{
		Name: "restart-server", Summary: "Restart the whole server, now or in so many minutes.", Permission: link.ServerRestart,
		Args: []console.Arg{{Name: "minutes|now", Kind: console.Word, Choices: func() []string { return []string{"now"} }}, reason},
		Run:  s.planning(s.restartOnce),
	}, {
		Name: "restart-daily", Summary: "Restart every day at times such as 04:30,16:30, in UTC or the zone named.", Permission: link.ServerRestart,
		Args: []console.Arg{
			{Name: "times|off", Kind: console.Word, Choices: func() []string { return []string{"off"} }},
			{Name: "zone", Kind: console.Word, Optional: true}, reason,
		},
		Run: s.planning(s.restartDaily),
	}, {
		Name: "restart-cancel", Summary: "Cancel the server's next restart, or skip it if it is a daily one.", Permission: link.ServerRestart,
		Run: s.planning(func(console.Call) (string, error) {
			dropped, err := s.schedule.Cancel(time.Now())
			verb := map[bool]string{false: "Cancelled", true: "Skipped"}[dropped.Daily]
			return fmt.Sprintf("%s the restart of %s. ", verb, dropped.At.Format(restartLayout)), err
		}),
	}, {
		Name: "restart-plan", Summary: "Show when the server will restart.", Permission: link.ServerRestart,
		Run: s.planning(func(console.Call) (string, error) { return "", nil }),
	}}
}

// planning runs a command about restarts off the step, and ends its answer with the plan.
func (s *Server) planning(run func(console.Call) (string, error)) func(console.Call) {
	return s.offStep(func(call console.Call) (console.Result, error) {
		text, err := run(call)
		plan := s.schedule.Plan(time.Now())
		return console.Result{Text: text + describePlan(plan), Data: plan}, err
	})
}

func (s *Server) restartOnce(call console.Call) (string, error) {
	wait := restarts.Moment
	reason, err := restartReason(console.Value[string](call, 1))
	if when := console.Value[string](call, 0); err == nil && when != "now" {
		wait, err = link.ParseRestartMinutes(when)
	}
	if err != nil {
		return "", err
	}
	if err := s.options.CheckRestart(); err != nil {
		return "", fmt.Errorf("the server would not start again, so no restart was planned: %w", err)
	}
	return "", s.schedule.Once(time.Now().Add(wait).UTC(), reason)
}

func (s *Server) restartDaily(call console.Call) (_ string, err error) {
	var daily link.DailyRestarts
	if times := console.Value[string](call, 0); times != "off" {
		daily.Times, daily.Zone = []string{times}, "UTC"
		if call.Args[1] != nil {
			daily.Zone = console.Value[string](call, 1)
		}
		if daily.Reason, err = restartReason(console.Value[string](call, 2)); err != nil {
			return "", err
		}
	}
	return "", s.schedule.SetDaily(time.Now(), daily)
}

func restartReason(typed string) (string, error) {
	if utf8.RuneCountInString(typed) > link.MaxRestartReason {
		return "", fmt.Errorf("the reason is too long; use at most %d characters", link.MaxRestartReason)
	}
	return protocol.Line(typed, protocol.MaxText), nil
}

func describePlan(plan link.RestartPlan) string {
	text := "No restart is planned."
	switch next := plan.Next; {
	case next == nil:
	case next.Seconds < 60*60:
		text = "The server restarts in " + restarts.InWords(next.Seconds) + "."
	default:
		text = "The server restarts on " + next.At.Format(restartLayout) + "."
	}
	if daily := plan.Daily; len(daily.Times) > 0 {
		text += fmt.Sprintf(" It restarts daily at %s (%s).", strings.Join(daily.Times, ", "), daily.Zone)
	}
	return strings.TrimSpace(text + " " + plan.Problem)
}
