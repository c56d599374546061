package protocol

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Chat proposes a line for everyone to read.
type Chat struct {
	Text string
}

func (m *Chat) code(c *coder) { c.text(&m.Text, MaxText) }

// Command is a command and its arguments, without a slash.
type Command struct {
	Line string
}

func (m *Command) code(c *coder) { c.text(&m.Line, MaxText) }

// ChatLine is a line of chat that the server accepted.
type ChatLine struct {
	Player     uint32
	Name, Text string
}

func (m *ChatLine) code(c *coder) {
	c.varint(&m.Player)
	c.text(&m.Name, MaxName)
	c.text(&m.Text, MaxText)
}

// Tone is the manner of a [Notice]. A client shows one that it does not know as [ToneInfo].
type Tone uint8

// The tones.
const (
	ToneInfo Tone = iota
	ToneError
	ToneAnnouncement
)

// Notice is a message from the server, such as the answer to a command.
type Notice struct {
	Tone Tone
	Text string
}

func (m *Notice) code(c *coder) {
	c.u8((*uint8)(&m.Tone))
	c.text(&m.Text, MaxText)
}

// Warning is a message from staff. A client shows it above all else, until the player acknowledges it.
type Warning struct {
	ID   uint32
	Text string
}

func (m *Warning) code(c *coder) {
	c.varint(&m.ID)
	c.text(&m.Text, MaxText)
}

// Acknowledge says that the player has dismissed a [Warning].
type Acknowledge struct {
	ID uint32
}

func (m *Acknowledge) code(c *coder) { c.varint(&m.ID) }

// Line makes any string fit to show as one line of at most limit bytes. It replaces invalid UTF-8, turns control
// characters into spaces, drops those that override the direction of the text around them, and trims the ends.
func Line(s string, limit int) string {
	s = strings.TrimSpace(strings.Map(func(r rune) rune {
		switch {
		case unicode.IsControl(r), r == '\u2028', r == '\u2029':
			return ' '
		case r >= '\u202a' && r <= '\u202e', r >= '\u2066' && r <= '\u2069':
			return -1
		}
		return r
	}, s))
	if len(s) <= limit {
		return s
	}
	const ellipsis = "…"
	cut := limit - len(ellipsis)
	for !utf8.RuneStart(s[cut]) {
		cut--
	}
	return s[:cut] + ellipsis
}
