package facade

import (
	"strings"
	"time"

	"dlmp/gameserver/protocol"
	"dlmp/gameserver/world"
)

// Chat lines and commands from one player share a rate. Past it they are dropped with a notice.
const linesPerSecond, lineBurst = 2, 10

// MaxChatLength is how many characters a chat line may have.
const MaxChatLength = 256

// line cleans what a player typed, and returns "" when there is nothing to act on.
func (c *Core) line(s *session, typed string) string {
	text := protocol.Line(typed, protocol.MaxText)
	if text != "" && !s.talk.AllowN(time.Unix(0, int64(c.now)), 1) {
		s.peer.Send(notice(protocol.ToneError, "You are typing too fast. That line was not sent."))
		return ""
	}
	return text
}

func (c *Core) chat(s *session, typed string) {
	switch text := c.line(s, typed); {
	case text == "":
	case s.standing.Mute != nil:
		s.peer.Send(c.muteNotice(s.standing.Mute))
	case len([]rune(text)) > MaxChatLength:
		s.peer.Send(notice(protocol.ToneError, "That line is too long, and was not sent."))
	case c.listener.Allow(ChatProposed{s.id, text}) && s.phase == playing:
		c.broadcast(&protocol.ChatLine{Player: uint32(s.id), Name: s.login.Name, Text: text})
		c.Post(ChatSent{s.id, text})
	}
}

func (c *Core) command(s *session, typed string) {
	if text := c.line(s, typed); text != "" {
		name, rest, _ := strings.Cut(text, " ")
		c.Post(CommandGiven{Player: s.id, Name: strings.ToLower(name), Rest: strings.TrimSpace(rest)})
	}
}

// Tell sends a server message to one player.
func (c *Core) Tell(id world.PlayerID, tone protocol.Tone, text string) error {
	s, err := c.player(id)
	if err == nil {
		c.notify(s, notice(tone, text))
	}
	return err
}

// TellAll sends a server message to every admitted player.
func (c *Core) TellAll(tone protocol.Tone, text string) {
	m := notice(tone, text)
	for _, p := range c.world.Players() {
		c.notify(c.sessions[p.ID], m)
	}
}

// maxNoticesPerStep is how many server messages one player gets in a step. The rest are dropped,
// so that a script which loops by mistake does not overflow everyone's reliable lane.
const maxNoticesPerStep = 100

func (c *Core) notify(s *session, m *protocol.Notice) {
	if s.noticeStep != c.step {
		s.noticeStep, s.notices = c.step, 0
	}
	if s.notices++; s.notices <= maxNoticesPerStep {
		s.peer.Send(m)
	}
}

func notice(tone protocol.Tone, text string) *protocol.Notice {
	return &protocol.Notice{Tone: tone, Text: protocol.Line(text, protocol.MaxText)}
}

func (c *Core) broadcast(m protocol.Message) {
	for _, p := range c.world.Players() {
		c.sessions[p.ID].peer.Send(m)
	}
}
