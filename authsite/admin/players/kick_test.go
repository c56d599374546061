package players_test

import (
	"context"
	"html"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"dlmp/authsite/database/dbtest"
	"dlmp/authsite/sitetest"
	"dlmp/authsite/token"
	"dlmp/gameserver/admission"
)

func TestTheOwnerSeesPlayersLiveAndKicksOne(t *testing.T) {
	s := sitetest.New(t)
	owner, commands := s.Owner(), make(chan token.Command, 1)
	stream := owner.Events("/admin/players/events")
	stream.Until("No game server yet")
	g := s.Game(sitetest.Recording(commands))
	stream.Until("Nobody is online")
	g.Publish(sitetest.Roster(sitetest.Player(1, "Ada"), sitetest.Player(2, sitetest.Markup)))
	update := stream.Until(html.EscapeString(sitetest.Markup))
	if strings.Contains(update, sitetest.Markup) {
		t.Fatalf("raw markup in %s", update)
	}

	form := sitetest.HiddenFields(owner.Get("/admin/players").Expect(http.StatusOK, "Ada", "Link up").Text)
	for _, reason := range []string{" ", "two\nlines", strings.Repeat("x", 201)} {
		owner.Post("/admin/players/kick", sitetest.With(form, "reason", reason), sitetest.AsJSON...).Expect(http.StatusBadRequest, `"field":"reason"`)
	}
	owner.Post("/admin/players/kick", sitetest.With(form, "reason", "fail"), sitetest.AsJSON...).Expect(http.StatusConflict, "no such player")
	owner.Post("/admin/players/kick", sitetest.With(form, "reason", `said "'; --`)).Expect(http.StatusSeeOther)
	if c := <-commands; c.Command != "kick" || !slices.Equal(c.Args, []string{"2", `said "'; --`}) || c.Name != "Owner" || !c.Owner {
		t.Errorf("command: %+v", c)
	}

	row := "Owner|kick|" + sitetest.Markup
	if got := s.Audited(); !slices.Equal(got, []string{row + "|fail|failed", row + `|said "'; --|done`}) {
		t.Errorf("audit log: %q", got)
	}
}

func TestAPageFromBeforeARestartKicksNobody(t *testing.T) {
	dbtest.Once(t)
	s := sitetest.New(t)
	owner, commands := s.Owner(), make(chan token.Command, 1)
	stream, before := owner.Events("/admin/players/events"), s.Game()
	before.Publish(sitetest.Roster(sitetest.Player(1, "Griefer")))
	stale := sitetest.With(sitetest.HiddenFields(stream.Until("Griefer")), "reason", "griefing")

	before.Stop()
	stream.Until("Link down")
	owner.Post("/admin/players/kick", stale, sitetest.AsJSON...).Expect(http.StatusConflict, "link_down")

	after := s.Game(sitetest.Recording(commands), func(o *admission.LinkOptions) { o.Key, o.EnrolmentToken = before.Key, "" })
	after.Publish(sitetest.Roster(sitetest.Player(1, "Innocent")))
	stream.Until("Innocent")
	owner.Post("/admin/players/kick", stale).Expect(http.StatusConflict, "already left")
	if len(commands) > 0 {
		t.Errorf("the game got %+v", <-commands)
	}
}

func TestAKickThatCannotBeRecordedDoesNotHappen(t *testing.T) {
	dbtest.Once(t)
	s := sitetest.New(t)
	owner, commands := s.Owner(), make(chan token.Command, 1)
	s.Game(sitetest.Recording(commands)).Publish(sitetest.Roster(sitetest.Player(1, "Bo")))
	kick := sitetest.With(sitetest.HiddenFields(owner.Events("/admin/players/events").Until(">Bo<")), "reason", "because")
	sitetest.Must(s.DB().Exec(`DROP TABLE audit_log`))
	if owner.Post("/admin/players/kick", kick).Expect(http.StatusInternalServerError); len(commands) > 0 {
		t.Error("the player was kicked")
	}
}

func TestAStreamEndsWithItsSession(t *testing.T) {
	dbtest.Once(t)
	s := sitetest.New(t)
	owner, g := s.Owner(), s.Game()
	stream := owner.Events("/admin/players/events")
	stream.Until("Nobody is online")
	owner.Post("/logout", sitetest.HiddenFields(owner.Get("/account").Text)).Expect(http.StatusSeeOther)
	g.Publish(sitetest.Roster(sitetest.Player(1, "Latecomer")))
	if rest := stream.Rest(); strings.Contains(rest, "Latecomer") {
		t.Errorf("after the logout: %s", rest)
	}
	if strings.Contains(s.Log.String(), "level=ERROR") {
		t.Errorf("log: %s", s.Log.String())
	}
}

func TestCloseEndsStreamsAndLinks(t *testing.T) {
	s := sitetest.New(t)
	s.Game()
	stream := s.Owner().Events("/admin/players/events")
	stream.Until("Link up")
	if err := s.Close(); err != nil {
		t.Fatal(err)
	}
	stream.Rest()
	s.Client().Get("/healthz").Expect(http.StatusServiceUnavailable)

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	w := httptest.NewRecorder()
	if s.ServeHTTP(w, httptest.NewRequestWithContext(cancelled, http.MethodGet, "/", nil)); w.Code != http.StatusServiceUnavailable {
		t.Errorf("a request in flight got %d", w.Code)
	}
}
