package compile

import (
	"bytes"
	"regexp"
)

var (
	longOpener = regexp.MustCompile(`^\[=*\[`)
	byteEscape = regexp.MustCompile(`^\\\d{3}`)
)

// prepare returns a copy of source without what the library's lexer gets wrong. It blanks a first line that begins
// with '#', line comments (the lexer takes "--[=" for a long one), form feeds and vertical tabs, and it refuses an
// escape above \255, which the lexer would wrap around.
func prepare(source []byte) ([]byte, error) {
	source = bytes.Clone(source)
	for i := 0; i < len(source); i++ {
		switch rest := source[i:]; rest[0] {
		case '\f', '\v':
			rest[0] = ' '
		case '#':
			if i == 0 {
				blankLine(rest)
			}
		case '-':
			if bytes.HasPrefix(rest, []byte("--")) && !longOpener.Match(rest[2:]) {
				blankLine(rest)
			}
		case '[':
			i += longLength(rest)
		case '"', '\'':
			length, fault := quotedLength(rest)
			if i += length; fault != "" {
				return nil, &Error{1 + bytes.Count(source[:i], []byte("\n")), fault}
			}
		}
	}
	return source, nil
}

func blankLine(text []byte) {
	for i := 0; i < len(text) && text[i] != '\n' && text[i] != '\r'; i++ {
		text[i] = ' '
	}
}

// longLength returns the offset of the last byte of the long string that text begins with, or 0 if there is none.
func longLength(text []byte) int {
	opener := longOpener.Find(text)
	if opener == nil {
		return 0
	}
	at := bytes.Index(text, bytes.ReplaceAll(opener, []byte("["), []byte("]")))
	if at < 0 {
		return len(text)
	}
	return at + len(opener) - 1
}

// quotedLength returns the offset of the closing quote, or of a fault.
func quotedLength(text []byte) (length int, fault string) {
	for length = 1; length < len(text) && text[length] != text[0] && text[length] != '\n'; length++ {
		if text[length] != '\\' {
			continue
		}
		if escape := string(byteEscape.Find(text[length:])); escape > `\255` {
			return length, "escape sequence too large near '" + escape + "'"
		}
		if length++; bytes.HasPrefix(text[length:], []byte("\r\n")) {
			length++
		}
	}
	return length, ""
}
