package storage

import (
	"errors"
	"regexp"
	"strings"
)

type tokenKind int

const (
	blank       tokenKind = iota // space or a comment
	word                         // a keyword, a bare name or a number
	quoted                       // a string or a quoted name
	placeholder                  // ?
	named                        // any other parameter: ?1, $1, :name, @name
	symbol
)

type token struct {
	kind   tokenKind
	text   string
	offset int
}

// is reports whether the token is this keyword or symbol. A quoted token never is, as its text has the quotes.
func (t token) is(text string) bool { return strings.EqualFold(t.text, text) }

func (t token) end() int { return t.offset + len(t.text) }

// placedError is a fault at a byte offset in some SQL.
type placedError struct {
	offset int
	error
}

func (e placedError) Unwrap() error { return e.error }

var dollarQuote = regexp.MustCompile(`^\$([A-Za-z_[:^ascii:]][\w[:^ascii:]]*)?\$`)

// lex splits SQL as the backend would, and leaves out space and comments.
// It serves placeholders and clear errors. The wall between namespaces does not rest on it.
func lex(backend Backend, sql string) ([]token, error) {
	scan := scanSQLite
	if backend == Postgres {
		scan = scanPostgres
	}
	var tokens []token
	for offset := 0; offset < len(sql); {
		kind, length := scan(sql[offset:])
		switch {
		case length < 0 && kind == blank:
			return nil, placedError{offset, errors.New("a comment is never closed")}
		case length < 0:
			return nil, placedError{offset, errors.New("a quote is never closed")}
		case kind != blank:
			tokens = append(tokens, token{kind, sql[offset : offset+length], offset})
		}
		offset += length
	}
	return tokens, nil
}

// The scan functions give the kind and length of the token that starts s. The length is -1 if it never ends.

func scanSQLite(s string) (tokenKind, int) {
	switch {
	case strings.HasPrefix(s, "--"):
		return blank, lineLength(s, "\n")
	case strings.HasPrefix(s, "/*"):
		return blank, through(s, 2, "*/")
	case s[0] == '[':
		return quoted, through(s, 1, "]")
	case s[0] == '`':
		return quoted, quoteLength(s, 0, false)
	case s[0] == '@' && wordLength(s[1:]) > 0:
		return named, 1 + wordLength(s[1:])
	}
	return scanShared(s)
}

func scanPostgres(s string) (tokenKind, int) {
	switch {
	case strings.HasPrefix(s, "--"):
		return blank, lineLength(s, "\r\n")
	case strings.HasPrefix(s, "/*"):
		return blank, nestedCommentLength(s)
	case strings.HasPrefix(s, "E'"), strings.HasPrefix(s, "e'"):
		return quoted, quoteLength(s, 1, true)
	case strings.HasPrefix(s, "::"):
		return symbol, 2
	case s[0] == '$':
		if tag := dollarQuote.FindString(s); tag != "" {
			return quoted, through(s, len(tag), tag)
		}
	}
	return scanShared(s)
}

func scanShared(s string) (tokenKind, int) {
	switch s[0] {
	case ' ', '\t', '\n', '\r', '\f', '\v':
		return blank, 1
	case '\'', '"':
		return quoted, quoteLength(s, 0, false)
	case '?':
		if rest := strings.TrimLeft(s[1:], "0123456789"); len(rest) < len(s)-1 {
			return named, len(s) - len(rest)
		}
		return placeholder, 1
	case '$', ':':
		if length := wordLength(s[1:]); length > 0 {
			return named, 1 + length
		}
	}
	if length := wordLength(s); length > 0 {
		return word, length
	}
	return symbol, 1
}

func wordLength(s string) int {
	for i := range len(s) {
		c := s[i]
		inWord := c >= 0x80 || c == '_' || c == '$' || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
		if !inWord {
			return i
		}
	}
	return len(s)
}

func lineLength(s, breaks string) int {
	if i := strings.IndexAny(s, breaks); i >= 0 {
		return i
	}
	return len(s)
}

func through(s string, from int, closing string) int {
	i := strings.Index(s[from:], closing)
	if i < 0 {
		return -1
	}
	return from + i + len(closing)
}

// quoteLength finds the end of the quote that opens at s[at]. A doubled quote stands for itself.
func quoteLength(s string, at int, backslashes bool) int {
	for i := at + 1; i < len(s); i++ {
		switch {
		case backslashes && s[i] == '\\', s[i] == s[at] && i+1 < len(s) && s[i+1] == s[at]:
			i++
		case s[i] == s[at]:
			return i + 1
		}
	}
	return -1
}

func nestedCommentLength(s string) int {
	depth := 0
	for i := 0; i+1 < len(s); i++ {
		switch s[i : i+2] {
		case "/*":
			depth++
			i++
		case "*/":
			depth--
			i++
			if depth == 0 {
				return i + 1
			}
		}
	}
	return -1
}
