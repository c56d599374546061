package app_test

import "testing"

var stall = files{
	"resources/stall/resource.toml": `depends = ["shop"]
		scripts = ["server.lua"]
		actions.count.suggested_key = "C"
		actions.form.suggested_key = "F"
		views.counter = { bundle = "dist", focus = true, actions.add.step = { type = "integer", max = 5 } }
		views.first = { kit = "toast", place = "top-right" }
		views.second = { kit = "toast", place = "top-right" }
		[views.form]
		kit = "form"
		focus = true
		actions.submit = { id.type = "integer", name.type = "string", age = { type = "integer", min = 18 }, news.type = "boolean" }`,
	"resources/stall/dist/index.html": `<!DOCTYPE html><script type="module" crossorigin src="./assets/app.js"></script>
		<output></output> <button value="2">Two</button> <button value="9">Nine</button> <p></p>`,
	"resources/stall/dist/assets/app.js": `import { onState, send } from "/assets/bridge/bridge.js";
		onState(state => document.querySelector("output").textContent = JSON.stringify(state));
		onclick = async ({target}) => document.querySelector("p").textContent = JSON.stringify(await send("add", {step: +target.value}));`,
	"resources/stall/server.lua": `
		dlmp.actions.on("count", function(player) dlmp.views.open(player, "counter", { count = 1, steps = {} }) end)
		dlmp.views.on("counter", "add", function(_, form) return { state = { count = 1 + form.step, steps = { form.step } } } end)
		dlmp.actions.on("form", function(player)
			dlmp.views.open(player, "form", { fields = {
				{ name = "id", type = "hidden", value = 7 }, { name = "name" }, { name = "age", type = "number" }, { name = "news", type = "checkbox" },
			} })
		end)
		dlmp.views.on("form", "submit", function(player, form)
			if form.name == "Bo" then return { errors = { name = "That is taken." } } end
			dlmp.views.open(player, "first", { title = "Welcome", text = ("%d %s %d %s"):format(form.id, form.name, form.age + 1, tostring(form.news)) })
			dlmp.views.open(player, "second", { text = "And another" })
			return { close = true }
		end)
		dlmp.commands.add("clear", { help = "Close the first toast." }, function(player) dlmp.views.close(player, "first") end)`,
}

func TestEachKindOfViewCarriesStateDownAndActionsUp(t *testing.T) {
	p := openPlay(t, startServer(t, stall))
	p.register("Ada")
	p.waitInGame()
	p.useBundle()
	p.useKit()
	p.useShop()
	if problems := p.Errors(); len(problems) > 0 {
		t.Errorf("a page reported %q", problems)
	}
}

func (p browserPlayer) useBundle() {
	p.Press("KeyC")
	counter := p.Frame("/views/stall/counter")
	counter.WaitText("output", `{"count":1,"steps":[]}`)
	counter.Click("[value='2']")
	counter.WaitText("p", `{"ok":true,"errors":{}}`)
	counter.WaitText("output", `{"count":3,"steps":[2]}`)
	counter.Click("[value='9']")
	counter.WaitText("p", `{"ok":false,"errors":{"step":"Enter 5 or less."}}`)
	p.Press("Escape")
	p.waitInGame()
}

func (p browserPlayer) useKit() {
	p.Press("KeyF")
	form := p.Frame("/views/stall/form")
	form.Wait("document.activeElement.name === 'name'")
	form.Type("Bo")
	form.Click("[name=news]")
	form.Fill("[name=age]", "17\n")
	form.WaitText("[data-error-for=age]", "Enter 18 or more.") // from the schema
	form.Fill("[name=age]", "30\n")
	form.WaitText("[data-error-for=name]", "That is taken.") // from Lua
	form.Wait("document.activeElement.matches('[name=name][aria-invalid]') && !document.querySelector('[data-error-for=age]').textContent")
	p.Screenshot("kit-form")
	form.Fill("[name=name]", "<i>Cy</i>\n")
	p.Frame("/views/stall/first").WaitText("p", "7 <i>Cy</i> 31 true")
	p.waitInGame()

	// Toasts in one place line up, and close ranks without loading again.
	second := p.Frame("/views/stall/second")
	second.Wait("window.firstLoad = document.querySelector('.kit-toast')")
	p.Eval("window.box = name => document.querySelector(`[data-view='stall.${name}'][data-shown]`).getBoundingClientRect()", nil)
	p.Wait("box('second').top > box('first').bottom && (window.edge = box('first').top)")
	p.Screenshot("toasts")
	p.say("Slash", "clear")
	p.Wait("box('second').top === edge")
	second.Wait("window.firstLoad")

	// The document preloads every module that its script goes on to import.
	second.Wait(`(async () => {
		const preloaded = [...document.querySelectorAll("[rel=modulepreload]")].map(link => link.href);
		return preloaded.length > 0 && performance.getEntriesByType("resource")
			.every(({name}) => !name.endsWith(".js") || name.endsWith("/view.js") || preloaded.includes(name));
	})()`)
}

func (p browserPlayer) useShop() {
	p.Press("KeyB")
	shop := p.Frame("/views/shop/shop")
	shop.Wait("window.before = +document.querySelector('.balance strong').textContent")
	shop.Fill("[data-key=coffee] [name=count]", "2\n")
	shop.WaitText("[data-key=coffee]", "You hold 2")
	shop.Wait("+document.querySelector('.balance strong').textContent === before - 30")
	shop.Fill("[data-key=trophy] [name=count]", "10\n")
	shop.Wait("document.querySelector('[data-key=trophy] [data-error-for]').textContent")
	p.Screenshot("shop")
	shop.Wait("+document.querySelector('.balance strong').textContent === before - 30")
}
