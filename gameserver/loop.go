package gameserver

import (
	"time"

	"dlmp/gameserver/facade"
	"dlmp/gameserver/lateness"
	"dlmp/gameserver/telemetry"
)

// pace is what keeps the steps to their schedule. It belongs to the step's goroutine.
type pace struct {
	schedule  telemetry.Schedule
	timer     *time.Timer
	watch     *lateness.Watch
	continued time.Duration // spent on answers since the last step
}

// stopwatch is the time since the server was made.
func (s *Server) stopwatch() time.Duration { return time.Since(s.epoch) }

// startSchedule makes the first step due now.
func (s *Server) startSchedule() {
	s.pace.schedule = telemetry.Schedule{Interval: s.monitor.steps.Budget, Next: s.stopwatch()}
	s.pace.timer = time.NewTimer(0)
	s.pace.watch = lateness.New(lateness.Options{Stopwatch: s.stopwatch, Usage: lateness.ProcessUsage(), Lua: s.sim.Host.Times, Log: s.options.Log})
}

func (s *Server) lap(ended facade.StepPhase) { s.pace.watch.Lap(ended) }

// untilNextStep takes the databases' answers as they come, and returns when the next step is due or done is closed.
func (s *Server) untilNextStep(done <-chan struct{}) {
	p := &s.pace
	p.timer.Reset(p.schedule.Next - s.stopwatch())
	for answered := s.inbox.answered; ; {
		if s.sim.Host.Spent() {
			answered = nil
		}
		select {
		case <-p.timer.C:
			return
		case <-done:
			return
		case <-answered:
			began := s.stopwatch()
			if began >= p.schedule.Next {
				return // the step takes the answer
			}
			s.inputs = s.inbox.drain(s.inputs[:0])
			s.sim.Continue(s.inputs)
			clear(s.inputs)
			p.continued += s.stopwatch() - began
		}
	}
}

// timedStep runs a step, and notes whether it was on time, and why not.
func (s *Server) timedStep() {
	p := &s.pace
	began := p.watch.Begin(p.schedule.Next, p.continued)
	turn := p.schedule.Begin(began)
	s.step()
	s.lap(facade.PhaseSending)
	ended := s.stopwatch()
	p.watch.End(s.monitor.steps.Record(turn, ended, ended-began+p.continued))
	p.continued = 0
}
