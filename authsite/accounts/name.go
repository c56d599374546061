package accounts

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/secure/precis"
	"golang.org/x/text/unicode/norm"
)

// Limits of a name, after normalisation.
const (
	MaxNameLength = 32 // characters
	MaxNameBytes  = 128
	// maxStackedMarks is more than any script needs on one letter, and too few to scribble over a page.
	maxStackedMarks = 6
)

const (
	nonJoiner = '\u200c'
	joiner    = '\u200d'
)

// blanks are symbols that PRECIS allows although they draw nothing, or stand for lost text.
const blanks = "\u2800\U0001d159\ufffc\ufffd"

// CleanName returns a name as it is stored and shown: in NFKC, with single spaces between words.
// It follows the PRECIS nickname profile (RFC 8266), which allows a joiner only where a script needs one.
func CleanName(typed string) (string, error) {
	if !utf8.ValidString(typed) {
		return "", invalidName("The name is not valid UTF-8 text.")
	}
	words := strings.FieldsFunc(norm.NFKC.String(typed), func(r rune) bool { return unicode.Is(unicode.Zs, r) })
	name := strings.Join(words, " ")
	switch {
	case name == "":
		return "", invalidName("Enter a name.")
	case utf8.RuneCountInString(name) > MaxNameLength || len(name) > MaxNameBytes:
		return "", invalidName(fmt.Sprintf("Use at most %d characters.", MaxNameLength))
	}
	if err := checkCharacters(name); err != nil {
		return "", err
	}
	// PRECIS keeps the middle dot for Catalan, but Chinese writes it between the parts of a name.
	if _, err := precis.Nickname.String(strings.ReplaceAll(name, "·", ".")); err != nil {
		return "", invalidName("The name has an invisible or unsupported character. Type it instead of pasting it.")
	}
	return name, nil
}

func checkCharacters(name string) error {
	marks, previous := 0, ' '
	for _, r := range name {
		hidden := !unicode.IsGraphic(r) || strings.ContainsRune(blanks, r) ||
			unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector)
		if hidden && r != joiner && r != nonJoiner {
			return invalidName(fmt.Sprintf("The name has an invisible or unsupported character (%U). Remove it.", r))
		}
		if !unicode.IsMark(r) {
			marks = 0
		} else if marks++; previous == ' ' || marks > maxStackedMarks {
			return invalidName("The name has an accent without a letter, or too many on one letter.")
		}
		previous = r
	}
	return nil
}

// keyCleaner drops joiners, and the dot that is left when a Turkish İ is lowered.
var keyCleaner = strings.NewReplacer(string(joiner), "", string(nonJoiner), "", "i\u0307", "i")

// NameKey returns what two names share if they differ only by case or Unicode form.
// All four of i, I, ı and İ are one letter, because which is whose capital depends on the language.
// Keys are stored, so a change here needs a migration.
func NameKey(name string) string {
	folded := cases.Fold().String(norm.NFKD.String(name))
	folded = strings.ToLower(strings.ToUpper(folded))
	return norm.NFKC.String(keyCleaner.Replace(folded))
}

func invalidName(message string) error {
	return &InvalidError{Field: "name", Message: message}
}
