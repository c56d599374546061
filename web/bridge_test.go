package web_test

import (
	"fmt"
	"testing"

	"dlmp/gameserver/protocol"
	"dlmp/web/browsertest"
)

var shopView = protocol.ViewOpen{View: 1, Name: "shop", Title: "<b>Shop", Place: "center", Width: 400, Focus: true}

// patch sends the shop a state and waits until it shows.
func (r *rig) patch(html string) {
	r.t.Helper()
	view := r.Frame("/views/shop")
	view.Eval("window.patched = false; import('/assets/bridge/bridge.js').then(m => void m.onState(s => { patched = s }))", nil)
	r.send(&protocol.ViewState{View: shopView.View, Content: html})
	view.Wait("patched === " + browsertest.Quote(html))
}

// expectViewAction returns the id of the next action, which must have this name and these fields.
func (r *rig) expectViewAction(name, fields string) string {
	r.t.Helper()
	got := next[*protocol.ViewAction](r)
	if got.Name != name || got.Fields != fields {
		r.t.Fatalf("got the action %s %s, want %s %s", got.Name, got.Fields, name, fields)
	}
	return got.ID
}

func TestAPatchKeepsWhatThePlayerIsDoing(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.join()
	const (
		list   = `<div data-key="list" class="list" style="height:30px;overflow:auto"><p style="height:300px">%s</p></div>`
		fields = `<div><input name="typed" value="%[1]s" autofocus></div><div><input name="idle" value="%[1]s"></div>
			<textarea name="note">%[1]s</textarea><details><summary>More</summary>%[1]s</details>
			<input type="radio" name="size" value="s"><input type="radio" name="size" value="l" %[2]s>
			<input type="checkbox" name="gift" %[2]s><select name="colour"><option>red<option %[3]s>blue</select>`
	)
	view := r.openView(shopView, "<section>"+fmt.Sprintf(fields, "", "", "")+"</section>"+fmt.Sprintf(list, "one"))
	view.Wait("document.activeElement.name === 'typed'")
	view.Click("summary")
	view.Click("[value=s]")
	view.Fill("[name=typed]", "half")
	view.Eval(`window.$ = s => document.querySelector(s); $("[name=typed]").setSelectionRange(1, 3); $(".list").scrollTop = 70`, nil)

	r.patch(fmt.Sprintf(list, "two") + "<section><div>New</div>" + fmt.Sprintf(fields, "server", "checked", "selected") + "</section>")
	expectValue(t, view, `(({name, value, selectionStart, selectionEnd}) => [name, value, selectionStart, selectionEnd])(document.activeElement)`,
		`["typed", "half", 1, 3]`)
	expectValue(t, view, `[$("[name=idle]").value, $("textarea").value, $("select").value, $("[name=gift]").checked, $("[name=size]:checked").value]`,
		`["server", "server", "blue", true, "s"]`)
	expectValue(t, view, `[$("details").open, $(".list").scrollTop, $("#view > :first-child").innerText]`, `[true, 70, "two"]`)

	view.Eval(`$("[name=typed]").select()`, nil)
	r.compose("に")
	r.patch("<section>" + fmt.Sprintf(fields, "again", "", "") + "</section>")
	r.commit("日本")
	expectValue(t, view, `$("[name=typed]").value`, `"日本"`)

	r.patch(`<ul><li id="a">a<li id="b">b<li id="c">c</ul>`)
	view.Eval(`for (const li of document.querySelectorAll("li")) li.was = li.id`, nil)
	r.patch(`<ul><li id="c" class="top">C<li id="d">d<li id="a">a</ul>`)
	expectValue(t, view, `[...document.querySelectorAll("li")].map(li => [li.was ?? "", li.innerText, li.className].join())`,
		`["c,C,top", ",d,", "a,a,"]`)
	r.expectNoErrors()
}

