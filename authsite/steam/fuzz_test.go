package steam_test

import (
	"encoding/hex"
	"strings"
	"testing"

	"dlmp/authsite/steam"
)

func FuzzATicketIsBoundedHexadecimal(f *testing.F) {
	for _, seed := range []string{"14000000aBcD", "", "abc", "00&key=1"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		ticket, ok := steam.ParseTicket(text)
		if ok && (len(ticket) == 0 || len(ticket) > steam.MaxTicketSize || hex.EncodeToString(ticket) != strings.ToLower(text)) {
			t.Fatalf("%q gives %x", text, ticket)
		}
	})
}
