package authsite_test

import (
	"bufio"
	"context"
	"errors"
	"html"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"dlmp/authsite/link"
	"dlmp/authsite/token"
	"dlmp/gameserver/admission"
)

// events is the admin page's stream.
type events struct {
	t     *testing.T
	lines *bufio.Scanner
}

func (c client) events() events {
	response := c.open(http.MethodGet, "/admin/events", "")
	c.site.t.Cleanup(func() { response.Body.Close() })
	return events{c.site.t, bufio.NewScanner(response.Body)}
}

// until returns the next update that holds text.
func (e events) until(text string) string {
	e.t.Helper()
	for e.lines.Scan() {
		if strings.Contains(e.lines.Text(), text) {
			return e.lines.Text()
		}
	}
	e.t.Fatalf("the stream ended before %q", text)
	return ""
}

// rest reads to the end of the stream.
func (e events) rest() string {
	var text strings.Builder
	for e.lines.Scan() {
		text.Write(e.lines.Bytes())
	}
	return text.String()
}

func player(id uint32, name string) link.Player {
	return link.Player{ID: id, Account: "id-of-" + name, Name: name, Address: "192.0.2.7", Spawned: true, PingMS: 24, JoinedAt: time.Now()}
}

func roster(players ...link.Player) link.Roster { return link.Roster{MaxPlayers: 64, Players: players} }

// recording makes a game put the commands that it runs on a channel.
func recording(commands chan<- token.Command) func(*admission.LinkOptions) {
	return func(o *admission.LinkOptions) {
		o.Execute = func(_ context.Context, c token.Command) (string, error) {
			if c.Args[1] == "fail" {
				return "", errors.New("no such player")
			}
			commands <- c
			return "kicked", nil
		}
	}
}

func TestTheOwnerSeesPlayersLiveAndKicksOne(t *testing.T) {
	s := newSite(t)
	owner, commands := s.owner(), make(chan token.Command, 1)
	stream := owner.events()
	stream.until("No game server yet")
	g := s.game(recording(commands))
	stream.until("Nobody is online")
	g.Publish(roster(player(1, "Ada"), player(2, markup)))
	update := stream.until(html.EscapeString(markup))
	if strings.Contains(update, markup) {
		t.Fatalf("raw markup in %s", update)
	}

	form := hiddenFields(owner.get("/admin").expect(http.StatusOK, "Ada", "Link up").body)
	for _, reason := range []string{" ", "two\nlines", strings.Repeat("x", 201)} {
		owner.post("/admin/kick", with(form, "reason", reason)).expect(http.StatusBadRequest, `aria-invalid="true"`, `value="`+reason+`"`)
	}
	owner.post("/admin/kick", with(form, "reason", "fail"), asJSON...).expect(http.StatusConflict, "no such player")
	owner.post("/admin/kick", with(form, "reason", `said "'; --`)).expect(http.StatusSeeOther)
	if c := <-commands; c.Command != "kick" || !slices.Equal(c.Args, []string{"2", `said "'; --`}) || c.Name != "Owner" || !c.Owner {
		t.Errorf("command: %+v", c)
	}

	var audit string
	err := s.db().QueryRow(`SELECT group_concat(concat_ws('|', actor_name, actor_address, action, target_name, detail, outcome), char(10) ORDER BY id) FROM audit_log`).Scan(&audit)
	if row := "Owner|127.0.0.1|kick|" + markup; err != nil || audit != row+"|fail|failed\n"+row+`|said "'; --|done` {
		t.Errorf("audit log: %q, %v", audit, err)
	}
}

func TestAPageFromBeforeARestartKicksNobody(t *testing.T) {
	s := newSite(t)
	owner, commands := s.owner(), make(chan token.Command, 1)
	stream, before := owner.events(), s.game()
	before.Publish(roster(player(1, "Griefer")))
	stale := with(hiddenFields(stream.until("Griefer")), "reason", "griefing")

	before.stop()
	stream.until("Link down")
	owner.post("/admin/kick", stale, asJSON...).expect(http.StatusConflict, "link_down")

	after := s.game(recording(commands), func(o *admission.LinkOptions) { o.Key, o.EnrolmentToken = before.key, "" })
	after.Publish(roster(player(1, "Innocent")))
	stream.until("Innocent")
	owner.post("/admin/kick", stale).expect(http.StatusConflict, "already left")
	if len(commands) > 0 {
		t.Errorf("the game got %+v", <-commands)
	}
}

func TestAdminRoutesRefuseAllButTheOwner(t *testing.T) {
	s := newSite(t)
	owner, member, commands := s.owner(), s.member("Ada"), make(chan token.Command, 1)
	s.game(recording(commands)).Publish(roster(player(1, "Bo")))
	kick := with(hiddenFields(owner.events().until(">Bo<")), "reason", "because")
	membersToken := hiddenFields(member.get("/account").body).Get("csrf")

	for _, path := range []string{"/admin", "/admin/events"} {
		if to := s.client().get(path).expect(http.StatusSeeOther).Header.Get("Location"); !strings.HasPrefix(to, "/login?next=%2Fadmin") {
			t.Errorf("%s leads to %s", path, to)
		}
		member.get(path).expect(http.StatusForbidden, "Owners only")
	}
	s.client().post("/admin/kick", kick).expect(http.StatusUnauthorized)
	member.post("/admin/kick", with(kick, "csrf", membersToken)).expect(http.StatusForbidden, "Owners only")
	owner.post("/admin/kick", with(kick, "csrf", membersToken)).expect(http.StatusForbidden)
	owner.post("/admin/kick", with(kick, "csrf", "")).expect(http.StatusForbidden)
	if len(commands) > 0 {
		t.Errorf("the game got %+v", <-commands)
	}
}

func TestAKickThatCannotBeRecordedDoesNotHappen(t *testing.T) {
	s := newSite(t)
	owner, commands := s.owner(), make(chan token.Command, 1)
	s.game(recording(commands)).Publish(roster(player(1, "Bo")))
	kick := with(hiddenFields(owner.events().until(">Bo<")), "reason", "because")
	must(s.db().Exec(`DROP TABLE audit_log`))
	if owner.post("/admin/kick", kick).expect(http.StatusInternalServerError); len(commands) > 0 {
		t.Error("the player was kicked")
	}
}

func TestAStreamEndsWithItsSession(t *testing.T) {
	s := newSite(t)
	owner, g := s.owner(), s.game()
	stream := owner.events()
	stream.until("Nobody is online")
	owner.post("/logout", hiddenFields(owner.get("/account").body)).expect(http.StatusSeeOther)
	g.Publish(roster(player(1, "Latecomer")))
	if rest := stream.rest(); strings.Contains(rest, "Latecomer") {
		t.Errorf("after the logout: %s", rest)
	}
	if strings.Contains(s.log.String(), "level=ERROR") {
		t.Errorf("log: %s", s.log.String())
	}
}

func TestCloseEndsStreamsAndLinks(t *testing.T) {
	s := newSite(t)
	s.game()
	stream := s.owner().events()
	stream.until("Link up")
	if err := s.Close(); err != nil {
		t.Fatal(err)
	}
	stream.rest()
	s.client().get("/healthz").expect(http.StatusServiceUnavailable)

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	w := httptest.NewRecorder()
	if s.ServeHTTP(w, httptest.NewRequestWithContext(cancelled, http.MethodGet, "/", nil)); w.Code != http.StatusServiceUnavailable {
		t.Errorf("a request in flight got %d", w.Code)
	}
}
