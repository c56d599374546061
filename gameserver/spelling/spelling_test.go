package spelling_test

import (
	"slices"
	"strings"
	"testing"

	"dlmp/gameserver/spelling"
)

func TestSuggestNamesOnlyNearCandidates(t *testing.T) {
	names := []string{"max_players", "max_preauth", "help", "kick", "kill", "resources"}
	for word, want := range map[string]string{
		"max_player":               "max_players",
		"MaxPlayers":               "max_players",
		"HELP":                     "help",
		"hlep":                     "help",
		"res":                      "resources",
		"kilk":                     "kick",
		"help":                     "",
		"teleport":                 "",
		"k":                        "",
		"":                         "",
		strings.Repeat("help", 99): "",
	} {
		if want != "" {
			want = " (did you mean " + want + "?)"
		}
		for range 2 {
			if got := spelling.Suggest(word, names); got != want {
				t.Errorf("Suggest(%q, %q) = %q, want %q", word, names, got, want)
			}
			slices.Reverse(names)
		}
	}
}
