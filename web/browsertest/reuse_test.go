package browsertest_test

import (
	"testing"

	"github.com/chromedp/chromedp"

	"dlmp/web/browsertest"
)

func processOf(b *browsertest.Browser) int {
	return chromedp.FromContext(b.Context()).Browser.Process().Pid
}

func TestAReusedChromiumKeepsNothingAndHasOneUserAtATime(t *testing.T) {
	origin, _ := serve(t)
	defer browsertest.Reuse()()
	processes := map[int]bool{}
	for _, turn := range []string{"first", "second"} {
		t.Run(turn, func(t *testing.T) {
			ann, bob := browsertest.New(t), browsertest.New(t)
			if processOf(ann) == processOf(bob) {
				t.Error("two people share a Chromium")
			}
			for _, b := range []*browsertest.Browser{ann, bob} {
				processes[processOf(b)] = true
				b.Goto(origin)
				expect(t, b.Document, "indexedDB.databases().then((all) => document.cookie + localStorage.length + all.length)", "00")
				b.Eval("document.cookie = localStorage.who = 'a=b', new Promise((done) => indexedDB.open('keys').onsuccess = () => done())", nil)
			}
			tab := ann.NewTab()
			tab.Goto(origin)
			expect(t, tab.Document, "indexedDB.databases().then((all) => document.cookie + localStorage.length + all.length)", "a=b11")
		})
	}
	if len(processes) > 2 {
		t.Errorf("%d Chromiums were started for two people", len(processes))
	}
	t.Run("third-party cookies", TestAFrameOfAnotherSiteGetsNoCookies)
}
