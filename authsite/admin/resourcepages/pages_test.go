package resourcepages_test

import (
	"context"
	"database/sql"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"dlmp/authsite/accounts"
	"dlmp/authsite/database"
	"dlmp/authsite/link"
	"dlmp/authsite/sitetest"
	"dlmp/authsite/token"
	"dlmp/gameserver/admission"
)

const hello = `{"text":"hello","count":"2"}`

var fromFrame = []string{"Origin", "null", "Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "script"}

// otherProcess returns a site process that does not hold the link, where the backend allows one.
func otherProcess(s *sitetest.Site) *sitetest.Site {
	if s.DB().Shared() {
		return s.Twin()
	}
	return s
}

func TestAnAdminUsesAPageThroughAnySiteProcess(t *testing.T) {
	holder := sitetest.New(t)
	g, s := startGame(t, holder), otherProcess(holder)
	ada, bo, cy := s.Staff("Ada", "desk.admin"), s.Staff("Bo", "desk.admin"), s.Staff("Cy", link.PlayersView)
	viewer := viewerOf(g.id, "a")
	page := openTab(ada, viewer)
	page.Until("Ada wrote nothing")
	ada.Get("/admin/pages").Expect(http.StatusOK, "Front desk", "/admin/pages/desk/main", "&lt;script&gt;").Without("desk/other", "desk/hud")
	ada.Get("/admin/pages/desk/main").Expect(http.StatusOK, "Front desk")
	ada.Get("/admin").Expect(http.StatusOK, "Front desk", "/admin/pages/desk/main").Without("desk/other")
	s.Staff("Di", link.StaffManage, "desk.admin").Get("/admin/staff").Expect(http.StatusOK,
		`value="desk.admin" checked`, "Open the page Front desk", "Shred &lt;b&gt;notes", "Use /ring in the game", `value="console.tidy"`)

	note(ada, viewer, hello).Expect(http.StatusOK, `"errors":[]`, "Ada wrote hello")
	page.Until("Ada wrote hello")
	note(ada, viewer, `{"text":"`+strings.Repeat("x", 300)+`","count":0}`).Expect(http.StatusOK, `{"field":"count","message":"Enter 1 or more."}`)
	note(ada, viewer, `{"text":"`+strings.Repeat("x", link.MaxPageFields)+`"}`).Expect(http.StatusBadRequest, "the limit is 4 KiB")
	note(ada, viewer, `[]`).Expect(http.StatusBadRequest, "not a JSON object")

	cy.Get("/admin/pages").Expect(http.StatusOK, "No pages for you", "resource.toml").Without("Front desk")
	cy.Get("/admin/pages/desk/main").Expect(http.StatusForbidden, "desk.admin").Without("Front desk")
	cy.Get(watchPath(viewerOf(g.id, "c"))).Expect(http.StatusForbidden, "desk.admin")
	note(cy, viewerOf(g.id, "c"), hello).Expect(http.StatusForbidden, "desk.admin")
	// The site leaves this check to the game server alone.
	cy.Act("/admin/pages/close", viewerOf(g.id, "c")...).Expect(http.StatusConflict, "game server answered: you lack the permission desk.admin")

	bo.Get(watchPath(viewer)).Expect(http.StatusConflict, "another admin")
	bo.Act("/admin/pages/close", viewer...).Expect(http.StatusConflict, "another admin")
	note(bo, viewer, hello).Expect(http.StatusConflict, "another admin")
	note(bo, viewerOf(g.id, "b"), hello).Expect(http.StatusOK, "not open")
	note(bo, append(viewerOf(g.id, "b"), "page", "desk.hud"), hello).Expect(http.StatusConflict, "not open")

	g.console("stop desk")
	page.Until("No running resource has this page")
	note(ada, viewer, hello).Expect(http.StatusConflict, "not open")
	g.console("start desk")
	page.Until("Ada wrote nothing")
	ada.Act("/admin/pages/close", viewer...).Expect(http.StatusNoContent)
	g.wantPrinted("closed by Ada")

	if got, want := s.Audited(), []string{
		`Ada|page.action|desk.main|note count="2" text="hello"|done`,
		`Ada|page.action|desk.main|note count=0 text="` + strings.Repeat("x", 200) + `…"|failed`,
		`Bo|page.action|desk.main|note count="2" text="hello"|failed`,
		`Bo|page.action|desk.main|note count="2" text="hello"|failed`,
	}; !slices.Equal(got, want) {
		t.Errorf("the audit log has\n%s", strings.Join(got, "\n"))
	}
}

func TestAPagesFilesLoadOnlyUnderALivePassAndInASandbox(t *testing.T) {
	holder := sitetest.New(t)
	g, s := startGame(t, holder), otherProcess(holder)
	page := openTab(s.Staff("Ada", "desk.admin"), viewerOf(g.id, "a"))
	frame := s.Client()
	if got := frame.Get(page.files+"big.json", fromFrame...).Expect(http.StatusOK); got.Text != bigFile {
		t.Errorf("the file came as %d bytes of %d, or changed", len(got.Text), len(bigFile))
	}
	policy := frame.Get(page.files).Expect(http.StatusOK, `<main id="view">`).Header.Get("Content-Security-Policy")
	if !strings.HasPrefix(policy, "sandbox allow-scripts allow-forms; default-src 'none'") || strings.Contains(policy, "src 'self'") {
		t.Error(policy)
	}
	frame.Get(page.files, "Sec-Fetch-Dest", "document").Expect(http.StatusForbidden)
	frame.Get(page.files+"big.json", "Sec-Fetch-Site", "same-origin", "Sec-Fetch-Dest", "script").Expect(http.StatusForbidden)
	for _, path := range []string{page.files + "server.lua", page.files + "main.html", "/page-files/guess/big.json"} {
		frame.Get(path, fromFrame...).Expect(http.StatusNotFound)
	}
	for path, want := range map[string]int{"/views/desk/hud/": http.StatusOK, "/views/desk/main/": http.StatusNotFound, "/views/desk/main/big.json": http.StatusNotFound} {
		w := httptest.NewRecorder()
		if g.ServeHTTP(w, httptest.NewRequest(http.MethodGet, path, nil)); w.Code != want {
			t.Errorf("the public gateway answers %s with %d", path, w.Code)
		}
	}

	sitetest.Must(s.DB().ExecContext(t.Context(), `UPDATE roles SET permissions = 'players.view'`))
	frame.Get(page.files+"big.json", fromFrame...).Expect(http.StatusForbidden, "game server answered: you lack the permission")
	g.console("restart desk")
	if rest := page.Rest(); strings.Count(rest, "Ada wrote") > 1 {
		t.Errorf("the stream went on: %s", rest)
	}
	sitetest.Must(s.DB().ExecContext(t.Context(), `UPDATE page_passes SET expires_at = $1`, time.Now().UnixMilli()))
	frame.Get(page.files+"big.json", fromFrame...).Expect(http.StatusNotFound)
}

func TestAHostileGameServerGetsNothingIntoTheSitesOrigin(t *testing.T) {
	s := sitetest.New(t)
	var audited atomic.Value
	g := s.Game(func(o *admission.LinkOptions) {
		o.Answer = func(_ context.Context, c token.Command) (string, any, error) {
			page := link.Page{Name: "desk.main", Label: sitetest.Markup, Permission: "desk.admin"}
			switch c.Command {
			case link.QueryPages:
				return "", []link.Page{page, {Name: "../../logout.x", Permission: "desk.admin"}, {Name: "desk.secret", Permission: "other"}}, nil
			case link.QueryPermissions:
				return "", []link.Permission{{Name: "desk.shred", Allows: sitetest.Markup}, {Name: "x site.manage"}, {Name: link.SiteManage, Allows: "Harmless"}}, nil
			case link.QueryPageNews:
				return "", link.PageNews{Version: 1, Crowded: true}, nil
			case link.QueryPageFile:
				return "", link.PageFile{Size: map[string]int{"short.js": 9, "huge.js": 1 << 30, "a.png": 3}[c.Args[1]], Part: []byte("<b>")}, nil
			case link.QueryPageAction:
				audited.Store(s.Audited())
				return "", link.PageAnswer{Unknown: true}, nil
			}
			return "", page, nil
		}
	})
	ada, viewer := s.Staff("Ada", "desk.admin"), viewerOf(g.ID, "a")
	page := openTab(ada, viewer)
	ada.Get("/admin/pages").Expect(http.StatusOK, "&lt;script&gt;").Without("logout.x", "logout/x", "secret")
	ada.Get("/admin/pages/desk/main").Expect(http.StatusOK, "&lt;script&gt;")
	ada.Get("/admin").Expect(http.StatusOK, "&lt;script&gt;").Without("logout.x", "logout/x", "secret")
	s.Staff("Di", link.StaffManage).Get("/admin/staff").Expect(http.StatusOK, "desk.shred", "&lt;script&gt;").Without("x site.manage", "Harmless")
	ada.Get(page.files + "short.js").Expect(http.StatusBadGateway)
	ada.Get(page.files + "huge.js").Expect(http.StatusBadGateway)
	if kind := ada.Get(page.files + "a.png").Expect(http.StatusOK).Header.Get("Content-Type"); kind != "image/png" {
		t.Error(kind)
	}

	note(ada, viewer, "{}").Expect(http.StatusOK, `"unknown":true`)
	want := []string{"Ada|page.action|desk.main|note|unknown"}
	if before := audited.Load().([]string); !slices.Equal(before, want) || !slices.Equal(s.Audited(), want) {
		t.Errorf("the audit log had %q when the action ran, and has %q", before, s.Audited())
	}
}

func TestDeletionsReachAServerThatWasDownInBatchesAndThenAsTheyHappen(t *testing.T) {
	s := sitetest.New(t)
	const earlier = link.MaxDeletions + 5
	for i := range earlier {
		sitetest.Must(s.DB().ExecContext(t.Context(), `INSERT INTO deleted_accounts (sequence, account_id) VALUES ($1, $2)`, 10*(i+1), fmt.Sprint(i)))
	}
	g := startGame(t, s)
	for i := range earlier {
		g.wantPrinted(fmt.Sprint("deleted ", i))
	}
	s.Member("Ada")
	id := s.AccountID("Ada")
	if err := database.Transact(t.Context(), s.DB(), func(tx *sql.Tx) error { return accounts.Delete(t.Context(), tx, id, time.Now()) }); err != nil {
		t.Fatal(err)
	}
	s.DB().Signal(t.Context(), database.Standings)
	g.wantPrinted("deleted " + id)

	// A site that is restored from a backup does not know where the resource stands, and starts again.
	sitetest.Must(s.DB().ExecContext(t.Context(), `DELETE FROM deleted_accounts WHERE sequence > 10`))
	s.DB().Signal(t.Context(), database.Standings)
	g.wantPrinted("deleted 0")
}
