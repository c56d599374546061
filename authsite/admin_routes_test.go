package authsite_test

import (
	"encoding/json"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"dlmp/authsite/admin"
	"dlmp/authsite/database/dbtest"
	"dlmp/authsite/pages"
	"dlmp/authsite/settings"
	"dlmp/authsite/sitetest"
	"dlmp/authsite/token"
	"dlmp/gameserver/admission"
)

func siteWithEverySection(t *testing.T) *sitetest.Site {
	if !dbtest.OnPostgres() { // which the section on ranked play needs
		return sitetest.New(t)
	}
	s, _ := sitetest.NewRanked(t, "https://api.example")
	return s
}

func TestEveryAdminRouteRefusesTheAnonymousTheUnprivilegedAndTheCrossSiteRequest(t *testing.T) {
	s := siteWithEverySection(t)
	sent := make(chan token.Command, 1000)
	owner, member, staff := s.Owner(), s.Member("Member"), s.Staff("Staff", "unrelated")
	roleForm := owner.Get("/admin/staff").Text // before there is a game for that page to ask
	game := s.Game(sitetest.Recording(sent), func(o *admission.LinkOptions) { o.Answer = o.Execute })
	ownersToken, membersToken, staffsToken := owner.FormToken(), member.FormToken(), staff.FormToken()
	target := s.AccountID("Member")
	grant := func(permissions ...string) {
		sitetest.Must(s.DB().Exec(`UPDATE roles SET permissions = $1 WHERE id = $2`, strings.Join(permissions, " "), s.AccountID("Staff")))
	}
	// ask sends a request that names a real server and account, and reads no stream to its end.
	ask := func(c sitetest.Client, route admin.Route, csrf string, headers ...string) (status int, code string) {
		form := url.Values{"csrf": {csrf}, "server": {game.ID}, "account": {target}}.Encode()
		path, body := regexp.MustCompile(`:\w+|\*`).ReplaceAllString(route.Path, target), form
		if route.Method == http.MethodGet {
			path, body = path+"?"+form, ""
		}
		response := c.Open(route.Method, path, body, append(headers, sitetest.AsJSON...)...)
		defer response.Body.Close()
		var refusal pages.Refusal
		if response.StatusCode >= http.StatusBadRequest {
			_ = json.NewDecoder(response.Body).Decode(&refusal)
		}
		return response.StatusCode, refusal.Code
	}

	routes := s.AdminRoutes()
	for _, r := range s.AllRoutes() {
		guarded := slices.ContainsFunc(routes, func(g admin.Route) bool {
			return g.Path == r.Path && (g.Method == r.Method || g.Method == http.MethodGet && r.Method == http.MethodHead)
		})
		if strings.HasPrefix(r.Path, "/admin") != guarded {
			t.Errorf("%s %s is under /admin or guarded by the panel, but not both", r.Method, r.Path)
		}
	}
	var known []string
	for _, tick := range regexp.MustCompile(`name="permission" value="([^"]+)"`).FindAllStringSubmatch(roleForm, -1) {
		known = append(known, tick[1])
	}

	for _, route := range routes {
		refused := func(who string, c sitetest.Client, csrf string, wantStatus int, wantCode string, headers ...string) {
			t.Helper()
			if status, code := ask(c, route, csrf, headers...); status != wantStatus || code != wantCode {
				t.Errorf("%s %s gave %s %d %q", route.Method, route.Path, who, status, code)
			}
		}
		refused("the anonymous", s.Client(), ownersToken, http.StatusUnauthorized, "not_logged_in")
		refused("a player", member, membersToken, http.StatusForbidden, "forbidden")
		if route.Permission != admin.AnyStaff {
			if route.Permission != admin.Owners && !slices.Contains(known, route.Permission) {
				t.Errorf("%s %s needs %q, which no role can be given by a tick", route.Method, route.Path, route.Permission)
			}
			grant(slices.DeleteFunc(slices.Clone(known), func(p string) bool { return p == route.Permission })...)
			refused("staff with every other permission", staff, staffsToken, http.StatusForbidden, "forbidden")
		}
		refused("another site", owner, ownersToken, http.StatusForbidden, "cross_site", "Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "empty")
		refused("a sibling host's frame", owner, ownersToken, http.StatusForbidden, "cross_site", "Sec-Fetch-Site", "same-site", "Sec-Fetch-Dest", "iframe")
		refused("a view's sandbox", owner, ownersToken, http.StatusForbidden, "cross_site", "Origin", "null")
		if route.Method == http.MethodPost {
			refused("another site's form", owner, ownersToken, http.StatusForbidden, "cross_site", "Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "document")
			refused("another origin in an old browser", owner, ownersToken, http.StatusForbidden, "cross_site", "Origin", "https://other.example")
			refused("a form with no token", owner, "", http.StatusForbidden, "cross_site")
			refused("a form with another's token", owner, membersToken, http.StatusForbidden, "cross_site")
		}
		sitetest.Must(0, settings.StaffSecondFactor.Set(t.Context(), s.DB(), true))
		refused("an owner who lacks the required second factor", owner, ownersToken, http.StatusForbidden, "second_factor_required")
		sitetest.Must(0, settings.StaffSecondFactor.Set(t.Context(), s.DB(), false))
	}
	if acts := s.Audited(); len(acts) > 0 || len(sent) > 0 {
		t.Errorf("refused requests did %q and sent the game %d", acts, len(sent))
	}

	// The same requests pass the guard with the permission, so it is the guard that refused them.
	for _, route := range routes {
		c, csrf := staff, staffsToken
		if grant(route.Permission); route.Permission == admin.Owners {
			c, csrf = owner, ownersToken
		}
		if status, code := ask(c, route, csrf); slices.Contains([]string{"not_logged_in", "forbidden", "cross_site", "internal"}, code) {
			t.Errorf("%s %s gave a holder of %s %d %q", route.Method, route.Path, route.Permission, status, code)
		}
	}
	t.Logf("%d routes", len(routes))
}
