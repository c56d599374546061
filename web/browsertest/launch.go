package browsertest

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"dlmp/gameserver/testtool"
)

// launch returns the allocator of one Chromium. chromedp gives it a temporary
// profile, and adds --no-sandbox only for root, which Chromium demands.
func launch(t testing.TB, isolated bool) (allocator context.Context, kill func()) {
	t.Helper()
	// Unless isolated, all frames of a tab stay in its process, where one DevTools session sees
	// each from its first script on. Origins, sandboxes and CSP hold as ever.
	isolation := "IsolateSandboxedIframes,OriginKeyedProcessesByDefault,"
	if isolated {
		isolation = ""
	}
	program := findChromium(t)
	// A Chromium that is killed leaves its temporary files behind. The test's own folder could be too long for its socket's path.
	litter, err := os.MkdirTemp("", "cr") //nolint:usetesting // It may outlive the test, too.
	if err != nil {
		t.Fatal(err)
	}
	options := slices.Concat(chromedp.DefaultExecAllocatorOptions[:], []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(program),
		chromedp.Env("TMPDIR=" + litter),
		chromedp.WindowSize(defaultWidth, defaultHeight),
		chromedp.IgnoreCertErrors,

		// Nothing leaves the machine.
		chromedp.Flag("host-resolver-rules",
			"MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE *.localhost, EXCLUDE 127.0.0.*, EXCLUDE ::1"),
		chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-quic", true),

		// Third-party cookies are blocked, whatever this Chromium's default.
		chromedp.Flag("test-third-party-cookie-phaseout", true),

		// The microphone is one that beeps, and a page that asks for it is given it.
		chromedp.Flag("use-fake-device-for-media-stream", true),
		chromedp.Flag("use-fake-ui-for-media-stream", true),

		// WebGL2 in software, so that every machine draws the same.
		chromedp.Flag("use-angle", "swiftshader-webgl"),
		chromedp.Flag("enable-unsafe-swiftshader", true),

		chromedp.Flag("disable-site-isolation-trials", !isolated),
		chromedp.Flag("disable-features",
			isolation+"BackForwardCache,Translate,"+
				"MediaRouter,OptimizationHints,AutofillServerCommunication,"+
				"WebRtcHideLocalIpsWithMdns,"+ // which would announce names to the network
				// A toolbar that nobody sees, and a spare process, would double the cost of each start.
				"InitialWebUI,WebUIReloadButton,WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,"+
				"PreloadTopChromeWebUI,SpareRendererForSitePerProcess"),
	})
	allocator, cancel := chromedp.NewExecAllocator(context.Background(), options...)
	return allocator, func() {
		cancel()
		_ = os.RemoveAll(litter)
	}
}

// start opens the tab of ctx, and its Chromium if that is not running. A deadline would bound the browser's whole life, so it calls cancel instead.
func start(ctx context.Context, cancel func()) error {
	watchdog := time.AfterFunc(2*defaultTimeout, cancel)
	defer watchdog.Stop()
	return chromedp.Do(ctx)
}

func findChromium(t testing.TB) string {
	t.Helper()
	if chosen := os.Getenv("CHROMIUM"); chosen != "" {
		path, err := exec.LookPath(chosen)
		if err != nil {
			t.Fatalf("CHROMIUM does not name a program: %v", err)
		}
		return path
	}
	for _, name := range usualPlaces() {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	testtool.Missing(t, "this test needs Chromium: install it (Debian: apt-get install chromium) or Chrome, or set CHROMIUM to its path")
	return ""
}

func usualPlaces() []string {
	places := []string{
		"chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome",
		"/Applications/Chromium.app/Contents/MacOS/Chromium",
		"/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
	}
	for _, variable := range []string{"ProgramFiles", "ProgramFiles(x86)", "LocalAppData"} {
		if root := os.Getenv(variable); root != "" {
			places = append(places,
				filepath.Join(root, "Chromium", "Application", "chrome.exe"),
				filepath.Join(root, "Google", "Chrome", "Application", "chrome.exe"),
				filepath.Join(root, "Microsoft", "Edge", "Application", "msedge.exe"))
		}
	}
	return places
}
