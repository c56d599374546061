package script

import (
	"errors"
	"fmt"
	"slices"

	"dlmp/gameserver/script/binding"
	"dlmp/gameserver/script/resource"
)

var adminType = binding.Record("dlmp.Admin", "An admin who has a page open in one browser tab. It is no player, and no function on players takes it.",
	binding.Field{Name: "id", Type: binding.String, Doc: "Names this opening of the page. Key your own tables by it, since each call gives a new `dlmp.Admin`."},
	binding.Field{Name: "account", Type: binding.String},
	binding.Field{Name: "name", Type: binding.String},
	binding.Field{Name: "page", Type: binding.String})

func pagesModule() module {
	var (
		adminParam   = binding.Field{Name: "admin", Type: adminType}
		pageParam    = binding.Field{Name: "page", Type: binding.String, Doc: "A view that the manifest marks with `admin`."}
		changesParam = binding.Field{Name: "changes", Type: binding.Object}
	)
	handler := func(signature string) binding.Field {
		return binding.Field{Name: "handler", Type: binding.Callback(signature, adminType, replyType)}
	}
	hook := func(name, doc, signature string) function {
		return function{Name: name, Doc: doc, Params: fields{pageParam, handler(signature)}, Run: ofPage(func(r *instance, page *resource.View, a args) (any, error) {
			return nil, r.listenAlone(topic{kind: pageTopic, name: name, under: page.Name}, callback(a, 1))
		})}
	}
	return module{Name: "pages", Doc: "This resource's [pages in the admin panel](admin-pages.md). Admins open and close them; Lua cannot.", Functions: []function{
		hook(pageOpened, "Sets what runs when an admin opens a page. It may wait, and returns the page's first state. The page shows once it has.",
			"fun(admin: dlmp.Admin): table<string, any>?"),
		hook(pageClosed, "Sets what runs when an admin has left a page, and after `on_open` has ended. It does not run when the resource stops.",
			"fun(admin: dlmp.Admin)"),
		{
			Name: "on", Doc: "Sets the handler of a page's action, as `dlmp.views.on` does for a view. The admin holds the page's permission, " +
				"and the action is in the audit log already.",
			Params: fields{pageParam, {Name: "action", Type: binding.String}, handler("fun(admin: dlmp.Admin, form: table<string, any>, action_id: string): dlmp.Reply?")},
			Run: ofPage(func(r *instance, page *resource.View, a args) (any, error) {
				return nil, r.handleAction(page, text(a, 1), callback(a, 2))
			}),
		}, {
			Name: "update", Doc: "Sets the given top-level keys of what one admin sees and keeps the rest; `dlmp.null` removes one. Says whether the page is still open.",
			Params: fields{adminParam, changesParam}, Results: returns("open", binding.Boolean), Cost: 100,
			Run: func(r *instance, a args) (any, error) {
				if v := r.pageViewer(a); v != nil {
					return true, v.open.Update(binding.Get[map[string]any](a, 1))
				}
				return false, nil
			},
		}, {
			Name: "update_all", Doc: "Is `update` for everyone who has a page open.", Params: fields{pageParam, changesParam}, Cost: 2000,
			Run: ofPage(func(r *instance, page *resource.View, a args) (_ any, err error) {
				for _, v := range r.viewersOf(page) {
					err = errors.Join(err, v.open.Update(binding.Get[map[string]any](a, 1)))
				}
				return nil, err
			}),
		}, {
			Name: "viewers", Doc: "Returns the admins who have a page open, once for each tab.", Params: fields{pageParam}, Results: returns("admins", binding.List(adminType)), Cost: 100,
			Run: ofPage(func(r *instance, page *resource.View, _ args) (any, error) {
				var admins []any
				for _, v := range r.viewersOf(page) {
					admins = append(admins, v.forLua())
				}
				return admins, nil
			}),
		}, {
			Name: "may", Doc: "Says whether an admin holds a permission. An owner holds them all, and one who has left the page none.",
			Params: fields{adminParam, {Name: "permission", Type: binding.String}}, Results: returns("allowed", binding.Boolean), Cost: 100,
			Run: func(r *instance, a args) (any, error) {
				v := r.pageViewer(a)
				return v != nil && (v.Owner || slices.Contains(v.Permissions, text(a, 1))), nil
			},
		},
	}}
}

// ofPage adapts a function whose first argument is a page's name.
func ofPage(run func(*instance, *resource.View, args) (any, error)) func(*instance, args) (any, error) {
	return func(r *instance, a args) (any, error) {
		switch name := text(a, 0); {
		case r.def.Pages[name] != nil:
			return run(r, r.def.Pages[name], a)
		case r.def.Views[name] != nil:
			return nil, fmt.Errorf("%s is a view for players; `admin = {}` in the manifest would make it an admin page", name)
		default:
			return nil, declared("admin page", name, sortedKeys(r.def.Pages))
		}
	}
}

func (r *instance) viewersOf(page *resource.View) []*pageViewer {
	return r.host.pages.where(func(v *pageViewer) bool { return v.owner == r && v.name == page.Name })
}

// pageViewer resolves the argument (admin), to nil if that page has closed or is another resource's.
func (r *instance) pageViewer(a args) *pageViewer {
	id := text(binding.Get[args](a, 0), 0)
	for _, v := range r.host.pages.viewers {
		if v.id == id && v.owner == r {
			return v
		}
	}
	return nil
}
