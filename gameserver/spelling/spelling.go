// Package spelling finds the name that a person most likely meant to type.
// It is a leaf: it imports nothing else of Downlink.
package spelling

import (
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// maxWord bounds the work that a word from the network can cause, in bytes.
const maxWord = 128

// Suggest returns " (did you mean x?)" for the candidate nearest to word, ready
// to be appended to an error, or "" when none is near.
func Suggest(word string, candidates []string) string {
	if name, ok := Nearest(word, candidates); ok {
		return " (did you mean " + name + "?)"
	}
	return ""
}

// Nearest returns the candidate that word is most likely a misspelling of.
// Case is ignored, and the order of candidates does not affect the result.
func Nearest(word string, candidates []string) (name string, ok bool) {
	if word == "" || len(word) > maxWord {
		return "", false
	}
	typed := strings.ToLower(word)
	best := 0
	for _, candidate := range candidates {
		if candidate == word {
			continue
		}
		d, near := distance(typed, strings.ToLower(candidate))
		if near && (!ok || d < best || d == best && candidate < name) {
			name, best, ok = candidate, d, true
		}
	}
	return name, ok
}

// distance counts the edits between two words. They are near when at most a
// third of the longer one differs, or when one is the other cut short.
func distance(a, b string) (edits int, near bool) {
	if swapped(a, b) {
		return 1, true
	}
	edits = levenshtein.ComputeDistance(a, b)
	lenA, lenB := utf8.RuneCountInString(a), utf8.RuneCountInString(b)
	shortened := min(lenA, lenB) >= 3 && (strings.HasPrefix(a, b) || strings.HasPrefix(b, a))
	return edits, shortened || edits <= max(lenA, lenB)/3
}

// swapped reports whether a and b differ by the order of two neighbouring
// letters: one slip of the fingers, which Levenshtein counts as two.
func swapped(a, b string) bool {
	if len(a) != len(b) {
		return false
	}
	for i := range len(a) - 1 {
		if a[i] != b[i] {
			return a[i] == b[i+1] && a[i+1] == b[i] && a[i+2:] == b[i+2:]
		}
	}
	return false
}
