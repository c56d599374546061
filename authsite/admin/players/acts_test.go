package players_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"dlmp/authsite/link"
	"dlmp/authsite/sitetest"
	"dlmp/authsite/token"
)

var moderating = []string{
	link.PlayersView, link.PlayersNote, link.PlayersWarn, link.PlayersMute, link.PlayersKick, link.PlayersBan, link.PlayersAllow, link.AccountsReset,
}

func TestStaffActOnlyOnThoseBeneathThemAndEveryActIsAudited(t *testing.T) {
	s, commands := newTown(t), make(chan token.Command, 10)
	mod, g := s.Staff("Mod", moderating...), s.game(sitetest.Recording(commands))
	s.Staff("Builder", "maps.edit")
	var staff []link.Player
	for i, name := range []string{"Owner", "Builder", "Mod"} {
		staff = append(staff, sitetest.Player(uint32(i+1), name))
		staff[i].Account = s.AccountID(name)
	}
	ada := s.player(4, "Ada", "198.51.100.4")
	g.play(append(staff, ada)...)
	kick := func(p link.Player) sitetest.Reply { return on(mod, "kick", p, "server", g.ID, "player", p.VisitKey()) }

	for _, p := range staff {
		for _, act := range []string{"note", "warn", "mute", "unmute", "ban", "reset"} {
			on(mod, act, p).Expect(http.StatusForbidden)
		}
		kick(p).Expect(http.StatusForbidden)
		mod.Act("/admin/allow-list/add", "account", p.Account).Expect(http.StatusForbidden, "outranked")
		mod.Get("/admin/players/"+p.Account).Expect(http.StatusOK, "do not outrank").Without("<form method")
	}
	for _, act := range []string{"warn", "mute", "ban", "reset"} {
		on(s.owner, act, staff[0]).Expect(http.StatusForbidden, `"self"`)
	}
	if audited := s.Audited(); len(audited) > 0 || len(commands) > 0 {
		t.Fatalf("refused acts did %q", audited)
	}

	for _, act := range []string{"note", "warn", "mute", "unmute"} {
		on(mod, act, ada).Expect(http.StatusOK)
	}
	on(mod, "unmute", ada).Expect(http.StatusConflict, "gone")
	entries := s.record(ada).Entries
	on(mod, "remove-note", ada, "note", fmt.Sprint(entries[1].ID)).Expect(http.StatusConflict, "gone") // the warning
	on(mod, "remove-note", ada, "note", fmt.Sprint(entries[2].ID)).Expect(http.StatusOK)
	kick(ada).Expect(http.StatusOK)
	on(mod, "ban", ada, "address", "on", "devices", "on", "duration", "3d").Expect(http.StatusOK)
	ban := s.record(ada).Bans[0].ID
	mod.Act("/admin/bans/lift", "ban", ban).Expect(http.StatusOK)
	mod.Act("/admin/bans/lift", "ban", ban).Expect(http.StatusConflict, "gone")
	resetLink := on(mod, "reset", ada).Expect(http.StatusOK).JSON("secret")
	s.Client().Get(strings.TrimPrefix(resetLink, s.Server.URL)).Expect(http.StatusOK, "Ada")
	sitetest.Must(s.DB().Exec(`UPDATE sessions SET proved_at = 1`))
	on(mod, "reset", ada).Expect(http.StatusForbidden, "confirm_required")

	var want []string
	for _, line := range []string{
		"note|Noted", "warn|Because", "mute|(1 day) Because", "mute.lift|", "note.remove|Noted", "kick|Because",
		"ban|" + ban + " (3 days, devices, addresses): Because", "ban.lift|" + ban, "account.reset_link|",
	} {
		want = append(want, "Mod|"+strings.Replace(line, "|", "|Ada|", 1)+"|done")
	}
	if got := s.Audited(); !slices.Equal(got, want) {
		t.Errorf("audit log:\n%s", strings.Join(got, "\n"))
	}
	s.page(ada).Expect(http.StatusOK, `data-kind="kick"`, "Lifted by").Without("Noted", "data-holds")

	on(s.owner, "ban", staff[1]).Expect(http.StatusOK)
	mod.Act("/admin/bans/lift", "ban", s.record(staff[1]).Bans[0].ID).Expect(http.StatusForbidden, "outranked")

	removeNote := func(c sitetest.Client) sitetest.Reply {
		return on(c, "remove-note", ada, "note", fmt.Sprint(s.record(ada).Entries[0].ID))
	}
	on(s.owner, "note", ada).Expect(http.StatusOK)
	mod.Get("/admin/players/"+ada.Account).Expect(http.StatusOK, "Noted").Without("remove-note")
	removeNote(mod).Expect(http.StatusForbidden, "Only its author")
	on(mod, "note", ada).Expect(http.StatusOK)
	mod.Get("/admin/players/"+ada.Account).Expect(http.StatusOK, "remove-note")
	removeNote(s.owner).Expect(http.StatusOK)

	stream := mod.Events("/admin/players/events")
	stream.Until("Builder")
	on(s.owner, "ban", staff[2]).Expect(http.StatusOK)
	ban = s.record(staff[2]).Bans[0].ID
	mod.Get("/admin/players").Expect(http.StatusForbidden, "Panel suspended", ban)
	on(mod, "ban", ada).Expect(http.StatusForbidden, `"banned"`)
	g.Publish(sitetest.Roster(s.player(5, "Latecomer", "192.0.2.5")))
	if rest := stream.Rest(); strings.Contains(rest, "Latecomer") {
		t.Errorf("a banned moderator's stream went on: %s", rest)
	}
	sitetest.Must(s.DB().Exec(`UPDATE bans SET account_id = $1 WHERE account_id = $2`, staff[0].Account, staff[1].Account))
	s.owner.Act("/admin/bans/lift", "ban", ban).Expect(http.StatusOK) // A banned owner keeps the panel.
	mod.Get("/admin/players").Expect(http.StatusOK)
}

