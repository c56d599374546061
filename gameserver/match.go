package gameserver

import (
	"context"
	"crypto/ed25519"
	"time"

	"dlmp/authsite/link"
	"dlmp/authsite/token"
	"dlmp/gameserver/admission"
	"dlmp/gameserver/facade"
)

// siteLink is a server's side of its dealings with the site: an [admission.Link], or for a match a [matchLink].
type siteLink interface {
	admission.Site
	Run(context.Context)
	Up() <-chan struct{}
	SiteTime() time.Time
	Publish(link.Roster)
}

// MatchSite is the site as a match server knows it. No method may wait.
type MatchSite interface {
	admission.MatchSite
	SiteTime() time.Time
}

// MatchRules make a game the host of one ranked match.
type MatchRules struct {
	facade.MatchTerms
	Site MatchSite // a rehearsal puts in its own
}

// matchLink stands in for the link that a match server does not have.
type matchLink struct{ MatchSite }

func (matchLink) Run(context.Context) {}
func (matchLink) Publish(link.Roster) {}

func (matchLink) Up() <-chan struct{} {
	up := make(chan struct{})
	close(up)
	return up
}

func (matchLink) VerifyLogin(string, string, ed25519.PublicKey) (token.Login, error) {
	return token.Login{}, admission.ErrNotAJoin
}

// checkMode voids a match whose mode is not among the resources that have started.
func (s *Simulation) checkMode() (sound bool) {
	m, hosted := s.Core.Match()
	if hosted && !s.Host.Runs(m.Manifest.Mode) {
		_ = s.Core.VoidMatch("The game mode " + m.Manifest.Mode + " did not start.") // its own error may have come first
	}
	m, _ = s.Core.Match()
	return m.Result == nil
}

// OpenMatch starts the clock of a match server's match, once the players have been told where it is.
func (s *Server) OpenMatch() { s.inbox.deliver(s.sim.Core.OpenMatch) }

// Eject ends a slot's part in the match.
func (s *Server) Eject(e link.Ejection) { s.inbox.deliver(func() { s.sim.Core.Eject(e) }) }

// VoidMatch ends the match as unsound, unless it is decided.
func (s *Server) VoidMatch(reason string) {
	s.inbox.deliver(func() { _ = s.sim.Core.VoidMatch(reason) })
}

// MatchResult delivers one value, at the latest before [Server.Run] returns. Run returns by itself once the players have been sent away.
func (s *Server) MatchResult() <-chan link.MatchResult { return s.result }

// publishResult runs in the step.
func (s *Server) publishResult() {
	if m, _ := s.sim.Core.Match(); m.Result != nil && !s.decided {
		s.decided = true
		s.result <- *m.Result
	}
}

// abortMatch runs in the step, when the server stops.
func (s *Server) abortMatch() {
	if s.options.Match != nil {
		_ = s.sim.Core.VoidMatch("The server was stopped.") // an earlier result stands
		s.sim.Core.CloseMatch()
	}
}
