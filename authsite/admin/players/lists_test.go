package players_test

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"dlmp/authsite/link"
	"dlmp/authsite/moderation"
	"dlmp/authsite/sitetest"
)

var rowName = regexp.MustCompile(`<th scope="row">.*?<bdi>(.*?)</bdi>`)

// names returns those that head the rows of a page, sorted.
func names(c sitetest.Client, path string) string {
	var found []string
	for _, match := range rowName.FindAllStringSubmatch(c.Get(path).Expect(http.StatusOK).Text, -1) {
		found = append(found, match[1])
	}
	slices.Sort(found)
	return strings.Join(found, ",")
}

func TestPlayersAreFoundByNameIDAndAddressAndAddressesStayHidden(t *testing.T) {
	s := newTown(t)
	zoe, li, alt := s.player(1, "Zoë Straße", "203.0.113.9"), s.player(2, "李明", "2001:db8:1:2::7"), s.player(3, "50%_Ωmega", "2001:db8:1:2::8")
	zoe.Device = alt.Device
	s.game().play(zoe, li, alt)
	mod := s.Staff("Mod", moderating...)
	for query, want := range map[string]string{
		"ZOË  STRASSE": zoe.Name, "明": li.Name, "ωMEGA": alt.Name, "%": alt.Name, "z_": "", strings.ToUpper(li.Account): li.Name, "'; --": "",
		"203.0.113.9": zoe.Name, "::ffff:203.0.113.9": zoe.Name, "203.0.0.0/16": zoe.Name, "203.0.113.10": "", "2001:db8:1:2::1": alt.Name + "," + li.Name,
	} {
		for _, list := range []string{"/admin/players", "/admin/players/all"} {
			path := list + "?q=" + url.QueryEscape(query)
			if got := names(s.owner, path); got != want {
				t.Errorf("%s finds %q, want %q", path, got, want)
			}
			if got := names(mod, path); strings.HasPrefix(query, "20") && strings.ContainsAny(query, ".:") && got != "" {
				t.Errorf("%s finds %q without the permission", path, got)
			}
		}
	}
	related := s.record(alt).Related
	if len(related) != 2 || related[0].Name != zoe.Name || !related[0].SameDevice || related[0].SameAddress || related[1].SameDevice || !related[1].SameAddress {
		t.Errorf("related: %+v", related)
	}

	on(mod, "ban", zoe, "address", "on", "reason", "Große "+sitetest.Markup).Expect(http.StatusOK).Without(zoe.Address)
	for _, path := range []string{"/admin/players", "/admin/players/" + zoe.Account, "/admin/bans"} {
		s.owner.Get(path).Expect(http.StatusOK, zoe.Address)
		mod.Get(path).Expect(http.StatusOK, zoe.Name).Without(zoe.Address, li.Address)
	}
	if names(mod, "/admin/bans?q=203.0.113.9") != "" {
		t.Error("a ban is found by its address without the permission")
	}
	ban := s.record(zoe).Bans[0].ID
	for query, want := range map[string]string{
		"q=" + strings.ToLower(ban): zoe.Name, "q=GROSSE": zoe.Name, "q=203.0.113.0/24": zoe.Name, "q=203.0.114.0/24": "", "show=past": "",
	} {
		if got := names(s.owner, "/admin/bans?"+query); got != want {
			t.Errorf("%s finds %q, want %q", query, got, want)
		}
	}
	sitetest.Must(s.DB().Exec(`UPDATE bans SET ends_at = 1`))
	if names(mod, "/admin/bans") != "" || names(mod, "/admin/bans?show=past") != zoe.Name {
		t.Error("a ban that has ended is not among the past ones")
	}
	s.owner.Get("/admin/players/nobody").Expect(http.StatusNotFound, "no such account")
}

func TestLongListsComeInPages(t *testing.T) {
	s := newTown(t)
	var players []link.Player
	for i := range moderation.PageSize + 2 {
		players = append(players, s.player(uint32(i+1), fmt.Sprintf("P%02d", i), "192.0.2.1"))
	}
	g := s.game()
	g.play(players...)
	for _, list := range []string{"/admin/players?q=p&server=" + g.ID, "/admin/players/all?q=p"} {
		s.owner.Get(list).Expect(http.StatusOK, "page=2&amp;q=p").Without(`rel="prev"`)
		s.owner.Get(list+"&page=2").Expect(http.StatusOK, `rel="prev"`).Without(`rel="next"`)
		all := strings.Split(names(s.owner, list)+","+names(s.owner, list+"&page=2"), ",")
		if slices.Sort(all); len(all) != len(players) || len(slices.Compact(all)) != len(players) {
			t.Errorf("%s lists %q", list, all)
		}
		for _, page := range []string{"0", "-3", "x", "99999999999999999999"} {
			s.owner.Get(list + "&page=" + page).Expect(http.StatusOK)
		}
	}
}
