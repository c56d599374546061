// Package browsertest drives a headless Chromium for tests. Every method waits
// for what it needs and fails the test, saying what the page showed, when that
// does not come. Call the methods from the test's goroutine.
//
// Of ours it imports only testtool, and only tests import it.
package browsertest

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/css"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
)

const (
	defaultWidth   = 800
	defaultHeight  = 600
	defaultTimeout = 30 * time.Second
)

// Browser is one tab. The methods of the embedded [Document] act on its top-level
// document.
type Browser struct {
	*Document

	// Timeout bounds each call on the tab and its frames.
	Timeout time.Duration

	t         testing.TB
	ctx       context.Context
	events    *events
	modifiers chromedp.Modifier
}

// New gives the test a Chromium with an empty profile and an 800×600 page. It accepts any certificate and resolves no name but
// localhost. Without Chromium the test is skipped, or fails when CI=true.
func New(t testing.TB) *Browser {
	t.Helper()
	if borrowed := borrow(t); borrowed != nil {
		return openTab(t, borrowed, chromedp.WithNewBrowserContext())
	}
	return openOwn(t, false)
}

// NewIsolated is [New] with Chromium's site isolation on, as players have it. A sandboxed frame, or one
// of another site, is then in a process of its own, where neither [Browser.Frame] nor [Browser.Errors] sees it.
func NewIsolated(t testing.TB) *Browser {
	t.Helper()
	return openOwn(t, true)
}

func openOwn(t testing.TB, isolated bool) *Browser {
	t.Helper()
	allocator, kill := launch(t, isolated)
	t.Cleanup(kill)
	return openTab(t, allocator)
}

// NewTab opens another tab that shares this one's cookies and storage.
func (b *Browser) NewTab() *Browser {
	b.t.Helper()
	return openTab(b.t, b.ctx)
}

func openTab(t testing.TB, parent context.Context, options ...chromedp.ContextOption) *Browser {
	t.Helper()
	b := &Browser{Timeout: defaultTimeout, t: t, events: newEvents()}
	b.Document = &Document{tab: b}

	ctx, cancel := chromedp.NewContext(parent, append(options, chromedp.WithListener(b.events.record))...)
	t.Cleanup(cancel)
	b.ctx = ctx

	if err := start(ctx, cancel); err != nil {
		t.Fatalf("start Chromium: %v", err)
	}
	if err := chromedp.Listen(ctx, b.acceptDialog); err != nil {
		t.Fatalf("watch for dialogs: %v", err)
	}
	// chromedp asks to hear of each request, style sheet and node. Nothing here reads that, and it is a sixth of a test's work.
	for _, disable := range []cdp.Command[cdp.Empty, cdp.Empty]{network.Disable, css.Disable, dom.Disable} {
		send(b, disable, cdp.Empty{})
	}
	// Each tab stands for a person's own screen, so each keeps the focus.
	send(b, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	b.Resize(defaultWidth, defaultHeight)
	return b
}

// SlowFrames holds the pages that the tab opens from now on to about ten frames a second.
// A world that is drawn in software otherwise takes every core from the server under test.
// Unless screenshots are saved, their canvases are also coarse, and only one frame in two seconds has its triangles drawn.
// The page's own code runs for every frame, and the layout is the same.
func (b *Browser) SlowFrames() {
	b.t.Helper()
	send(b, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: `{
		const [request, cancel, frames] = [requestAnimationFrame, cancelAnimationFrame, new Map()];
		window.requestAnimationFrame = (draw) => {
			const id = setTimeout(() => frames.set(id, request((now) => (frames.delete(id), draw(now)))), 85);
			return id;
		};
		window.cancelAnimationFrame = (id) => (clearTimeout(id), cancel(frames.get(id) ?? 0));
	}`})
	if os.Getenv("DLMP_SCREENSHOTS") == "" {
		send(b, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: `{
			window.devicePixelRatio = 0.125;
			const gl = WebGL2RenderingContext.prototype;
			let [drawnAt, drawing] = [-Infinity, false];
			for (const name of ["drawArrays", "drawElements", "drawArraysInstanced", "drawElementsInstanced"]) {
				const draw = gl[name];
				gl[name] = function (...shape) {
					if (performance.now() - drawnAt >= 2000) {
						[drawnAt, drawing] = [performance.now(), true];
						queueMicrotask(() => (drawing = false));
					}
					if (drawing) draw.apply(this, shape);
				};
			}
		}`})
	}
}

// Prepare runs a script in each page that the tab opens from now on, before the page's own. Frames do not run it.
func (b *Browser) Prepare(script string) {
	b.t.Helper()
	send(b, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: "if (self === top) {" + script + "\n}"})
}

// acceptDialog presses OK in an alert or confirm box, which would block the page.
func (b *Browser) acceptDialog(event any) {
	if _, ok := event.(*page.EventJavascriptDialogOpening); !ok {
		return
	}
	go func() {
		// This fails only when the dialog or its tab has gone.
		_, _ = chromedp.Call(b.ctx, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: true})
	}()
}

// Context returns the tab's chromedp context, for commands that have no method here.
func (b *Browser) Context() context.Context { return b.ctx }

// Goto loads url and waits for its load event.
func (b *Browser) Goto(url string) {
	b.t.Helper()
	b.do("go to "+url, chromedp.Navigate(url))
}

// Reload loads the page again and waits for its load event.
func (b *Browser) Reload() {
	b.t.Helper()
	b.do("reload", chromedp.Reload())
}

// Resize sets the size of the page in CSS pixels.
func (b *Browser) Resize(width, height int) {
	b.t.Helper()
	b.do("resize", chromedp.EmulateViewport(int64(width), int64(height)))
}

// ColorScheme sets what prefers-color-scheme matches: "light" or "dark".
func (b *Browser) ColorScheme(scheme string) {
	b.t.Helper()
	send(b, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	})
}

// Screenshot writes name.png to the folder that $DLMP_SCREENSHOTS names. It does
// nothing when that is unset.
func (b *Browser) Screenshot(name string) {
	b.t.Helper()
	dir := os.Getenv("DLMP_SCREENSHOTS")
	if dir == "" {
		return
	}
	shot := send(b, page.CaptureScreenshot, page.CaptureScreenshotParams{})
	if err := os.MkdirAll(dir, 0o750); err != nil {
		b.t.Fatalf("screenshot %s: %v", name, err)
	}
	if err := os.WriteFile(filepath.Join(dir, name+".png"), shot.Data, 0o600); err != nil {
		b.t.Fatalf("screenshot %s: %v", name, err)
	}
}

// Errors returns what has gone wrong so far in the tab and its frames: calls of
// console.error and alert, uncaught exceptions, CSP violations and failed loads.
func (b *Browser) Errors() []string {
	b.t.Helper()
	// A reply from the page follows every event that the page sent before it.
	b.Wait("true")
	return b.events.errors()
}

func (b *Browser) do(what string, action chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, b.Timeout)
	defer cancel()
	if err := chromedp.Do(ctx, action); err != nil {
		b.fail(what, err)
	}
}

// send runs one DevTools command on the tab.
func send[P, R any](b *Browser, command cdp.Command[P, R], params P) R {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, b.Timeout)
	defer cancel()
	result, err := chromedp.Call(ctx, command, params)
	if err != nil {
		b.fail(command.Method, err)
	}
	return result
}
