package browsertest

import (
	"context"
	"errors"
	"fmt"

	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
)

// clickable gives the element once a click on its middle would reach it within
// its own document, and otherwise throws the reason.
const clickable = `(selector => {
	const matches = [...document.querySelectorAll(selector)];
	const element = matches.find(e => e.checkVisibility({visibilityProperty: true}));
	if (!element) throw matches.length ? "it is hidden" : "nothing matches";
	if (element.matches(":disabled")) throw "it is disabled";
	const loading = [...document.querySelectorAll("link[rel=stylesheet]")].find(link => !link.sheet);
	if (loading && document.readyState !== "complete") throw "it may move when " + loading.href + " has loaded";
	element.scrollIntoViewIfNeeded();
	const box = element.getClientRects()[0];
	const top = document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2);
	if (!top) throw "it is outside the window";
	if (!element.contains(top)) throw "it is covered by " + top.cloneNode().outerHTML;
	return element;
})`

type point struct{ x, y float64 }

// Click waits until the first visible element that matches the CSS selector is
// enabled, uncovered and at rest, then clicks its middle with the left button.
func (d *Document) Click(selector string) {
	d.tab.t.Helper()
	var at point
	d.retry("click "+selector, func(ctx context.Context) (err error) {
		before := at
		if at, err = d.middle(ctx, selector); err == nil && at != before {
			return errors.New("it keeps moving")
		}
		return err
	})
	d.tab.ClickAt(at.x, at.y)
}

// middle returns the middle of a clickable element, in the tab's coordinates.
func (d *Document) middle(ctx context.Context, selector string) (point, error) {
	element, err := d.evaluate(ctx, clickable+"("+Quote(selector)+")", false)
	if err != nil {
		return point{}, err
	}
	shape, err := chromedp.Call(ctx, dom.GetContentQuads, dom.GetContentQuadsParams{ObjectID: element.ObjectID})
	if err != nil {
		return point{}, err
	}
	if len(shape.Quads) == 0 {
		return point{}, errors.New("it has no size")
	}
	corners := shape.Quads[0]
	at := point{(corners[0] + corners[4]) / 2, (corners[1] + corners[5]) / 2}
	if d.urlPart == "" {
		return at, nil
	}
	return at, d.onTop(ctx, at)
}

// onTop checks that no other document would take a click at the point.
func (d *Document) onTop(ctx context.Context, at point) error {
	frame, err := d.frame(ctx)
	if err != nil {
		return err
	}
	// Unlike mouse events, this lookup counts from the top of the scrolled page.
	var scroll [2]float64
	if err := d.tab.decode(ctx, "[scrollX, scrollY]", &scroll); err != nil {
		return err
	}
	hit, err := chromedp.Call(ctx, dom.GetNodeForLocation, dom.GetNodeForLocationParams{
		X: int64(at.x + scroll[0]), Y: int64(at.y + scroll[1]),
	})
	if err != nil {
		return fmt.Errorf("its frame is outside the window: %w", err)
	}
	if hit.FrameID != frame.ID {
		return errors.New("its frame is covered or takes no clicks")
	}
	return nil
}

// ClickAt clicks the left button at a point of the page, in CSS pixels.
func (b *Browser) ClickAt(x, y float64) {
	b.t.Helper()
	b.MoveMouse(x, y)
	for _, kind := range []input.DispatchMouseEventType{chromedp.MousePressed, chromedp.MouseReleased} {
		send(b, input.DispatchMouseEvent, input.DispatchMouseEventParams{
			Type: kind, X: x, Y: y, Button: input.MouseButtonLeft, ClickCount: 1, Modifiers: int64(b.modifiers),
		})
	}
}

// MoveMouse moves the pointer to a point of the page, in CSS pixels.
func (b *Browser) MoveMouse(x, y float64) {
	b.t.Helper()
	send(b, input.DispatchMouseEvent, input.DispatchMouseEventParams{
		Type: chromedp.MouseMoved, X: x, Y: y, Modifiers: int64(b.modifiers),
	})
}
