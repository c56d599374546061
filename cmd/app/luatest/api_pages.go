package luatest

import (
	"fmt"
	"slices"

	"dlmp/gameserver"
	"dlmp/gameserver/console"
	"dlmp/gameserver/script"
	"dlmp/gameserver/script/binding"
)

func pageFunctions() []function {
	tab := fields{{Name: "tab", Type: binding.Named("dlmp.test.Tab", "A scripted admin's browser tab at a page.", binding.String)}}
	return []function{{
		Name: "open_page", Doc: "Has an admin open an admin page, and waits until it shows. If it is refused or fails, that is an error. " +
			"The tab keeps the page open as time passes, and opens it again after a restart.",
		Params: fields{
			{Name: "name", Type: binding.String, Doc: "The admin's."}, {Name: "page", Type: binding.String, Doc: "Another resource's is `resource.page`."},
			{Name: "as", Type: accountType, Optional: true, Doc: "Without it, the admin holds the page's permission and no other."},
		},
		Results: tab, Run: (*runner).openPage,
	}, {
		Name: "page_html", Doc: "Returns the HTML of a page, or the JSON of a static one.", Params: tab, Results: fields{{Name: "html", Type: binding.String}},
		Run: ofTab(func(_ *runner, t *gameserver.Tab, _ args) (any, error) { return t.Content() }),
	}, {
		Name: "page_text", Doc: "Returns the text of a page, as `text` does for a view.", Params: tab, Results: fields{{Name: "text", Type: binding.String}},
		Run: ofTab(func(_ *runner, t *gameserver.Tab, _ args) (any, error) {
			content, err := t.Content()
			return plainText(content), err
		}),
	}, {
		Name: "page_submit", Doc: "Has an admin submit a page's action, and waits for the answer.", Params: slices.Concat(tab, actionParams), Results: actionResults,
		Run: ofTab(func(_ *runner, t *gameserver.Tab, a args) (any, error) {
			return errorTable(t.Submit(text(a, 1), binding.Get[map[string]any](a, 2), text(a, 3)))
		}),
	}, {
		Name: "close_page", Doc: "Has an admin leave a page.", Params: tab,
		Run: ofTab(func(r *runner, t *gameserver.Tab, a args) (any, error) {
			delete(r.tabs, text(a, 0))
			return nil, t.Close()
		}),
	}}
}

func (r *runner) openPage(a args) (any, error) {
	name, as := r.qualified(text(a, 1)), binding.Get[args](a, 2)
	login := loginOf(text(a, 0), as)
	if page := r.game.Host.Shelf().Page(name); page != nil && as == nil {
		login.Permissions = []string{page.Permission}
	}
	admin := script.Admin{Account: login.Account, Caller: console.Caller{Name: login.Name, Owner: login.Owner, Permissions: login.Permissions}}
	t, err := r.game.OpenPage(admin, name)
	if err != nil {
		return nil, fmt.Errorf("%s did not open for %s: %w", name, login.Name, err)
	}
	handle := "tab " + t.Key
	r.tabs[handle] = t
	return handle, nil
}

// ofTab adapts a function whose first argument is a scripted admin's tab.
func ofTab(run func(*runner, *gameserver.Tab, args) (any, error)) func(*runner, args) (any, error) {
	return func(r *runner, a args) (any, error) {
		if t := r.tabs[text(a, 0)]; t != nil {
			return run(r, t, a)
		}
		return nil, fmt.Errorf("%q is not an open tab that open_page gave in this case", text(a, 0))
	}
}
