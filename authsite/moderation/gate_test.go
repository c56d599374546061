package moderation_test

import (
	"crypto/ed25519"
	"errors"
	"fmt"
	"net/netip"
	"strings"
	"testing"
	"time"

	"dlmp/authsite/accounts"
	"dlmp/authsite/audit"
	"dlmp/authsite/database"
	"dlmp/authsite/database/dbtest"
	"dlmp/authsite/moderation"
	"dlmp/authsite/roles"
	"dlmp/authsite/settings"
	"dlmp/authsite/sitetest"
)

var (
	noon  = time.Date(2031, 5, 4, 12, 0, 0, 0, time.UTC)
	owner = moderation.Staff{Actor: audit.Actor{ID: "owner", Name: "Olga"}, Authority: roles.Authority{Owner: true}, Now: noon}
)

func account(db *database.DB, name string) accounts.Account {
	sitetest.Must(db.Exec(`INSERT INTO accounts (id, name, name_key, owner, bot, created_at) VALUES ($1, $1, $1, FALSE, FALSE, 1)`, name))
	return accounts.Account{ID: name, Name: name}
}

// said returns a refusal's code and words, and "" for none.
func said(err error) string {
	if refused, ok := errors.AsType[*moderation.RefusedError](err); ok {
		return refused.Code + ": " + refused.Message
	}
	return sitetest.Must("", err)
}

func wantSaid(t *testing.T, what string, err error, want string) {
	t.Helper()
	if got := said(err); !strings.Contains(got, want) || (want == "") != (got == "") {
		t.Errorf("%s: got %q, want %q", what, got, want)
	}
}

func TestABanHoldsForItsAccountDevicesAndRangeUntilItEnds(t *testing.T) {
	ctx, db := t.Context(), dbtest.Open(t, dbtest.Source(t))
	store, ada := moderation.NewStore(db), account(db, "ada")
	device, _ := sitetest.NewKey()
	from := accounts.Source{ServerID: "north", Device: device}
	from.Address = netip.MustParseAddr("2001:db8:1:2::7")
	sitetest.Must(accounts.NewStore(db).RecordDevice(ctx, ada, from, false, noon))
	id := sitetest.Must(store.Ban(ctx, owner, moderation.BanOrder{Account: ada, Devices: true, LastAddress: true, Reason: "Cheating", EndsAt: noon.Add(72 * time.Hour)}))
	sitetest.Must(store.Ban(ctx, owner, moderation.BanOrder{Account: ada, Reason: "Shorter", EndsAt: noon.Add(time.Hour)}))
	raid := sitetest.Must(store.Ban(ctx, owner, moderation.BanOrder{Range: netip.MustParsePrefix("203.0.112.0/23"), Reason: "Raid"}))

	admit := func(who string, device ed25519.PublicKey, address string, authority roles.Authority, now time.Time) error {
		at, _ := netip.ParseAddr(address)
		_, err := moderation.Admit(ctx, db, moderation.Applicant{AccountID: who, Authority: authority, Device: device, Address: at}, now)
		return err
	}
	var nobody roles.Authority
	wantSaid(t, "the account", admit("ada", nil, "", nobody, noon),
		"banned: Your account is banned from this server: “Cheating”. It ends in 3 days, on 7 May 2031 at 12:00 UTC. To appeal, quote ban "+id+".")
	wantSaid(t, "an owner's account", admit("ada", nil, "", owner.Authority, noon), "Your account is banned")
	wantSaid(t, "the longest ban", admit("ada", nil, "203.0.113.1", nobody, noon), "“Raid”. It has no end date")
	wantSaid(t, "the last moment", admit("ada", nil, "", nobody, noon.Add(72*time.Hour-time.Millisecond)), "Cheating")
	wantSaid(t, "the end", admit("ada", device, "2001:db8:1:2::7", nobody, noon.Add(72*time.Hour)), "")
	wantSaid(t, "an owner on the device", admit("olga", device, "203.0.113.1", roles.Authority{Owner: true, Withheld: true}, noon), "")

	sitetest.Must(db.Exec(`DELETE FROM accounts`))
	wantSaid(t, "the device", admit("bo", device, "192.0.2.1", nobody, noon), "This device is banned")
	wantSaid(t, "the device of a newcomer", moderation.CheckNewcomer(ctx, db, device, netip.Addr{}, noon), "This device is banned")
	for address, want := range map[string]string{
		"203.0.111.255": "", "203.0.112.0": "Your network address is banned", "203.0.113.255": "Raid", "203.0.114.0": "", "::ffff:203.0.113.1": "Raid",
		"2001:db8:1:2:ffff::1": "Cheating", "2001:db8:1:2::1%eth0": "Cheating", "2001:db8:1:3::7": "", "::203.0.113.1": "",
	} {
		wantSaid(t, address, admit("bo", nil, address, nobody, noon), want)
		wantSaid(t, "a newcomer at "+address, moderation.CheckNewcomer(ctx, db, nil, netip.MustParseAddr(address), noon), want)
	}
	sitetest.Must(0, store.Lift(ctx, owner, raid))
	wantSaid(t, "a lifted ban", admit("bo", nil, "203.0.113.1", nobody, noon), "")
}

