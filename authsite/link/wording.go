package link

import (
	"fmt"
	"time"
	"unicode"
	"unicode/utf8"
)

// Quoted puts a reason in quotes at the end of a sentence, with a full stop unless the reason ends in one of its own.
func Quoted(reason string) string {
	if last, _ := utf8.DecodeLastRuneInString(reason); unicode.Is(unicode.Sentence_Terminal, last) {
		return "“" + reason + "”"
	}
	return "“" + reason + "”."
}

// Ending says, as a sentence for a player, when a ban or a mute ends. The zero time means never.
func Ending(end, now time.Time) string {
	if end.IsZero() {
		return "It has no end date."
	}
	return fmt.Sprintf("It ends in %s, on %s.", Span(end.Sub(now)), end.UTC().Format("2 Jan 2006 at 15:04 UTC"))
}

// Span words a length of time roughly, in one unit.
func Span(d time.Duration) string {
	const day = 24 * time.Hour
	unit, name := time.Minute, "minute"
	switch {
	case d.Round(time.Hour) >= 2*day || d.Round(time.Hour) == day:
		unit, name = day, "day"
	case d.Round(time.Minute) >= 2*time.Hour || d.Round(time.Minute) == time.Hour:
		unit, name = time.Hour, "hour"
	}
	if n := d.Round(unit) / unit; n > 1 {
		return fmt.Sprintf("%d %ss", n, name)
	}
	return "1 " + name
}
