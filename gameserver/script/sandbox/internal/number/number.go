// Package number converts between Lua's numbers and text. It imports only the standard library.
package number

import (
	"errors"
	"math"
	"strconv"
	"strings"
)

const space = " \t\n\v\f\r"

// Format writes n as C's "%.14g" does, except that a whole number up to 2^53 keeps all its digits.
func Format(n float64) string {
	switch {
	case math.IsNaN(n):
		return "nan"
	case math.IsInf(n, 1):
		return "inf"
	case math.IsInf(n, -1):
		return "-inf"
	case n != 0 && n == math.Trunc(n) && math.Abs(n) <= 1<<53:
		return strconv.FormatInt(int64(n), 10)
	}
	return strconv.FormatFloat(n, 'g', 14, 64)
}

// Parse reads a decimal or hexadecimal numeral, with an optional sign and space around it.
func Parse(text string) (float64, bool) {
	text = strings.Trim(text, space)
	digits := strings.TrimLeft(text, "+-")
	// Go would also take "inf", "nan" and "0x1_0".
	if digits == "" || digits[0] > '9' || strings.Contains(digits, "_") {
		return 0, false
	}
	if isHex(digits) && !strings.ContainsAny(digits, "pP") {
		text += "p0"
	}
	n, err := strconv.ParseFloat(text, 64)
	return n, err == nil || errors.Is(err, strconv.ErrRange)
}

// ParseBase reads a whole number in a base from 2 to 36.
func ParseBase(text string, base int) (float64, bool) {
	text, negative := strings.CutPrefix(strings.Trim(text, space), "-")
	if !negative {
		text = strings.TrimPrefix(text, "+")
	}
	if base == 16 && isHex(text) {
		text = text[2:]
	}
	n, err := strconv.ParseUint(text, base, 64)
	if negative {
		return -float64(n), err == nil
	}
	return float64(n), err == nil
}

func isHex(text string) bool {
	return strings.HasPrefix(text, "0x") || strings.HasPrefix(text, "0X")
}

// Mod is Lua 5.1's % operator.
func Mod(a, b float64) float64 {
	return a - float64(math.Floor(a/b)*b) // The conversion forbids a fused multiply, which rounds differently.
}
