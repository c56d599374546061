package luatest

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"dlmp/gameserver"
	"dlmp/gameserver/protocol"
	"dlmp/gameserver/script/binding"
)

var (
	actionParams = fields{
		{Name: "action", Type: binding.String}, {Name: "form", Type: binding.Object, Optional: true},
		{Name: "id", Type: binding.String, Optional: true, Doc: "Give the same one twice to play a client that tries again."},
	}
	actionResults = fields{{Name: "errors", Type: binding.Type{Name: "table<string, string>"}, Optional: true,
		Doc: "Nil when the action succeeded. Otherwise messages by field, with `\"\"` for the action as a whole."}}
)

func viewFunctions() []function {
	view := fields{playerParam, {Name: "view", Type: binding.String, Doc: "Another resource's is `resource.view`."}}
	opened := func(use func(*gameserver.Actor, *gameserver.ActorView, args) (any, error)) func(*runner, args) (any, error) {
		return ofActor(func(r *runner, actor *gameserver.Actor, a args) (any, error) {
			name := r.qualified(text(a, 1))
			if actor.Views[name] == nil {
				return nil, fmt.Errorf("%s is not open for player %d, who has %q", name, actor.ID, slices.Sorted(maps.Keys(actor.Views)))
			}
			return use(actor, actor.Views[name], a)
		})
	}
	submission := slices.Concat(view, actionParams)
	post := func(actor *gameserver.Actor, v *gameserver.ActorView, a args) (string, error) {
		return actor.Post(v.Name, text(a, 2), binding.Get[map[string]any](a, 3), text(a, 4))
	}
	return []function{{
		Name: "is_open", Doc: "Says whether a player has a view open.", Params: view, Results: fields{{Name: "open", Type: binding.Boolean}},
		Run: ofActor(func(r *runner, actor *gameserver.Actor, a args) (any, error) {
			return actor.Views[r.qualified(text(a, 1))] != nil, nil
		}),
	}, {
		Name: "html", Doc: "Returns the HTML of an open view, or the JSON of a static one.", Params: view, Results: fields{{Name: "html", Type: binding.String}},
		Run: opened(func(_ *gameserver.Actor, v *gameserver.ActorView, _ args) (any, error) { return v.Content, nil }),
	}, {
		Name: "text", Doc: "Returns the text of an open view, without its markup and with one space between words.",
		Params: view, Results: fields{{Name: "text", Type: binding.String}},
		Run: opened(func(_ *gameserver.Actor, v *gameserver.ActorView, _ args) (any, error) {
			return plainText(v.Content), nil
		}),
	}, {
		Name: "dismiss", Doc: "Has a player close a view that has taken focus, as Escape would.", Params: view,
		Run: opened(func(actor *gameserver.Actor, v *gameserver.ActorView, _ args) (any, error) {
			actor.Do(&protocol.ViewDismiss{View: v.View})
			return nil, nil
		}),
	}, {
		Name: "submit", Doc: "Has a player submit a view's action, and waits for the answer.", Params: submission, Results: actionResults,
		Run: opened(func(actor *gameserver.Actor, v *gameserver.ActorView, a args) (any, error) {
			id, err := post(actor, v, a)
			if err != nil {
				return nil, err
			}
			return errorTable(actor.Result(id))
		}),
	}, {
		Name: "post", Doc: "Like `submit`, but runs no step. What is posted together arrives in the same one.",
		Params: submission, Results: fields{{Name: "id", Type: binding.String}},
		Run: opened(func(actor *gameserver.Actor, v *gameserver.ActorView, a args) (any, error) { return post(actor, v, a) }),
	}, {
		Name: "answer", Doc: "Waits for the answer to a posted action.", Params: fields{playerParam, {Name: "id", Type: binding.String}}, Results: actionResults,
		Run: ofActor(func(_ *runner, actor *gameserver.Actor, a args) (any, error) {
			return errorTable(actor.Result(text(a, 1)))
		}),
	}}
}

func errorTable(problems map[string]string, err error) (any, error) {
	if len(problems) == 0 {
		return nil, err
	}
	table := map[string]any{}
	for field, message := range problems {
		table[field] = message
	}
	return table, nil
}

// inline elements do not part the words around them.
var inline = strings.Fields("a abbr b bdi code em i kbd mark q s small span strong sub sup u")

func plainText(markup string) string {
	var text strings.Builder
	tokens := html.NewTokenizer(strings.NewReader(markup))
	for hidden := false; tokens.Next() != html.ErrorToken; {
		switch token := tokens.Token(); {
		case token.Type == html.TextToken && !hidden:
			text.WriteString(token.Data)
		case token.Type != html.TextToken && !slices.Contains(inline, token.Data):
			text.WriteByte(' ')
			hidden = token.Type == html.StartTagToken && (token.Data == "style" || token.Data == "script")
		}
	}
	return strings.Join(strings.Fields(text.String()), " ")
}