func TestFormsSendActionsAndShowTheirResults(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.join()
	const page = `<p>%s</p><form data-action="buy" data-reset><input type="hidden" name="id" value="hat">
		<input name="count"><input name="note"><p data-error-for="note"></p><input type="checkbox" name="gift">
		<button id="buy" name="pay" value="cash">Buy</button><button data-close id="cancel">Cancel</button></form>
		<button id="sell" data-action="sell" name="item" value="cap">Sell</button>`
	view := r.openView(shopView, fmt.Sprintf(page, "Open"))
	view.Fill("[name=count]", "11\n\n") // the second Enter finds the form busy
	id := r.expectViewAction("buy", `{"id":"hat","count":"11","note":"","pay":"cash","gift":false}`)
	r.patch(fmt.Sprintf(page, "Busy"))
	view.Wait("document.forms[0].ariaBusy === 'true'")

	r.send(&protocol.ViewResult{View: 1, ID: id, Errors: []protocol.FieldError{
		{Field: "count", Message: "<b>Too many"}, {Field: "note", Message: "Say why"}, {Field: "id", Message: "Sold out"}, {Message: "Closed"},
	}})
	view.WaitText(".error", "Closed")
	r.patch(fmt.Sprintf(page, "Still open"))
	r.Screenshot("view-errors")
	expectValue(t, view, `["[name=count][aria-invalid=true] + .error", "[data-error-for=note]", "#cancel + .error", "form > :last-child"]
		.map(s => document.querySelector(s)?.innerText)`, `["<b>Too many", "Say why", "Sold out", "Closed"]`)

	view.Click("[name=gift]")
	view.Click("#buy")
	id = r.expectViewAction("buy", `{"id":"hat","count":"11","note":"","gift":true,"pay":"cash"}`)
	r.send(&protocol.ViewResult{View: 1, ID: id})
	view.Wait("!document.querySelector('.error, [aria-invalid], [aria-busy], :checked') && document.forms[0].count.value === ''")

	view.Click("#sell")
	r.send(&protocol.ViewResult{View: 1, ID: r.expectViewAction("sell", `{"item":"cap"}`), Errors: []protocol.FieldError{{Message: "No"}}})
	view.WaitText("#sell + .error", "No")

	// A form's fields hide its members of the same names.
	const hero = `<form data-action="rename" class="%s"><input name="matches"><input name="attributes"><input name="contains">
		<input name="closest"><input name="append"><button data-close id="cancel">Cancel</button><button id="save">Save</button></form>`
	r.patch("<hr>" + fmt.Sprintf(hero, "first"))
	r.patch(fmt.Sprintf(hero, "second") + "<hr>")
	view.Wait("document.querySelector('form.second + hr')")
	view.Eval(`document.forms[0].click()`, nil)
	view.Click("#save")
	id = r.expectViewAction("rename", `{"matches":"","attributes":"","contains":"","closest":"","append":""}`)
	r.send(&protocol.ViewResult{View: 1, ID: id, Errors: []protocol.FieldError{{Message: "Not now"}}})
	view.WaitText("form > .error", "Not now")
	view.Click("#cancel")
	next[*protocol.ViewDismiss](r)
	r.expectNoErrors()
}

func TestAViewIsBroughtUpToDateWheneverItLoads(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.serve("/bundle.html", `<!DOCTYPE html><body style="margin:0"><script type="module">
		import * as bridge from "/assets/bridge/bridge.js";
		Object.assign(window, {bridge, states: [], lines: []});
		bridge.onState(state => { states.push(state.height); document.body.style.height = state.height + "px"; });
		bridge.onChat(line => lines.push(line.text));</script>`)
	r.join()
	open := protocol.ViewOpen{View: 1, Name: "bundle", URL: "/bundle.html", Place: "top-left", Width: 200, Static: true, Chat: true}
	r.send(&open, &protocol.ViewState{View: 1, Content: `{"height":10}`}, &protocol.Notice{Text: "early"},
		&protocol.ViewState{View: 1, Content: `{"height":70}`})
	bundle := r.Frame("/bundle.html")
	bundle.Wait("states.join() === '70' && lines.join() === 'early'")
	r.Wait("document.querySelector('[data-view=bundle][data-shown]').offsetHeight === 70")
	expectValue(t, bundle, "Object.keys(bridge)", `["close", "onChat", "onState", "say", "send"]`)

	bundle.Eval("window.old = true; setTimeout(() => location.reload())", nil)
	bundle.Wait("!window.old && states.join() === '70' && lines.join() === 'early'")
	open.URL += "?v=2"
	r.send(&open)
	bundle.Wait("location.search && states.join() === '70' && lines.join() === 'early'")

	styled := protocol.ViewOpen{View: 2, Name: "styled", URL: "/views/styled"}
	view := r.openView(styled, "<p>Text</p>")
	view.Eval("window.same = true", nil)
	styled.Styles = "wide"
	r.send(&styled)
	view.Wait("same && getComputedStyle(document.querySelector('p')).letterSpacing === '3px' && document.querySelectorAll('[data-view-style]').length === 1")
	r.expectNoErrors()
}

func TestABrokenViewCannotGetItsPlayerDropped(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.join(waveAction)
	view := r.openView(protocol.ViewOpen{View: 1, Name: "broken"}, "<p>Broken</p>")
	view.Eval(`Promise.all(["bridge", "channel"].map(name => import("/assets/bridge/" + name + ".js"))).then(m => void Object.assign(window, ...m))`, nil)

	expectValue(t, view, `Promise.all([send("big", {text: "é".repeat(9000)}), send("x".repeat(161)), send("list", [])]).then(all => all.map(r => r.ok))`,
		"[false, false, false]")
	view.Eval(`say("not a chat view"); for (const junk of [null, 5, {type: "action"}, {type: "shown", height: NaN}]) post(junk)`, nil)
	r.Press("KeyG")
	r.expectAction("test.wave", true)
	r.expectAction("test.wave", false)

	view.Eval(`setTimeout(() => { for (let call = 0; call < 20000; call++) post({type: "action", call, name: "spam", fields: "{}"}); })`, nil)
	r.Wait("!document.querySelector('[data-view=broken] iframe')")
	for range 16 {
		r.expectViewAction("spam", "{}")
	}
	r.Press("KeyG")
	r.expectAction("test.wave", true)
	r.expectNoErrors()
}
