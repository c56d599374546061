package sitetest

import (
	"strings"
	"testing"

	"dlmp/authsite/database/dbtest"
	"dlmp/web/browsertest"
)

// Browser starts a Chromium. A test that needs one runs on SQLite alone.
func Browser(t *testing.T) *browsertest.Browser {
	t.Helper()
	dbtest.Once(t)
	return browsertest.New(t)
}

// LogIn takes a browser through the site's form to the page at path.
func (s *Site) LogIn(b *browsertest.Browser, name, path string) {
	s.T.Helper()
	b.Goto(s.Options.PublicURL.String() + "/login?next=" + path)
	b.Fill("[name=name]", name)
	b.Fill("[name=password]", Password+"\n")
	b.Wait("location.pathname !== '/login' && document.readyState === 'complete'")
}

// Look checks that the page fits a phone, and takes its pictures at phone and desktop width.
func Look(t *testing.T, b *browsertest.Browser, name string) {
	t.Helper()
	b.Resize(360, 800)
	b.ColorScheme("light")
	var overflows bool
	if b.Eval("document.documentElement.scrollWidth > innerWidth", &overflows); overflows {
		t.Errorf("%s is wider than a phone", name)
	}
	b.Screenshot("site-" + name + "-phone")
	b.Resize(1200, 800)
	b.ColorScheme("dark")
	b.Screenshot("site-" + name)
}

// ExpectOnlyRefusals fails on any error in the browser but the refusals that a test provokes.
func ExpectOnlyRefusals(t *testing.T, b *browsertest.Browser) {
	t.Helper()
	for _, problem := range b.Errors() {
		if !strings.Contains(problem, "status of 4") {
			t.Error(problem)
		}
	}
}
