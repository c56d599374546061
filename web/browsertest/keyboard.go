package browsertest

import (
	"strings"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

var modifierKeys = map[string]chromedp.Modifier{
	"Shift":   chromedp.ModifierShift,
	"Control": chromedp.ModifierCtrl,
	"Alt":     chromedp.ModifierAlt,
	"Meta":    chromedp.ModifierMeta,
}

// Fill clicks the field that matches the CSS selector and types text over what
// it holds.
func (d *Document) Fill(selector, text string) {
	d.tab.t.Helper()
	d.Click(selector)
	d.Wait("document.activeElement.matches(" + Quote(selector) + ")")
	d.Eval("document.activeElement.select()", nil)
	if text == "" {
		d.tab.Press("Backspace")
	}
	d.Type(text)
}

// Type types text, key by key, into whatever has the focus, once that is within
// this document. A newline presses Enter.
func (d *Document) Type(text string) {
	d.tab.t.Helper()
	d.Wait("document.hasFocus()")
	for _, r := range strings.ReplaceAll(text, "\n", "\r") {
		key, onKeyboard := kb.Keys[r]
		if !onKeyboard || r > '~' {
			send(d.tab, input.InsertText, input.InsertTextParams{Text: string(r)})
			continue
		}
		d.tab.sendKey(kb.KeyDown, key)
		d.tab.sendKey(kb.KeyUp, key)
	}
}

// Press presses and releases a key, named as for [Browser.KeyDown].
func (b *Browser) Press(code string) {
	b.t.Helper()
	b.KeyDown(code)
	b.KeyUp(code)
}

// KeyDown holds down the key of a US keyboard that has this KeyboardEvent.code,
// such as "KeyW", "Space" or "ShiftLeft". The focused frame receives it.
func (b *Browser) KeyDown(code string) {
	b.t.Helper()
	key := b.key(code)
	b.modifiers |= modifierKeys[key.Key]
	b.sendKey(kb.KeyDown, key)
}

// KeyUp releases a key that [Browser.KeyDown] holds.
func (b *Browser) KeyUp(code string) {
	b.t.Helper()
	key := b.key(code)
	b.modifiers &^= modifierKeys[key.Key]
	b.sendKey(kb.KeyUp, key)
}

// key returns what the physical key gives with Shift as it is held now.
func (b *Browser) key(code string) *kb.Key {
	b.t.Helper()
	shift := b.modifiers&chromedp.ModifierShift != 0
	// chromedp's table has only the left one of each pair of modifiers.
	wanted := code
	if name := strings.TrimSuffix(code, "Right"); modifierKeys[name] != 0 {
		wanted = name + "Left"
	}
	var found kb.Key
	for _, key := range kb.Keys {
		if key.Code == wanted && (found.Code == "" || key.Shift == shift) {
			found = *key
		}
	}
	if found.Code == "" {
		b.t.Fatalf("no key has the code %q", code)
	}
	found.Code = code
	return &found
}

// sendKey carries the text on the keydown itself, so that, as on a real
// keyboard, a page that cancels the keydown gets no character.
func (b *Browser) sendKey(kind input.DispatchKeyEventType, key *kb.Key) {
	b.t.Helper()
	event := input.DispatchKeyEventParams{
		Type: kind, Key: key.Key, Code: key.Code, WindowsVirtualKeyCode: key.Windows, Modifiers: int64(b.modifiers),
	}
	if key.Shift {
		event.Modifiers |= int64(chromedp.ModifierShift)
	}
	if kind == kb.KeyDown && key.Print && b.modifiers&^chromedp.ModifierShift == 0 {
		event.Text, event.UnmodifiedText = key.Text, key.Unmodified
	}
	send(b, input.DispatchKeyEvent, event)
}
