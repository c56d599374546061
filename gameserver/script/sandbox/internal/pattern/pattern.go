// Package pattern matches Lua 5.1 patterns against bytes, and reports its work so that the caller can stop it.
// It imports only the standard library.
package pattern

import "strings"

const (
	maxCaptures = 32
	maxDepth    = 1000 // pending choices; each takes Go stack
	reportEvery = 1024 // steps
)

// Lengths of a Capture that are not lengths.
const (
	// Position marks "()", which captures where it stands.
	Position = -1
	// Unclosed marks a capture whose ")" never came.
	Unclosed = -2
)

// Capture is a part of the subject.
type Capture struct{ Start, Length int }

// Host pays for a match and hears of a malformed pattern. Work may panic to stop the match; Fail must.
type Host interface {
	Work(steps int)
	Fail(message string)
}

// Matcher matches one pattern against one subject.
type Matcher struct {
	Host             Host
	Subject, Pattern string

	captures [maxCaptures]Capture
	count    int
	depth    int
	steps    int
}

// Find returns the first match that starts at or after from, or only at from if anchored.
func (m *Matcher) Find(from int, anchored bool) (start, end int, found bool) {
	for start = from; start <= len(m.Subject); start++ {
		m.count, m.depth = 0, 0
		if end = m.match(start, 0); end >= 0 {
			found = true
			break
		}
		if anchored {
			break
		}
	}
	m.report()
	return start, end, found
}

// Captures returns those of the last match.
func (m *Matcher) Captures() []Capture { return m.captures[:m.count] }

func (m *Matcher) work(steps int) {
	if m.steps += steps; m.steps >= reportEvery {
		m.report()
	}
}

func (m *Matcher) report() {
	steps := m.steps
	m.steps = 0
	m.Host.Work(steps)
}

// match returns the end of a match of Pattern[p:] at Subject[s:], or -1.
func (m *Matcher) match(s, p int) int {
	if m.depth++; m.depth > maxDepth {
		m.Host.Fail("pattern too complex")
	}
	for s >= 0 && p < len(m.Pattern) {
		m.work(2)
		s, p = m.item(s, p)
	}
	m.depth--
	return s
}

// item matches the item at p and returns where subject and pattern go on. An item that offers a choice tries the
// rest of the pattern itself.
func (m *Matcher) item(s, p int) (nextS, nextP int) {
	end := len(m.Pattern)
	switch c := m.Pattern[p]; {
	case c == '(':
		return m.open(s, p+1), end
	case c == ')':
		return m.close(s, p+1), end
	case c == '$' && p+1 == end:
		if s < len(m.Subject) {
			return -1, end
		}
		return s, end
	case c == '%' && p+1 < end:
		switch c = m.Pattern[p+1]; {
		case c == 'b':
			return m.balanced(s, p+2), p + 4
		case c == 'f':
			return m.frontier(s, p+2)
		case c >= '0' && c <= '9':
			return m.repeated(s, int(c)-'1'), p + 2
		}
	}
	return m.quantified(s, p)
}

func (m *Matcher) quantified(s, p int) (nextS, nextP int) {
	after, end := m.classEnd(p), len(m.Pattern)
	class := m.Pattern[p:after]
	if after < end {
		switch m.Pattern[after] {
		case '*':
			return m.longest(s, class, 0, after+1), end
		case '+':
			return m.longest(s, class, 1, after+1), end
		case '-':
			return m.shortest(s, class, after+1), end
		case '?':
			if m.accepts(class, s) {
				if matched := m.match(s+1, after+1); matched >= 0 {
					return matched, end
				}
			}
			return s, after + 1
		}
	}
	if !m.accepts(class, s) {
		return -1, end
	}
	return s + 1, after
}

func (m *Matcher) longest(s int, class string, least, rest int) int {
	count := 0
	for m.accepts(class, s+count) {
		count++
	}
	for ; count >= least; count-- {
		if end := m.match(s+count, rest); end >= 0 {
			return end
		}
	}
	return -1
}

func (m *Matcher) shortest(s int, class string, rest int) int {
	for ; ; s++ {
		if end := m.match(s, rest); end >= 0 || !m.accepts(class, s) {
			return end
		}
	}
}

func (m *Matcher) open(s, p int) int {
	if m.count == maxCaptures {
		m.Host.Fail("too many captures")
	}
	capture := Capture{s, Unclosed}
	if strings.HasPrefix(m.Pattern[p:], ")") {
		capture.Length = Position
		p++
	}
	m.captures[m.count] = capture
	m.count++
	end := m.match(s, p)
	if end < 0 {
		m.count--
	}
	return end
}

func (m *Matcher) close(s, p int) int {
	for i := m.count - 1; i >= 0; i-- {
		if capture := &m.captures[i]; capture.Length == Unclosed {
			capture.Length = s - capture.Start
			end := m.match(s, p)
			if end < 0 {
				capture.Length = Unclosed
			}
			return end
		}
	}
	m.Host.Fail("invalid pattern capture")
	return -1
}

// repeated matches a back reference.
func (m *Matcher) repeated(s, index int) int {
	if index < 0 || index >= m.count || m.captures[index].Length == Unclosed {
		m.Host.Fail("invalid capture index")
	}
	c := m.captures[index]
	m.work(c.Length / 32)
	if c.Length == Position || !strings.HasPrefix(m.Subject[s:], m.Subject[c.Start:c.Start+c.Length]) {
		return -1
	}
	return s + c.Length
}

func (m *Matcher) balanced(s, p int) int {
	if p+1 >= len(m.Pattern) {
		m.Host.Fail("unbalanced pattern")
	}
	opener, closer := m.Pattern[p], m.Pattern[p+1]
	if s == len(m.Subject) || m.Subject[s] != opener {
		return -1
	}
	for depth := 1; s+1 < len(m.Subject); {
		m.work(1)
		s++
		switch m.Subject[s] {
		case closer:
			if depth--; depth == 0 {
				return s + 1
			}
		case opener:
			depth++
		}
	}
	return -1
}

func (m *Matcher) frontier(s, p int) (nextS, nextP int) {
	if !strings.HasPrefix(m.Pattern[p:], "[") {
		m.Host.Fail("missing '[' after '%f' in pattern")
	}
	after := m.classEnd(p)
	var before, at byte
	if s > 0 {
		before = m.Subject[s-1]
	}
	if s < len(m.Subject) {
		at = m.Subject[s]
	}
	if set := m.Pattern[p:after]; inSet(set, before) || !inSet(set, at) {
		return -1, after
	}
	return s, after
}
