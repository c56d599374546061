package staff_test

import (
	"database/sql"
	"fmt"
	"html"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"dlmp/authsite/accounts"
	"dlmp/authsite/database"
	"dlmp/authsite/database/dbtest"
	"dlmp/authsite/link"
	"dlmp/authsite/roles"
	"dlmp/authsite/sitetest"
	"dlmp/web/browsertest"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

const (
	save, remove = "/admin/staff/roles/save", "/admin/staff/roles/delete"
	give, take   = "/admin/staff/give", "/admin/staff/take"
)

func roleID(s *sitetest.Site, name string) (id string) {
	if err := s.DB().QueryRow(`SELECT id FROM roles WHERE name = $1`, name).Scan(&id); err != nil {
		s.T.Fatal(err)
	}
	return id
}

func TestARoleOpensThePanelAndTheGameAndTakingItClosesThem(t *testing.T) {
	s := sitetest.New(t)
	owner, ada, game := s.Owner(), s.Member("Ada"), s.Game()
	inGame := func() []string {
		session := game.Session()
		return sitetest.Must(session.Verify(s.Client().Post("/login/game", session.Form("Ada"), sitetest.AsJSON...).JSON("token"))).Permissions
	}
	owner.Act(save, "name", sitetest.Markup, "permission", link.AuditView, "permissions", " maps.edit,maps.edit\tshop.admin").Expect(http.StatusOK, "can know: shop.admin.")
	id := roleID(s, sitetest.Markup)
	owner.Act(give, "name", "ADA", "role", id).Expect(http.StatusOK)
	owner.Act(give, "name", "Ada", "role", id).Expect(http.StatusConflict, "unchanged")
	owner.Get("/admin/staff").Expect(http.StatusOK, html.EscapeString(sitetest.Markup), `value="maps.edit" checked`, `value="shop.admin"`)
	ada.Get("/admin/audit").Expect(http.StatusOK).Without(`href="/admin/staff"`)
	if got := inGame(); !slices.Equal(got, []string{link.AuditView, "maps.edit", "shop.admin"}) {
		t.Errorf("the token has %q", got)
	}

	owner.Act(save, "role", id, "name", "Builder", "permissions", "maps.edit").Expect(http.StatusOK)
	ada.Get("/admin/audit").Expect(http.StatusForbidden, link.AuditView)
	owner.Act(take, "account", s.AccountID("Ada"), "role", id).Expect(http.StatusOK)
	ada.Get("/admin").Expect(http.StatusForbidden, "Staff only")
	if got := inGame(); len(got) > 0 {
		t.Errorf("the token has %q", got)
	}
	owner.Act(remove, "role", id).Expect(http.StatusOK)
	want := []string{
		"Owner|role.create|" + sitetest.Markup + "|gains audit.view, maps.edit, shop.admin|done",
		"Owner|role.give|Ada|" + sitetest.Markup + "|done",
		"Owner|role.edit|Builder|was named " + sitetest.Markup + "; loses audit.view, shop.admin|done",
		"Owner|role.take|Ada|Builder|done",
		"Owner|role.delete|Builder|had maps.edit|done",
	}
	if got := s.Audited(); !slices.Equal(got, want) {
		t.Errorf("audit log: %q", got)
	}
}

func TestNobodyGivesWhatTheyLackOrActsOnAPeer(t *testing.T) {
	s := sitetest.New(t)
	owner, lead := s.Owner(), s.Staff("Lead", link.StaffManage, link.PlayersView, link.PlayersKick)
	s.Staff("Peer", link.StaffManage, link.PlayersView, link.PlayersKick)
	s.Member("Ada")
	own, peers := s.AccountID("Lead"), s.AccountID("Peer") // Their roles have the same ids.
	owner.Act(give, "name", "Ada", "role", "moderator").Expect(http.StatusOK)
	before := len(s.Audited())

	for _, c := range []struct {
		want, path string
		form       []string
	}{
		{"players.ban", save, []string{"name", "New", "permission", link.PlayersBan}},
		{"maps.edit", save, []string{"name", "Mine", "role", own, "permission", link.StaffManage, "permissions", "maps.edit"}},
		{"players.ban", save, []string{"name", "Moderator", "role", "moderator", "permission", link.PlayersView}},
		{"players.ban", remove, []string{"role", "moderator"}},
		{"players.ban", give, []string{"name", "Lead", "role", "moderator"}},
		{"players.ban", take, []string{"account", s.AccountID("Ada"), "role", "moderator"}},
		{"outranked", take, []string{"account", peers, "role", peers}},
		{"outranked", save, []string{"name", "Less", "role", peers, "permission", link.PlayersView}},
		{"outranked", remove, []string{"role", peers}},
		{"outranked", give, []string{"name", "Owner", "role", own}},
		{"Only an owner", "/admin/staff/owners/add", []string{"name", "Lead"}},
		{"Only an owner", "/admin/staff/owners/remove", []string{"account", s.AccountID("Owner")}},
	} {
		lead.Act(c.path, c.form...).Expect(http.StatusForbidden, c.want)
	}
	if got := s.Audited()[before:]; len(got) > 0 {
		t.Errorf("refusals did %q", got)
	}

	s.Member("Bo")
	lead.Act(save, "name", "Watcher", "permission", link.PlayersView).Expect(http.StatusOK)
	lead.Act(give, "name", "Bo", "role", roleID(s, "Watcher")).Expect(http.StatusOK)
	lead.Act(take, "account", s.AccountID("Bo"), "role", roleID(s, "Watcher")).Expect(http.StatusOK)
	lead.Act(take, "account", own, "role", own).Expect(http.StatusOK)
}

func TestABadRoleIsRefusedBesideItsField(t *testing.T) {
	s := sitetest.New(t)
	owner := s.Owner()
	var many []string
	for i := range roles.MaxPermissionBytes / 10 {
		many = append(many, fmt.Sprintf("name.%05d", i))
	}
	for _, c := range [][3]string{
		{"name", " ", "a"}, {"name", "MODERATOR", "a"}, {"permissions", "New", ""}, {"permissions", "New", "a <b>"}, {"permissions", "New", strings.Join(many, " ")},
	} {
		owner.Act(save, "name", c[1], "permissions", c[2]).Expect(http.StatusBadRequest, `"field":"`+c[0]+`"`)
	}
	owner.Act(give, "name", "Nobody", "role", "moderator").Expect(http.StatusBadRequest, `"field":"name"`)
	owner.Act(give, "name", "Owner", "role", "gone").Expect(http.StatusNotFound, "unknown_role")
}

func TestTheLastOwnerStaysAlsoWhenTwoStepDownAtOnce(t *testing.T) {
	s := sitetest.New(t)
	owners := map[string]sitetest.Client{"Owner": s.Owner(), "Ada": s.Member("Ada")}
	owners["Owner"].Act("/admin/staff/owners/remove", "account", s.AccountID("Owner")).Expect(http.StatusConflict, "last_owner")
	owners["Owner"].Act("/admin/staff/owners/add", "name", "Ada").Expect(http.StatusOK)

	var leaving sync.WaitGroup
	for name, c := range owners {
		id := s.AccountID(name)
		leaving.Go(func() { c.Act("/admin/staff/owners/remove", "account", id) })
	}
	leaving.Wait()
	if left := sitetest.Must(roles.NewStore(s.DB()).Staff(t.Context())); len(left) != 1 || !left[0].Owner {
		t.Errorf("the staff is %+v", left)
	}
}

func TestInABrowserTheOwnerMakesARoleGivesItAndFindsThatInTheLog(t *testing.T) {
	b, s := sitetest.Browser(t), sitetest.New(t)
	s.Owner()
	s.Member("Ada")
	s.Game()
	s.LogIn(b, "Owner", "/admin/staff")

	b.Click("#new-role summary")
	b.Fill("#new-role [name=name]", "Builders\n")
	b.WaitText("#new-role .error", "at least one")
	sitetest.Look(t, b, "staff-role")
	b.Click("#new-role [value='players.view']")
	b.Fill("#new-role [name=permissions]", "maps.edit\n")
	b.WaitText("#toast", "saved")
	b.WaitText(".role", "maps.edit")
	b.Fill("#give [name=name]", "ada\n")
	ada := "#member-" + s.AccountID("Ada")
	b.WaitText(ada, "Builders")
	sitetest.Look(t, b, "staff")
	b.Click(ada + " .chip button")
	b.Click("dialog button[value=yes]")
	b.Wait("!document.querySelector(" + browsertest.Quote(ada) + ")")

	b.Click(".admin-menu a[href='/admin/settings']")
	b.Click("#guests button")
	b.WaitText("#guests .badge", "On")
	b.Click("#second-factor button")
	b.WaitText("#toast", "your own account first")
	sitetest.Look(t, b, "settings")
	b.Click("#servers footer button")
	b.WaitText("dialog .secret", "enrolment_token")
	sitetest.Look(t, b, "settings-token")
	b.Press("Escape")

	b.Click(".admin-menu a[href='/admin/audit']")
	b.WaitText(".audit", "server.invite")
	sitetest.Look(t, b, "audit")
	b.Fill("[name=q]", "BUILDERS ada\n")
	b.Wait("document.querySelectorAll('.audit tbody tr').length === 2")
	sitetest.ExpectOnlyRefusals(t, b)
}

func TestOwnersAreMadeOnlyAfterARecentProof(t *testing.T) {
	s := sitetest.New(t)
	owner := s.Owner()
	s.Member("Ada")
	s.AgeProofs()
	owner.Act("/admin/staff/owners/add", "name", "Ada").Expect(http.StatusForbidden, "confirm_required")
}

func TestAPromotionEndsAnUnusedResetLink(t *testing.T) {
	s := sitetest.New(t)
	owner := s.Owner()
	s.Member("Ada")
	for _, promotion := range [][]string{
		{give, "name", "Ada", "role", "moderator"},
		{save, "name", "Moderator", "role", "moderator", "permission", link.StaffManage},
		{"/admin/staff/owners/add", "name", "Ada"},
	} {
		var secret string
		sitetest.Must(0, database.Transact(t.Context(), s.DB(), func(tx *sql.Tx) (err error) {
			secret, err = accounts.IssueReset(t.Context(), tx, s.AccountID("Ada"), time.Now())
			return err
		}))
		s.Client().Get(accounts.ResetPath(secret)).Expect(http.StatusOK)
		owner.Act(promotion[0], promotion[1:]...).Expect(http.StatusOK)
		s.Client().Get(accounts.ResetPath(secret)).Expect(http.StatusGone)
	}
}

func TestAMandatorySecondFactorWithholdsAuthorityUntilThereIsOne(t *testing.T) {
	s := sitetest.New(t)
	owner, ada, game := s.Owner(), s.Staff("Ada", link.AuditView), s.Game()
	owner.Act("/admin/settings/second-factor", "state", "on").Expect(http.StatusConflict, "your own account first")
	s.EnableTOTP("Owner")
	owner.Act("/admin/settings/second-factor", "state", "on").Expect(http.StatusOK)

	ada.Get("/admin/audit").Expect(http.StatusForbidden, "second factor")
	owner.Get("/admin/staff").Expect(http.StatusOK, "locked out")
	session := game.Session()
	if login := sitetest.Must(session.Verify(s.Client().Post("/login/game", session.Form("Ada"), sitetest.AsJSON...).JSON("token"))); len(login.Permissions) > 0 {
		t.Errorf("the token has %q", login.Permissions)
	}
	s.EnableTOTP("Ada")
	ada.Get("/admin/audit").Expect(http.StatusOK, "staff_second_factor")
}
