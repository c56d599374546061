package authsite_test

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"dlmp/authsite/link"
	"dlmp/authsite/sitetest"
	"dlmp/authsite/token"
	"dlmp/gameserver/admission"
)

// The sweep takes its pages from the routes, so it covers a new one unasked.
func TestEveryListOfThePanelSaysWhenItIsEmpty(t *testing.T) {
	s := siteWithEverySection(t)
	owner := s.Owner()
	sitetest.Must(s.DB().Exec(`DELETE FROM roles`))
	said := map[string]bool{}
	sweep := func() {
		for _, route := range s.AdminRoutes() {
			if route.Method != http.MethodGet || route.Path == "/admin/console" || route.Path == "/admin/map" { // Scripts fill those two.
				continue
			}
			for _, query := range []string{"", "?q=nothing", "?show=past"} {
				path := strings.Replace(route.Path, ":id", s.AccountID("Owner"), 1) + query
				response := owner.Open(http.MethodGet, path, "")
				if response.StatusCode == http.StatusOK && strings.HasPrefix(response.Header.Get("Content-Type"), "text/html") {
					for n := range sitetest.Must(html.Parse(response.Body)).Descendants() {
						if isBlankList(n) {
							t.Errorf("%s has a blank %s %v, in %v", path, n.Data, n.Attr, n.Parent.Attr)
						} else if hasClass(n, "empty") {
							said[n.FirstChild.FirstChild.Data] = true
						}
					}
				}
				response.Body.Close()
			}
		}
	}
	sweep()
	s.Game(func(o *admission.LinkOptions) { // a game that has nothing but a bare map
		o.Answer = func(_ context.Context, c token.Command) (string, any, error) {
			if c.Command == link.QueryMapInUse {
				return "", link.MapInUse{Owner: "town"}, nil
			}
			return "", nil, nil
		}
	})
	sweep()
	for _, title := range []string{"No game server yet", "Nobody is banned", "No account matches", "No roles", "No resources", "This map has no games", "A clean record"} {
		if !said[title] {
			t.Errorf("the sweep never met %q, only %v", title, said)
		}
	}
}

// isBlankList reports a list or table with no item, or a list's card with neither one nor an empty state.
func isBlankList(n *html.Node) bool {
	if !slices.Contains([]string{"tbody", "ul", "ol", "dl"}, n.Data) && !hasClass(n, "list") || n.Type != html.ElementNode {
		return false
	}
	for below := range n.Descendants() {
		if slices.Contains([]string{"td", "li", "dd"}, below.Data) || hasClass(below, "empty") {
			return false
		}
	}
	return true
}

func hasClass(n *html.Node, class string) bool {
	return slices.ContainsFunc(n.Attr, func(a html.Attribute) bool { return a.Key == "class" && slices.Contains(strings.Fields(a.Val), class) })
}
