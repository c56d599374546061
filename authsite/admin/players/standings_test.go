package players_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"dlmp/authsite/accounts"
	"dlmp/authsite/database"
	"dlmp/authsite/link"
	"dlmp/authsite/settings"
	"dlmp/authsite/sitetest"
)

func TestWhoeverMayNoLongerPlayIsRemoved(t *testing.T) {
	s := newTown(t)
	north, south := s.game(), s.game()
	stays := s.player(1, "Stays", "192.0.2.1")
	boss := sitetest.Player(2, "Owner")
	boss.Account, boss.Address, boss.Standing = s.AccountID("Owner"), "2001:db8:7::2", link.Standing{Owner: true}.Digest()

	banned := s.player(3, "Banned", "192.0.2.3")
	north.play(stays, boss, banned)
	on(s.owner, "ban", banned, "devices", "on").Expect(http.StatusOK, "for 1 day.").Without("link")
	north.wantEnd(banned, link.EndBanned, "Your account is banned from this server: “Because”. It ends in 1 day")

	sitetest.Must(s.DB().Exec(`DELETE FROM accounts WHERE id = $1`, banned.Account))
	alt := s.player(4, "Alt", "192.0.2.4")
	alt.Device = banned.Device
	north.play(stays, boss, alt)
	north.wantEnd(alt, link.EndBanned, "This device is banned")

	neighbour := s.player(5, "Neighbour", "2001:db8:7:1::5")
	north.play(stays, boss, neighbour)
	s.owner.Act("/admin/bans/range", "address", "2001:DB8:7::99/48", "reason", "Raid", "duration", "permanent").Expect(http.StatusOK, "2001:db8:7::/48")
	north.wantEnd(neighbour, link.EndBanned, "Your network address is banned from this server: “Raid”. It has no end date.")

	revoked, credentials := s.player(6, "Revoked", "192.0.2.6"), accounts.NewStore(s.DB())
	for _, p := range []*link.Player{&stays, &revoked} {
		device, _ := sitetest.NewKey()
		account := sitetest.Must(credentials.ByID(t.Context(), p.Account))
		p.Grant = sitetest.Must(credentials.RecordDevice(t.Context(), account, accounts.Source{ServerID: north.ID, Device: device}, false, time.Now()))
	}
	sitetest.Must(0, credentials.RevokeDevice(t.Context(), revoked.Account, revoked.Grant, time.Now()))
	north.play(stays, boss, revoked)
	north.wantEnd(revoked, link.EndRevoked, "device was removed")

	mover := s.player(7, "Mover", "192.0.2.7")
	moved := mover
	mover.JoinedAt = mover.JoinedAt.Add(-time.Second)
	north.play(stays, boss, mover)
	south.play(moved)
	north.wantEnd(mover, link.EndReplaced, "another server")
	if len(south.rulings) > 0 {
		t.Errorf("the newer session got %+v", <-south.rulings)
	}

	guest := s.player(9, "Guest", "192.0.2.9")
	sitetest.Must(s.DB().Exec(`UPDATE accounts SET guest_key = id WHERE id = $1`, guest.Account))
	north.play(stays, boss, guest)
	north.wantEnd(guest, link.EndRefused, "does not take guests")

	stranger := s.player(8, "Stranger", "192.0.2.8")
	north.play(stays, boss, stranger)
	s.owner.Act("/admin/allow-list/add", "name", "STAYS").Expect(http.StatusOK)
	s.owner.Act("/admin/allow-list/mode", "on", "true").Expect(http.StatusOK)
	north.wantEnd(stranger, link.EndRefused, "allow-list")
}

func TestWhatWasDoneWhileTheLinkWasDownHoldsOnItsReturn(t *testing.T) {
	s := newTown(t)
	ada, bo, g := s.player(1, "Ada", "192.0.2.1"), s.player(2, "Bo", "192.0.2.2"), s.game()
	g.play(ada, bo)
	g.Stop()
	s.owner.Events("/admin/players/events").Until("Link down")
	on(s.owner, "ban", bo).Expect(http.StatusOK, "is down, so it takes effect there when that returns")
	on(s.owner, "mute", ada, "duration", "custom", "amount", "90", "unit", "minutes").Expect(http.StatusOK, "for 90 minutes", "is down")
	on(s.owner, "warn", ada, "reason", sitetest.Markup).Expect(http.StatusOK, "when they next play")
	sitetest.Must(s.DB().Exec(`INSERT INTO account_roles (account_id, role_id) VALUES ($1, 'moderator')`, ada.Account))
	s.page(ada).Expect(http.StatusOK, "Not delivered yet", "Muted", "Moderator", "or more")

	g = g.again(ada, bo)
	r, all := g.until("Ada", func(r link.Ruling) bool { return r.Player == ada.ID })
	is := r.Standing
	if len(all) != 2 || all[1].End.Cause != link.EndBanned || !slices.Contains(is.Permissions, link.PlayersKick) ||
		is.Mute.Reason != "Because" || time.Until(is.Mute.Until).Round(10*time.Minute) != 90*time.Minute || is.Warnings[0].Text != sitetest.Markup {
		t.Fatalf("got %+v", all)
	}

	ada.Standing, ada.Receipts = is.Digest(), []link.Receipt{{Warning: is.Warnings[0].ID}}
	g.Publish(sitetest.Roster(ada))
	s.eventually("the delivery", func() bool { return strings.Contains(s.page(ada).Text, "but not acknowledged") })
	ada.Receipts = []link.Receipt{{Warning: is.Warnings[0].ID, Acknowledged: true}}
	g.Publish(sitetest.Roster(ada))
	s.eventually("the acknowledgement", func() bool { return strings.Contains(s.page(ada).Text, "Acknowledged") })
	on(s.owner, "unmute", ada).Expect(http.StatusOK)
	g.until("a clean standing", func(r link.Ruling) bool { return r.Standing.Mute == nil && r.Standing.Warnings == nil && r.End == nil })
	sitetest.Must(0, settings.StaffSecondFactor.Set(t.Context(), s.DB(), true))
	ada.Standing = link.Standing{}.Digest()
	g.Publish(sitetest.Roster(ada))
	s.DB().Signal(t.Context(), database.Standings)
	r, _ = g.until("a withheld rank", func(r link.Ruling) bool { return r.Standing.Withheld != nil })
	if r.Standing.Permissions != nil || !slices.Equal(r.Standing.Withheld.Permissions, is.Permissions) {
		t.Errorf("got %+v", r.Standing)
	}
	if a, b := s.record(ada), s.record(bo); a.Visits != 1 || !a.Stays[0].Open || b.Visits != 1 || b.Stays[0].Open {
		t.Errorf("visits: %+v and %+v", a.Stays, b.Stays)
	}
}

func TestADatabaseErrorEndsNobodysSession(t *testing.T) {
	s := newTown(t)
	ada, g := s.player(1, "Ada", "192.0.2.1"), s.game()
	ada.Grant = "unknown"
	sitetest.Must(s.DB().Exec(`ALTER TABLE devices RENAME TO away`))
	g.Publish(sitetest.Roster(ada))
	s.eventually("the error", func() bool { return strings.Contains(s.Log.String(), "they play on") })
	if len(g.rulings) > 0 {
		t.Fatalf("got %+v", <-g.rulings)
	}
	sitetest.Must(s.DB().Exec(`ALTER TABLE away RENAME TO devices`))
	g.Publish(sitetest.Roster(ada))
	g.wantEnd(ada, link.EndRevoked, "")
}