func TestABadOrRecklessBanIsRefused(t *testing.T) {
	s := newTown(t)
	mod := s.Staff("Mod", link.PlayersBan, link.PlayersAddresses)
	s.Staff("Builder", "maps.edit")
	builder := sitetest.Player(1, "Builder")
	builder.Account, builder.Address, builder.Device = s.AccountID("Builder"), "203.0.113.9", "shared"
	sibling, local, unseen := s.player(2, "Sibling", builder.Address), s.player(3, "Local", "127.0.0.1"), s.player(4, "Unseen", "192.0.2.4")
	sibling.Device = builder.Device
	s.game().play(builder, sibling, local)

	on(mod, "ban", sibling, "devices", "on").Expect(http.StatusForbidden, "shut out staff")
	on(mod, "ban", sibling, "address", "on").Expect(http.StatusForbidden, "shut out staff")
	on(mod, "ban", local, "address", "on").Expect(http.StatusConflict, "own_address")
	on(mod, "ban", unseen, "address", "on").Expect(http.StatusConflict, "no_address")
	on(mod, "ban", sitetest.Player(9, "Nobody")).Expect(http.StatusNotFound, "unknown_account")
	for field, forms := range map[string][][]string{
		"reason":   {{"reason", " "}, {"reason", "two\nlines"}, {"reason", strings.Repeat("x", 201)}},
		"duration": {{"duration", ""}, {"duration", "2y"}, {"duration", "custom", "amount", "1", "unit", "ages"}},
		"amount":   {{"amount", ""}, {"amount", "0"}, {"amount", "-1"}, {"amount", "1.5"}, {"amount", "3651"}, {"amount", "9223372036854775807"}},
	} {
		for _, form := range forms {
			on(mod, "ban", unseen, append([]string{"duration", "custom", "unit", "days"}, form...)...).Expect(http.StatusBadRequest, `"field":"`+field)
		}
	}
	banRange := func(c sitetest.Client, typed string) sitetest.Reply {
		return c.Act("/admin/bans/range", "address", typed, "reason", "Because", "duration", "1h")
	}
	for _, typed := range []string{"", "example.org", "10.0.0.0/33", "10.0.0.0/15", "0.0.0.0/0", "::/0", "2001:db8::/31", "::ffff:10.0.0.0/104"} {
		banRange(mod, typed).Expect(http.StatusBadRequest, `"field":"address"`)
	}
	banRange(s.owner, "127.0.3.3/16").Expect(http.StatusConflict, "own_address")
	banRange(mod, "203.0.113.0/24").Expect(http.StatusForbidden, "shut out staff")
	blind := s.Staff("Blind", link.PlayersBan, link.PlayersView)
	banRange(blind, "198.51.100.0/24").Expect(http.StatusForbidden, link.PlayersAddresses)
	if audited := s.Audited(); len(audited) > 0 {
		t.Fatalf("refused bans did %q", audited)
	}

	banFor := func(typed, duration string) sitetest.Reply {
		return mod.Act("/admin/bans/range", "address", typed, "reason", "Because", "duration", duration)
	}
	newest := func() string { // the ban's id, as the audit log has it
		audited := s.Audited()
		_, detail, _ := strings.Cut(audited[len(audited)-1], "|ban|Address range|")
		id, _, _ := strings.Cut(detail, " ")
		return id
	}
	banFor("198.51.100.0/24", "1d").Expect(http.StatusOK).Without("also under")
	wide := newest()
	banFor("198.51.100.0/24", "1d").Expect(http.StatusConflict, "already_banned", wide)
	banFor("198.51.100.7", "1h").Expect(http.StatusConflict, "already_banned", "198.51.100.0/24")
	banFor("198.51.100.7", "permanent").Expect(http.StatusOK, "also under ban "+wide)
	narrow := newest()
	banFor("198.51.100.7", "permanent").Expect(http.StatusConflict, narrow)
	blind.Get("/admin/bans").Expect(http.StatusOK, wide).Without("Lift ban", "198.51.100")
	blind.Act("/admin/bans/lift", "ban", wide).Expect(http.StatusForbidden, link.PlayersAddresses)
	mod.Act("/admin/bans/lift", "ban", wide).Expect(http.StatusOK, "still under ban "+narrow)
	s.owner.Get("/admin/bans?q="+strings.ToLower(wide)).Expect(http.StatusOK, ">198.51.100.0/24<", "Lifted by").Without(narrow)
	mod.Act("/admin/bans/lift", "ban", narrow).Expect(http.StatusOK).Without("still")
	for range 2 {
		on(blind, "ban", sibling).Expect(http.StatusOK)
	}
	twice := s.record(sibling).Bans
	blind.Act("/admin/bans/lift", "ban", twice[0].ID).Expect(http.StatusOK, "still under ban "+twice[1].ID)
	banRange(s.owner, sibling.Address).Expect(http.StatusOK)
	home := newest()
	blind.Act("/admin/bans/lift", "ban", twice[1].ID).Expect(http.StatusOK, "still under ban "+home)

	sitetest.Must(s.DB().Exec(`DROP TABLE audit_log`))
	if on(mod, "ban", unseen).Expect(http.StatusInternalServerError); s.admit(unseen) != "" {
		t.Error("a ban that could not be audited was made")
	}
}

