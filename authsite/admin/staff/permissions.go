package staff

import (
	"slices"
	"strings"
	"sync"

	"github.com/labstack/echo/v4"

	"dlmp/authsite/link"
	"dlmp/authsite/roles"
)

// maxAsked is how many of the resources' permissions the role form offers, and maxAllows how many characters it says of each.
const maxAsked, maxAllows = 200, 256

// askedByResources returns, by name, the permissions that running resources ask for and Downlink itself does not know.
// A server that does not answer adds none: a role's names that are not offered stay in its text field.
func (s section) askedByResources(c echo.Context) ([]link.Permission, error) {
	servers, err := s.Hub.Statuses(c.Request().Context())
	if err != nil {
		return nil, err
	}
	answers := make([][]link.Permission, len(servers))
	var asking sync.WaitGroup
	for i, server := range servers {
		asking.Go(func() { s.Ask(c, server, &answers[i], link.QueryPermissions) })
	}
	asking.Wait()

	all := slices.DeleteFunc(slices.Concat(answers...), func(p link.Permission) bool {
		return !roles.IsPermission(p.Name) || lists(s.Permissions, p.Name)
	})
	slices.SortStableFunc(all, func(a, b link.Permission) int { return strings.Compare(a.Name, b.Name) })
	all = slices.CompactFunc(all, func(a, b link.Permission) bool { return a.Name == b.Name })
	all = all[:min(len(all), maxAsked)]
	for i, p := range all {
		allows := []rune(p.Allows)
		all[i].Allows = string(allows[:min(len(allows), maxAllows)])
	}
	return all, nil
}

func lists(all []link.Permission, name string) bool {
	return slices.ContainsFunc(all, func(p link.Permission) bool { return p.Name == name })
}

// offer is the permissions that the role form has a tick for: Downlink's own, and those that resources ask for.
type offer struct{ own, asked []link.Permission }

// unlisted returns the names that have no tick.
func (o offer) unlisted(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return lists(o.own, name) || lists(o.asked, name) })
}
