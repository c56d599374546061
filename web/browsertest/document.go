package browsertest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

const pollInterval = 25 * time.Millisecond

// Document is the top-level document of a tab, or that of one of its frames. It
// is looked up anew at each call, so it outlives navigations.
type Document struct {
	tab     *Browser
	urlPart string // "" for the top level
}

// Frame returns the first frame, at any depth and of any origin, whose URL
// contains urlPart. The frame need not exist yet: calls on it wait for it.
func (b *Browser) Frame(urlPart string) *Document {
	return &Document{tab: b, urlPart: urlPart}
}

// HasFrame reports whether a frame whose URL contains urlPart exists now.
func (b *Browser) HasFrame(urlPart string) bool {
	b.t.Helper()
	return findFrame(send(b, page.GetFrameTree, cdp.Empty{}).FrameTree, urlPart) != nil
}

// Eval runs script once, awaits its value, and decodes that as JSON into the
// pointer into, which may be nil. An exception fails the test.
func (d *Document) Eval(script string, into any) {
	d.tab.t.Helper()
	d.Wait("true")
	ctx, cancel := context.WithTimeout(d.tab.ctx, d.tab.Timeout)
	defer cancel()
	if err := d.decode(ctx, script, into); err != nil {
		d.fail("evaluate "+script, err)
	}
}

// Wait returns once expression, awaited, is truthy. An exception counts as not
// yet, so the expression may use elements that are still to come.
func (d *Document) Wait(expression string) {
	d.tab.t.Helper()
	d.retry("wait for "+expression, func(ctx context.Context) error {
		var truthy bool
		if err := d.decode(ctx, "(async () => Boolean(await ("+expression+"\n)))()", &truthy); err != nil {
			return err
		}
		if !truthy {
			return errors.New("it is false")
		}
		return nil
	})
}

// Text waits for an element that matches the CSS selector, and returns its
// rendered text.
func (d *Document) Text(selector string) string {
	d.tab.t.Helper()
	var text string
	d.retry("read "+selector, func(ctx context.Context) error {
		return d.decode(ctx, "document.querySelector("+Quote(selector)+").innerText", &text)
	})
	return text
}

// WaitText returns once a visible element that matches the CSS selector shows text.
func (d *Document) WaitText(selector, text string) {
	d.tab.t.Helper()
	d.Wait(fmt.Sprintf("[...document.querySelectorAll(%s)].some(e => e.checkVisibility() && e.innerText.includes(%s))",
		Quote(selector), Quote(text)))
}

// Quote returns text as a JavaScript string literal.
func Quote(text string) string {
	literal, _ := json.Marshal(text) // a string always has a JSON form
	return string(literal)
}

func (d *Document) decode(ctx context.Context, script string, into any) error {
	value, err := d.evaluate(ctx, script, into != nil)
	if err != nil || into == nil {
		return err
	}
	if len(value.Value) == 0 {
		return fmt.Errorf("its value is %s", describe(value))
	}
	return json.Unmarshal(value.Value, into)
}

func (d *Document) evaluate(ctx context.Context, script string, byValue bool) (*runtime.RemoteObject, error) {
	frame, err := d.frame(ctx)
	if err != nil {
		return nil, err
	}
	id := d.tab.events.context(frame.ID)
	if id == "" && d.urlPart != "" {
		return nil, errors.New("the frame runs no scripts")
	}
	reply, err := chromedp.Call(ctx, runtime.Evaluate, runtime.EvaluateParams{
		Expression:      script,
		UniqueContextID: id,
		AwaitPromise:    new(true),
		ReturnByValue:   &byValue,
	})
	if err != nil {
		return nil, err
	}
	if reply.ExceptionDetails != nil {
		return nil, errors.New(describeException(reply.ExceptionDetails))
	}
	return reply.Result, nil
}

func (d *Document) frame(ctx context.Context) (*cdp.Frame, error) {
	reply, err := chromedp.Call(ctx, page.GetFrameTree, cdp.Empty{})
	if err != nil {
		return nil, err
	}
	if d.urlPart == "" {
		return reply.FrameTree.Frame, nil
	}
	if frame := findFrame(reply.FrameTree, d.urlPart); frame != nil {
		return frame, nil
	}
	return nil, errors.New("there is no such frame")
}

func findFrame(tree *page.FrameTree, urlPart string) *cdp.Frame {
	for _, frame := range descendants(tree) {
		if strings.Contains(frame.URL+frame.URLFragment, urlPart) {
			return frame
		}
	}
	return nil
}

func descendants(tree *page.FrameTree) []*cdp.Frame {
	var frames []*cdp.Frame
	for _, child := range tree.ChildFrames {
		frames = append(append(frames, child.Frame), descendants(child)...)
	}
	return frames
}

// retry calls try until it succeeds, and fails the test with the last reason
// when the tab's timeout comes first.
func (d *Document) retry(what string, try func(context.Context) error) {
	d.tab.t.Helper()
	ctx, cancel := context.WithTimeout(d.tab.ctx, d.tab.Timeout)
	defer cancel()
	var reason error
	for {
		err := try(ctx)
		if err == nil {
			return
		}
		if reason == nil || ctx.Err() == nil {
			reason = err
		}
		select {
		case <-ctx.Done():
			d.fail(what, fmt.Errorf("gave up after %v: %w", d.tab.Timeout, reason))
		case <-time.After(pollInterval):
		}
	}
}

// fail ends the test with what a person would look at first.
func (d *Document) fail(what string, err error) {
	d.tab.t.Helper()
	ctx, cancel := context.WithTimeout(d.tab.ctx, 5*time.Second)
	defer cancel()

	if d.urlPart != "" {
		what = fmt.Sprintf("in frame %q: %s", d.urlPart, what)
	}
	lines := []string{fmt.Sprintf("%s: %v", what, err)}
	if reply, err := chromedp.Call(ctx, page.GetFrameTree, cdp.Empty{}); err == nil {
		lines = append(lines, "page: "+reply.FrameTree.Frame.URL)
		for _, frame := range descendants(reply.FrameTree) {
			lines = append(lines, "frame: "+frame.URL)
		}
	}
	var text string
	if d.decode(ctx, "document.body.innerText", &text) == nil {
		lines = append(lines, fmt.Sprintf("text: %.600q", text))
	}
	d.tab.t.Fatal(strings.Join(append(lines, d.tab.events.errors()...), "\n"))
}