func TestTheGateKnowsGuestsTheAllowListAndMutes(t *testing.T) {
	ctx, db := t.Context(), dbtest.Open(t, dbtest.Source(t))
	store, ada := moderation.NewStore(db), account(db, "ada")
	admit := func(a moderation.Applicant) error {
		_, err := moderation.Admit(ctx, db, a, noon)
		return err
	}
	guest := moderation.Applicant{AccountID: "ada", Guest: true}
	wantSaid(t, "a guest", admit(guest), "guests_off")
	sitetest.Must(0, settings.Guests.Set(ctx, db, true))
	wantSaid(t, "a welcome guest", admit(guest), "")

	sitetest.Must(0, store.SetAllowListMode(ctx, owner, true))
	wantSaid(t, "staff", admit(moderation.Applicant{AccountID: "ada", Authority: roles.Authority{Permissions: []string{"any"}}}), "")
	for i := range moderation.MaxRefusals + 1 {
		wantSaid(t, "a stranger", admit(moderation.Applicant{AccountID: account(db, fmt.Sprint("p", i)).ID}), "not_allowed")
	}
	if refused := sitetest.Must(store.Refused(ctx)); len(refused) != moderation.MaxRefusals {
		t.Errorf("%d refusals are kept", len(refused))
	}
	sitetest.Must(0, store.Allow(ctx, owner, ada))

	sitetest.Must(0, store.Mute(ctx, owner, ada, "First", time.Time{}))
	sitetest.Must(0, store.Mute(ctx, owner, ada, "Second", noon.Add(time.Hour)))
	if mute := sitetest.Must(moderation.Admit(ctx, db, guest, noon)); mute.Reason != "Second" || !mute.Until.Equal(noon.Add(time.Hour)) {
		t.Errorf("mute: %+v", mute)
	}
	if mute := sitetest.Must(moderation.Admit(ctx, db, guest, noon.Add(time.Hour))); mute != nil {
		t.Errorf("after its end: %+v", mute)
	}

	sitetest.Must(0, store.Note(ctx, owner, ada, "Secret"))
	sitetest.Must(0, store.Warn(ctx, owner, ada, "Careful"))
	sitetest.Must(store.Ban(ctx, owner, moderation.BanOrder{Account: ada, Reason: "Enough"}))
	export := sitetest.Must(moderation.ExportOf(ctx, db, ada.ID))
	if text := fmt.Sprint(export); len(export.Mutes) != 2 || export.Warnings[0].Reason != "Careful" || export.Bans[0].Reason != "Enough" ||
		strings.Contains(text, "Secret") || strings.Contains(text, "Olga") {
		t.Errorf("export: %s", text)
	}
}

func TestARangeHasOneNormalForm(t *testing.T) {
	for typed, want := range map[string]string{
		"203.0.113.7": "203.0.113.7/32", "203.0.113.7/24": "203.0.113.0/24", "::ffff:203.0.113.7": "203.0.113.7/32",
		"::ffff:203.0.113.7/120": "203.0.113.0/24", "2001:DB8:0:1::7": "2001:db8:0:1::/64", "2001:db8::7/128": "2001:db8::7/128", "fe80::1%eth0": "fe80::/64",
	} {
		if got, err := moderation.ParseRange(" " + typed + " "); err != nil || got.String() != want {
			t.Errorf("%q gives %v, %v", typed, got, err)
		}
	}
}
