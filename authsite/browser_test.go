package authsite_test

import (
	"testing"

	"dlmp/authsite/sitetest"
)

func TestInABrowserTheOwnerSetsUpLogsOutAndLogsIn(t *testing.T) {
	t.Parallel()
	b, s := sitetest.Browser(t), sitetest.New(t)
	for name, path := range map[string]string{"home": "/", "register": "/register", "missing": "/missing"} {
		b.Goto(s.Server.URL + path)
		sitetest.Look(t, b, name)
	}

	b.Goto(sitetest.Must(s.OwnerLink(t.Context())))
	b.Wait("document.activeElement.name === 'name'")
	b.Type("Ada")
	b.Fill("[name=password]", "tiny\n")
	b.WaitText(".error", "at least 8")
	b.Wait("document.activeElement.value === 'tiny'")
	sitetest.Look(t, b, "setup")
	b.Type(sitetest.Password + "\n")
	b.Wait("location.pathname.startsWith('/admin') && !document.referrer.includes('token')")

	b.Goto(s.Server.URL + "/logout")
	b.Click("form[action='/logout'] button")
	b.WaitText("nav", "Log in")
	b.Goto(s.Server.URL + "/admin")
	b.Fill("[name=name]", "ada")
	sitetest.Look(t, b, "login")
	b.Fill("[name=password]", sitetest.Password+"\n")
	b.WaitText(".admin-menu", "Players")
	sitetest.ExpectOnlyRefusals(t, b)
}
