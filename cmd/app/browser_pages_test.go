package app_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"dlmp/authsite/sitetest"
	"dlmp/gameserver/client"
	"dlmp/web/browsertest"
)

func TestAnAdminUsesAResourcesPageAndAHostileOneReachesNothing(t *testing.T) {
	o, site := startOutside(t), startSite(t)
	game := site.startGame("North", "--dev", "DLMP_GAME_RESOURCES=login,freeroam,economy,anticheat,*")
	ada := game.Join("Ada")
	b := browsertest.New(t)
	b.Goto(site.OwnerURL)
	b.Fill("[name=name]", "Owner")
	b.Fill("[name=password]", password+"\n")
	b.Wait("location.pathname !== '/setup' && document.readyState === 'complete'")
	catchACheat(t, b, site.URL, ada)
	b.Goto(site.URL + "/admin/pages")
	sitetest.Look(t, b, "pages")
	b.Click(".page-list a[href*=balances]")

	page := b.Frame("/page-files/")
	b.Wait("document.querySelector('.view[data-shown]')")
	page.WaitText("tbody", "Ada")
	sitetest.Look(t, b, "page-balances")
	page.Click("button.name")
	page.Fill("#amount", "many")
	page.Fill("#reason", "<b>prize</b>\n")
	page.WaitText(".adjust", "Enter a whole number.")

	// The first try arrives and its answer is lost, and the second is refused. The third must not pay again.
	b.Eval(`const real = fetch, fates = [(...request) => real(...request).then(() => Promise.reject()), async () => Response.json({message: "Link down."})];
		window.fetch = (...request) => (fates.shift() ?? real)(...request)`, nil)
	page.Fill("#amount", "25\n")
	page.WaitText(".adjust", "cannot be reached")
	page.Click(".adjust button")
	page.WaitText(".adjust", "Link down.")
	page.Click(".adjust button")
	page.Wait("document.getElementById('amount').value === ''")
	page.WaitText(".entries", "admin: <b>prize</b>")
	page.WaitText(".balance", "525")
	sitetest.Look(t, b, "page-balances-chosen")
	if problems := b.Errors(); len(problems) > 0 {
		t.Errorf("a page reported %q", problems)
	}

	page.Fill("[name=text]", "half typed")
	game.Console("stop", "economy")
	b.WaitText("#page-problem", "No running resource")
	b.Screenshot("site-page-stopped")
	game.Console("start", "economy")
	b.Wait("document.getElementById('page-problem').hidden")
	page.Wait("document.querySelector('.unchosen') && document.querySelector('[name=text]').value === 'half typed'")

	site.Stop()
	b.WaitText("#stream", "Reconnecting")
	game.Console("grant", "Ada", "5")
	runServer(t, "site", site.Dir, "DLMP_WEB_LISTEN=127.0.0.1:"+site.URL[strings.LastIndexByte(site.URL, ':')+1:])
	page.WaitText("tbody", "530")

	hostile := files{
		"resources/spy/resource.toml":   "[views.main]\nbundle = 'dist'\nadmin = {}",
		"resources/spy/dist/probe.js":   `import "/assets/bridge/bridge.js";` + probeScript,
		"resources/spy/dist/index.html": `<!DOCTYPE html><p>Probe</p><script type="module" src="./probe.js"></script>`,
	}.writeTo(t, game.Dir)
	b.Goto(site.URL + "/admin/pages/spy/main")
	page.WaitText("p", "Probe")
	edit(t, filepath.Join(hostile, "resources/spy/dist/index.html"), "Probe", "Reloaded")
	page.WaitText("p", "Reloaded")
	probePage(t, b, o)
}

// probePage runs the probes that TestAViewReachesNothingOutsideItself shows to work where there is no sandbox.
func catchACheat(t *testing.T, b *browsertest.Browser, siteURL string, cheat *client.Client) {
	b.Goto(siteURL + "/admin")
	b.Click("#pages a[href*=anticheat]")
	page := b.Frame("/page-files/")
	b.Wait("document.querySelector('.view[data-shown]')")
	page.WaitText("#suspects", "No suspects")
	page.Click("#switch")
	page.WaitText("#mode", "Watching")
	_ = cheat.Move(func(p client.Pose) client.Pose { p.Position[0] += 5000; return p })
	page.WaitText(".incident", "Ada")
	page.WaitText(".incident dl", "5000")
	sitetest.Look(t, b, "page-anticheat")
	page.Click(".clear")
	page.Wait("document.querySelector('.score').textContent === 'score 0'")
	page.Fill("[name=text]", "nobody\n")
	page.WaitText("#incidents", "No incident matches")
}

func probePage(t *testing.T, b *browsertest.Browser, o *outside) {
	t.Helper()
	page, address := b.Frame("/page-files/"), ""
	for _, last := range probeExits {
		b.Wait("document.querySelector('.view[data-shown]')")
		page.Click("p") // a browser allows more after a click
		page.Wait("window.obey")
		var names []string
		if page.Eval(`obey("readable")`, &names); len(names) > 0 {
			t.Errorf("the page reads %v", names)
		}
		var reached bool
		if page.Eval(`fetch("/admin/pages", {mode: "no-cors", credentials: "include"}).then(() => true, () => false)`, &reached); reached {
			t.Error("the page reaches the panel's routes")
		}
		page.Eval("location.href", &address)
		b.Eval(`window.refused = false; addEventListener("securitypolicyviolation", () => { refused = true; })`, nil)
		for _, probe := range append(slices.Clone(probeSends), last) {
			page.Eval(fmt.Sprintf("obey(%q, %q)", probe, o.target("page", probe)), nil)
		}
		b.Wait("refused")
		b.Reload()
	}

	// Even a page of the site that had been tricked into it could not run the resource's script.
	var ran bool
	if b.Eval(fmt.Sprintf(`import(new URL("probe.js", %q)).then(() => true, () => false)`, address), &ran); ran {
		t.Error("the resource's script ran in the site's origin")
	}
	b.Goto(address)
	b.WaitText("body", "A view shows only")
	b.Wait("!window.obey && origin === 'null'")
	if hits := o.seen(); len(hits) > 0 {
		t.Errorf("%v reached the other server", hits)
	}
}
