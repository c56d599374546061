package accounts_test

import (
	"errors"
	"strings"
	"testing"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"dlmp/authsite/accounts"
)

func TestNamesInAnyScriptAreKeptAsTyped(t *testing.T) {
	for _, name := range []string{
		"Ada", "Ada Lovelace", "O'Brien", "<script>alert(1)</script>", "李明", "马克·吐温", "さくら・ミク", "김민준",
		"प्रियंका", "क्\u200dष", "علی\u200cرضا", "محمد 7", "שָׂרָה", "Straße", "İlkay ılık", "Οδυσσεύς", "Nguyễn",
		"สมชาย", "ශ්\u200dරී", "ကျော်", "བསྒྲུབས", "Дмитрий", "🎮 gamer", strings.Repeat("𠀀", 32),
	} {
		if got, err := accounts.CleanName(name); err != nil || got != norm.NFC.String(name) {
			t.Errorf("CleanName(%q) = %q, %v", name, got, err)
		}
	}
}

func TestNamesThatDifferOnlyByCaseOrFormAreOneName(t *testing.T) {
	owner := map[string]string{}
	for _, same := range [][]string{
		{"Ada", "ADA", "Ａｄａ", " ada\u3000", "𝐀𝐝𝐚"},
		{"A da", "a \u00a0 da"},
		{"Zoë", "Zoe\u0308", "ZOË"},
		{"Zoe"},
		{"Straße", "STRASSE", "STRAẞE"},
		{"İlkay", "ilkay", "ILKAY", "ılkay", "I\u0307lkay"},
		{"Οδυσσεύς", "ΟΔΥΣΣΕΎΣ", "οδυσσεύσ"},
		{"ガク", "ｶﾞｸ"},
		{"カク"},
		{"علی\u200cرضا", "علیرضا"},
		{"कमल"},
		{"कमला"},
	} {
		keys := map[string]bool{}
		for _, typed := range same {
			name, err := accounts.CleanName(typed)
			key := accounts.NameKey(name)
			if other, taken := owner[key]; err != nil || (taken && other != same[0]) {
				t.Errorf("%q: %v; collides with %q", typed, err, other)
			}
			keys[key], owner[key] = true, same[0]
		}
		if len(keys) != 1 {
			t.Errorf("%q have the keys %v", same, keys)
		}
	}
}

func TestEveryCasedCharacterSharesAKeyWithItsOtherCases(t *testing.T) {
	for _, span := range unicode.CaseRanges {
		for r := rune(span.Lo); r <= rune(span.Hi); r++ {
			for _, other := range []rune{unicode.ToUpper(r), unicode.ToLower(r), unicode.SimpleFold(r)} {
				if accounts.NameKey(string(r)) != accounts.NameKey(string(other)) {
					t.Errorf("%U and %U have different keys", r, other)
				}
			}
		}
	}
}

func TestUnreadableNamesAreRefused(t *testing.T) {
	for _, name := range []string{
		"", "  ", "a\x00b", "a\nb", "a\tb", "\x1b[31m", "a\xffb", "a\u202eb", "a\u2066b", "a\u200eb", "a\u200bb", "a\u200cb",
		"a\u200db", "\u200d", "a\u00adb", "\ufeffa", "\u3164", "\u2800", "a\u034fb", "a\ufe0f", "a\U000e0041", "a\u2028b", "\ue000",
		"\u0301a", "x" + strings.Repeat("\u0301", 7), strings.Repeat("a", 33), strings.Repeat("\ufdfa", 2),
	} {
		got, err := accounts.CleanName(name)
		if invalid, ok := errors.AsType[*accounts.InvalidError](err); !ok || invalid.Field != "name" {
			t.Errorf("CleanName(%q) = %q, %v", name, got, err)
		}
	}
}

func FuzzACleanNameStaysTheSameWhenTypedAgain(f *testing.F) {
	for _, seed := range []string{"Ａda  İ", "علی\u200cرضا", "a´", "ǰ\u0323"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		name, err := accounts.CleanName(typed)
		if err != nil {
			return
		}
		if again, err := accounts.CleanName(name); err != nil || again != name || accounts.NameKey(name) == "" {
			t.Errorf("%q became %q, then %q, %v", typed, name, again, err)
		}
	})
}
