// Package textfile reads text as people's editors save it.
// It is a leaf: it imports nothing else of Downlink.
package textfile

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"unicode/utf16"
	"unicode/utf8"
)

// Decode returns data as UTF-8 with LF line ends and no byte order mark. It
// accepts UTF-8 and UTF-16. Any other encoding could only be guessed, so it gets
// an error that starts with name and the line of the first bad byte.
func Decode(name string, data []byte) ([]byte, error) {
	if bytes.HasPrefix(data, []byte("\xff\xfe\x00\x00")) || bytes.HasPrefix(data, []byte("\x00\x00\xfe\xff")) {
		return nil, problem(name, nil, "is UTF-32")
	}
	if order := utf16Order(data); order != nil {
		var whole bool
		if data, whole = fromUTF16(data, order); !whole {
			return nil, problem(name, data, "is damaged UTF-16")
		}
	}
	text := unixLines(bytes.TrimLeft(data, "\ufeff"))
	for i := 0; i < len(text); {
		r, size := utf8.DecodeRune(text[i:])
		switch {
		case r == 0:
			return nil, problem(name, text[:i], "is not text (it holds a NUL byte)")
		case r == utf8.RuneError && size == 1:
			return nil, problem(name, text[:i], fmt.Sprintf("is not UTF-8 (byte 0x%02X)", text[i]))
		}
		i += size
	}
	return text, nil
}

// problem describes a fault that follows the readable text before.
func problem(name string, before []byte, cause string) error {
	line := 1 + bytes.Count(unixLines(before), []byte("\n"))
	return fmt.Errorf("%s:%d: the file %s; save it as UTF-8", name, line, cause)
}

func unixLines(text []byte) []byte {
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	return bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
}

// utf16Order returns the byte order of UTF-16 text, or nil for anything else.
// Without a byte order mark it goes by the first two characters, which are
// ASCII in nearly every source file.
func utf16Order(data []byte) binary.ByteOrder {
	switch {
	case bytes.HasPrefix(data, []byte("\xff\xfe")):
		return binary.LittleEndian
	case bytes.HasPrefix(data, []byte("\xfe\xff")):
		return binary.BigEndian
	case len(data) < 4:
		return nil
	case data[0] != 0 && data[1] == 0 && data[2] != 0 && data[3] == 0:
		return binary.LittleEndian
	case data[0] == 0 && data[1] != 0 && data[2] == 0 && data[3] != 0:
		return binary.BigEndian
	}
	return nil
}

// fromUTF16 converts data up to its first fault, and reports whether it has none.
func fromUTF16(data []byte, order binary.ByteOrder) (text []byte, whole bool) {
	for len(data) >= 2 {
		r := rune(order.Uint16(data))
		data = data[2:]
		if utf16.IsSurrogate(r) {
			if len(data) < 2 {
				return text, false
			}
			if r = utf16.DecodeRune(r, rune(order.Uint16(data))); r == utf8.RuneError {
				return text, false
			}
			data = data[2:]
		}
		text = utf8.AppendRune(text, r)
	}
	return text, len(data) == 0
}
