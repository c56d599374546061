package gameserver

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"dlmp/authsite/link"
	"dlmp/authsite/token"
	"dlmp/gameserver/telemetry"
)

// overview and history never wait for the step, so they also tell of one that is stuck.
func (s *Server) overview(_ context.Context, c token.Command) (any, error) {
	var (
		caller   = callerOf(c)
		latest   = s.monitor.latest.Load()
		overview link.Overview
	)
	if caller.May(link.ServerView) {
		totals := s.monitor.steps.Totals()
		overview.Health = &link.Health{
			Sample: latest.sample, Uptime: time.Since(s.epoch), Budget: s.monitor.steps.Budget,
			Steps: totals.Scheduled, LateSteps: totals.Late, PreAuth: latest.preAuth, Memory: processMemory(),
		}
		overview.Health.Resources = nil
		for _, warning := range s.warnings(latest) {
			overview.Warnings = append(overview.Warnings, censor(c, warning))
		}
	}
	for _, status := range latest.resources {
		if status.State == link.ResourceFailed && caller.May(link.ResourcesView) {
			overview.Failed = append(overview.Failed, status.Name)
		}
	}
	if caller.May(link.ServerView) || caller.May(link.ServerRestart) {
		overview.Restarts = new(s.schedule.Plan(time.Now()))
		overview.Restarts.Problem = censor(c, overview.Restarts.Problem)
	}
	return overview, nil
}

// stuckAfter is how old the last reading may be before the step counts as stuck.
const stuckAfter = 5 * time.Second

func (s *Server) warnings(latest *reading) (all []string) {
	if s.options.Warnings != nil {
		all = slices.Clone(s.options.Warnings())
	}
	if time.Since(latest.at) > stuckAfter {
		all = append(all, "The game has not answered for some seconds. Its step is stuck or far behind.")
	}
	if latest.mapDamaged {
		all = append(all, "The saved map cannot be read, so players get the resource's own and edits are refused. The Maps page says what to do.")
	}
	auth := s.options.Scripts.AuthResource
	for _, status := range latest.resources {
		if status.Name == auth && status.Def == nil {
			all = append(all, fmt.Sprintf("Nobody can get in, because the auth resource %s is not running.", auth))
		}
	}
	return all
}

func (s *Server) historySince(_ context.Context, c token.Command) (any, error) {
	from, err := strconv.ParseInt(c.Args[1], 10, 64)
	if err != nil || !slices.ContainsFunc(link.Periods, func(period link.Period) bool { return period.Name == c.Args[0] }) {
		return nil, errors.New("history takes the name of a period and a Unix time")
	}
	samples := s.monitor.history.Since(c.Args[0], from)
	if !callerOf(c).May(link.ResourcesView) {
		for i := range samples {
			samples[i].Resources = nil
		}
	}
	return samples, nil
}

func (s *Server) logAfter(_ context.Context, c token.Command) (any, error) {
	after, err := strconv.ParseInt(c.Args[0], 10, 64)
	switch {
	case err != nil:
		return nil, errors.New("log takes the number of a line")
	case s.options.Journal == nil:
		return link.Log{}, nil
	}
	return s.options.Journal.After(after, callerOf(c).May(link.PlayersAddresses)), nil
}

// censor makes a text from the log or from a script fit for an admin.
func censor(c token.Command, text string) string {
	return telemetry.Censor(text, callerOf(c).May(link.PlayersAddresses))
}