func TestSomeoneWhomTheAllowListRefusedIsApprovedInOneClick(t *testing.T) {
	s := newTown(t)
	ada, stream := s.player(1, sitetest.Markup, "192.0.2.1"), s.owner.Events("/admin/allow-list/events")
	stream.Until("Nobody is waiting")
	s.owner.Act("/admin/allow-list/mode", "on", "perhaps").Expect(http.StatusBadRequest)
	s.owner.Act("/admin/allow-list/mode", "on", "true").Expect(http.StatusOK)
	s.owner.Act("/admin/allow-list/add", "name", "Nobody").Expect(http.StatusBadRequest, `"field":"name"`)
	if refusal := s.admit(ada); !strings.Contains(refusal, "allow-list") {
		t.Fatalf("the gate said %q", refusal)
	}
	approve := sitetest.HiddenFields(s.owner.Get("/admin/allow-list").Expect(http.StatusOK, "is on.", "Approve").Text)
	s.owner.Post("/admin/allow-list/add", approve).Expect(http.StatusSeeOther)
	s.owner.Get("/admin/allow-list?q=SCRIPT").Expect(http.StatusOK, "listed-"+ada.Account, "Nobody is waiting")
	s.owner.Get("/admin/allow-list?q=other").Without(ada.Account)
	if refusal := s.admit(ada); refusal != "" {
		t.Errorf("the gate said %q", refusal)
	}
	s.owner.Post("/admin/allow-list/remove", approve).Expect(http.StatusSeeOther)
	if s.admit(ada) == "" || len(s.Audited()) != 3 {
		t.Errorf("audit log: %q", s.Audited())
	}
}
