package telemetry

import (
	"context"
	"log/slog"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"dlmp/authsite/link"
)

const (
	// journalLines is how many lines are kept.
	journalLines = 2000
	// maxLineSize is about the most bytes of one line, with its fields.
	maxLineSize = 6 << 10
	// maxReadSize is about the most bytes that one reader gets at once, which are the newest.
	maxReadSize = 256 << 10
	// lineOverhead and fieldOverhead count towards those for what is not text.
	lineOverhead, fieldOverhead = 96, 8
)

const hiddenSecret = "(secret)"

var (
	secretField = regexp.MustCompile(`(?i)(token|secret|password|api_?key|ticket|cookie|authorization)$`)
	// secretText finds a secret in a URL's query, a password in a URL or a connection string, and a JWT.
	secretText = regexp.MustCompile(`(?i)([?&](?:key|code)=|(?:token|secret|password|ticket)=)[^\s&"']+|(://[^\s/:@]*:)[^\s/]+(@)|\beyJ[\w-]+\.[\w-]+\.[\w-]+`)
)

// Journal keeps the end of the process's log. It is safe for concurrent use.
type Journal struct {
	mu          sync.Mutex
	lines       [journalLines]link.LogLine // by number
	first, next int64
}

// NewJournal numbers its lines from the time, so that a reader's place in an earlier process lies before them all.
func NewJournal(now time.Time) *Journal {
	return &Journal{first: now.UnixMicro(), next: now.UnixMicro()}
}

// Handler returns what feeds the journal with the records of at least that level.
func (j *Journal) Handler(level slog.Level) slog.Handler {
	return journalHandler{journal: j, level: level}
}

func (j *Journal) add(line link.LogLine) {
	j.mu.Lock()
	defer j.mu.Unlock()
	line.Number = j.next
	j.lines[j.next%journalLines] = line
	j.next++
	j.first = max(j.first, j.next-journalLines)
}

// After returns the lines after one, with what looks like a secret taken out, and IP addresses too unless asked for.
func (j *Journal) After(number int64, addresses bool) link.Log {
	log := j.copyAfter(number)
	for i := range log.Lines {
		line := &log.Lines[i]
		line.Message, line.Fields = Censor(line.Message, addresses), slices.Clone(line.Fields)
		for k, field := range line.Fields {
			if line.Fields[k][1] = hiddenSecret; !secretField.MatchString(field[0]) {
				line.Fields[k][1] = Censor(field[1], addresses)
			}
		}
	}
	return log
}

func (j *Journal) copyAfter(number int64) (log link.Log) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if number >= j.next { // from a process whose clock was ahead
		number = 0
	}
	n := j.next - 1
	for size := 0; n > number && n >= j.first && size < maxReadSize; n-- {
		line := j.lines[n%journalLines]
		log.Lines = append(log.Lines, line)
		size += sizeOf(line)
	}
	slices.Reverse(log.Lines)
	log.Skipped = number > 0 && n > number && len(log.Lines) > 0
	return log
}

func sizeOf(line link.LogLine) int {
	size := lineOverhead + len(line.Message)
	for _, field := range line.Fields {
		size += fieldOverhead + len(field[0]) + len(field[1])
	}
	return size
}

// Censor takes what looks like a secret out of a text, and IP addresses too unless asked for.
func Censor(text string, addresses bool) string {
	if strings.ContainsAny(text, "=@.") {
		text = secretText.ReplaceAllString(text, "${1}${2}"+hiddenSecret+"${3}")
	}
	if !addresses {
		text = link.HideAddresses(text)
	}
	return text
}

type journalHandler struct {
	journal *Journal
	level   slog.Level
	group   string // ends in a dot, unless it is empty
	fields  [][2]string
}

func (h journalHandler) Enabled(_ context.Context, level slog.Level) bool { return level >= h.level }

func (h journalHandler) WithGroup(name string) slog.Handler {
	if name != "" {
		h.group += name + "."
	}
	return h
}

func (h journalHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	h.fields = slices.Clone(h.fields)
	for _, attr := range attrs {
		h.fields = appendField(h.fields, h.group, attr)
	}
	return h
}

func (h journalHandler) Handle(_ context.Context, r slog.Record) error {
	fields := append(make([][2]string, 0, len(h.fields)+r.NumAttrs()), h.fields...)
	r.Attrs(func(attr slog.Attr) bool {
		fields = appendField(fields, h.group, attr)
		return true
	})
	message := clip(r.Message, maxLineSize/2)
	room := maxLineSize - len(message)
	for i := range fields {
		fields[i][1] = clip(fields[i][1], max(room, 64))
		room -= len(fields[i][1])
	}
	h.journal.add(link.LogLine{At: r.Time, Level: levelName(r.Level), Message: message, Fields: fields})
	return nil
}

func appendField(fields [][2]string, group string, attr slog.Attr) [][2]string {
	value := attr.Value.Resolve()
	if value.Kind() != slog.KindGroup {
		return append(fields, [2]string{group + attr.Key, value.String()})
	}
	if attr.Key != "" {
		group += attr.Key + "."
	}
	for _, member := range value.Group() {
		fields = appendField(fields, group, member)
	}
	return fields
}

func levelName(level slog.Level) string {
	switch {
	case level >= slog.LevelError:
		return "error"
	case level >= slog.LevelWarn:
		return "warn"
	case level >= slog.LevelInfo:
		return "info"
	}
	return "debug"
}
