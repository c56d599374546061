package backup_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"

	"dlmp/authsite"
	"dlmp/authsite/sitetest"
)

func TestAnOwnerConfirmsAndTheBrowserSavesTheBackup(t *testing.T) {
	b, next, folder := sitetest.Browser(t), &source{}, t.TempDir()
	next.Store(&result{content: "archive", size: 7})
	s := sitetest.New(t, func(o *authsite.Options) { o.Backup = next })
	s.Owner()
	sitetest.Must(chromedp.Call(b.Context(), browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: folder}))
	s.LogIn(b, "Owner", "/admin/backup")
	s.AgeProofs()
	b.Reload()
	b.Click("#download a.button")
	b.Fill("[name=password]", sitetest.Password+"\n")
	b.Click("#download button")

	again, deadline := time.Tick(20*time.Millisecond), time.After(time.Minute)
	for {
		if saved, _ := filepath.Glob(filepath.Join(folder, "downlink-*.tar.gz")); len(saved) == 1 && string(sitetest.Must(os.ReadFile(saved[0]))) == "archive" {
			break
		}
		select {
		case <-again:
		case <-deadline:
			t.Fatal("nothing was saved")
		}
	}
	b.Reload()
	b.WaitText("#history", "Owner")
	sitetest.Look(t, b, "backup")
	sitetest.ExpectOnlyRefusals(t, b)
}
