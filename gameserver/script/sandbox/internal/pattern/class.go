package pattern

// classEnd returns the end of the class at p: one byte, an escape, or a set in brackets.
func (m *Matcher) classEnd(p int) int {
	switch m.Pattern[p] {
	case '%':
		if p+1 == len(m.Pattern) {
			m.Host.Fail("malformed pattern (ends with '%')")
		}
		return p + 2
	case '[':
		return m.setEnd(p)
	}
	return p + 1
}

func (m *Matcher) setEnd(p int) int {
	first := p + 1
	if first < len(m.Pattern) && m.Pattern[first] == '^' {
		first++
	}
	for i := first; i < len(m.Pattern); i++ {
		if c := m.Pattern[i]; c == '%' {
			i++
		} else if c == ']' && i > first {
			m.work((i - p) / 2)
			return i + 1
		}
	}
	m.work(len(m.Pattern) / 2)
	m.Host.Fail("malformed pattern (missing ']')")
	return 0
}

// accepts reports whether the subject has a byte of the class at s.
func (m *Matcher) accepts(class string, s int) bool {
	m.work(1 + len(class)/3)
	if s >= len(m.Subject) {
		return false
	}
	switch c := m.Subject[s]; class[0] {
	case '.':
		return true
	case '%':
		return inEscape(class[1], c)
	case '[':
		return inSet(class, c)
	default:
		return class[0] == c
	}
}

func inSet(set string, c byte) bool {
	members, verdict := set[1:len(set)-1], true
	if members[0] == '^' {
		members, verdict = members[1:], false
	}
	for i := 0; i < len(members); i++ {
		found := members[i] == c
		if members[i] == '%' {
			// After a range that ends in '%', the escaped byte may be the closing bracket.
			i++
			found = inEscape(set[len(set)-1-len(members)+i], c)
		} else if i+2 < len(members) && members[i+1] == '-' {
			found = members[i] <= c && c <= members[i+2]
			i += 2
		}
		if found {
			return verdict
		}
	}
	return !verdict
}

// inEscape reports whether c matches '%' followed by letter. The classes are those of ASCII.
func inEscape(letter, c byte) bool {
	const lower = 'a' - 'A'
	alphabetic, digit := c|lower >= 'a' && c|lower <= 'z', c >= '0' && c <= '9'
	var found bool
	switch letter | lower {
	case 'a':
		found = alphabetic
	case 'c':
		found = c < ' ' || c == 0x7f
	case 'd':
		found = digit
	case 'l':
		found = alphabetic && c >= 'a'
	case 'p':
		found = c > ' ' && c < 0x7f && !alphabetic && !digit
	case 's':
		found = c == ' ' || c >= '\t' && c <= '\r'
	case 'u':
		found = alphabetic && c < 'a'
	case 'w':
		found = alphabetic || digit
	case 'x':
		found = digit || alphabetic && c|lower <= 'f'
	case 'z':
		found = c == 0
	default:
		return letter == c
	}
	return found == (letter >= 'a')
}
