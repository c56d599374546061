package resource

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"dlmp/gameserver/bridge"
	"dlmp/gameserver/protocol"
	"dlmp/gameserver/spelling"
	"dlmp/views"
	"dlmp/web"
)

// View is a view's declaration, with all that is ever served for it.
type View struct {
	*bridge.View
	CloseAfter time.Duration  // 0 keeps it open
	Sample     map[string]any // state for the preview

	// Permission is what an admin needs to see a page, whose label is its frame's title. A player's view has none.
	Permission string

	// Files are served under /views/RESOURCE/VIEW/, and a page's over the link. The frame's document is "".
	Files map[string]*web.File
}

// File returns one of the view's files, however the accents in its name are spelt, or nil.
func (v *View) File(name string) *web.File { return v.Files[compose(name)] }

const (
	defaultWidth = 420
	maxRate      = 40 // what the transport lets through
)

var places = []string{"center", "full", "top", "bottom", "left", "right", "top-left", "top-right", "bottom-left", "bottom-right"}

// viewLoader reads one view.
type viewLoader struct {
	*loader
	viewManifest
	name string
}

func (l viewLoader) fault(err error, key ...string) error {
	return l.source.Errorf(append([]string{"views", l.name}, key...), "%w", err)
}

func (l *loader) loadViews(r *Resource) error {
	r.Views, r.Pages = map[string]*View{}, map[string]*View{}
	for _, name := range sortedKeys(l.manifest.Views) {
		if err := l.checkPart("views", name); err != nil {
			return err
		}
		view, err := viewLoader{l, l.manifest.Views[name], name}.load(r.Name)
		if err != nil {
			return err
		}
		if view.Permission != "" {
			r.Pages[name] = view
		} else {
			r.Views[name] = view
		}
	}
	return nil
}

func (l viewLoader) load(resource string) (*View, error) {
	v := &View{CloseAfter: time.Duration(l.CloseAfter * float64(time.Second)), Sample: l.Sample, View: &bridge.View{
		Resource: resource,
		Name:     l.name,
		Frame: protocol.ViewOpen{
			Name: resource + "." + l.name, Title: protocol.Line(l.Title, protocol.MaxLabel),
			Place: cmp.Or(l.Place, "center"), Width: cmp.Or(l.Width, defaultWidth), Height: l.Height,
			Focus: l.Focus, Chat: l.Chat, Static: l.Bundle != "",
		},
	}}
	if !slices.Contains(places, v.Frame.Place) {
		return nil, l.fault(fmt.Errorf("must be one of %s%s", strings.Join(places, ", "), spelling.Suggest(l.Place, places)), "place")
	}
	if !(l.CloseAfter >= 0 && l.CloseAfter <= 3600) {
		return nil, l.fault(errors.New("must be from 0 to 3600 seconds"), "close_after")
	}
	err := l.makePage(v)
	if err != nil {
		return nil, err
	}
	if v.Actions, err = l.actions(); err != nil {
		return nil, err
	}
	if v.Render, err = l.renderer(); err != nil {
		return nil, err
	}
	return v, l.loadFiles(v)
}

func (l viewLoader) actions() (map[string]bridge.Action, error) {
	actions := map[string]bridge.Action{}
	for _, name := range sortedKeys(l.Actions) {
		schema := l.Actions[name]
		if err := l.checkPart("views", l.name, "actions", name); err != nil {
			return nil, err
		}
		if len(schema) > protocol.MaxFieldErrors {
			return nil, l.fault(fmt.Errorf("has more than %d fields", protocol.MaxFieldErrors), "actions", name)
		}
		for _, field := range sortedKeys(schema) {
			if err := l.checkPart("views", l.name, "actions", name, field); err != nil {
				return nil, err
			}
			if err := schema[field].Validate(); err != nil {
				return nil, l.fault(err, "actions", name, field)
			}
		}
		actions[name] = bridge.Action{Schema: schema, Rate: cmp.Or(l.Rates[name], bridge.DefaultRate)}
	}
	for _, name := range sortedKeys(l.Rates) {
		if _, ok := actions[name]; !ok {
			return nil, l.fault(fmt.Errorf("the view has no such action%s", spelling.Suggest(name, sortedKeys(actions))), "rates", name)
		}
		if rate := l.Rates[name]; !(rate > 0 && rate <= maxRate) {
			return nil, l.fault(fmt.Errorf("must be above 0 and at most %d a second", maxRate), "rates", name)
		}
	}
	return actions, nil
}

func (l viewLoader) renderer() (func(map[string]any) (string, error), error) {
	if given := slices.DeleteFunc([]string{l.Template, l.Component, l.Kit, l.Bundle}, func(s string) bool { return s == "" }); len(given) != 1 {
		return nil, l.fault(errors.New("give exactly one of template, kit, bundle and component"))
	}
	if len(l.Partials) > 0 && l.Template == "" {
		return nil, l.fault(errors.New("only a template has partials"), "partials")
	}
	var (
		component views.Component
		err       error
	)
	switch {
	case l.Bundle != "":
		return views.JSON, nil
	case l.Template != "":
		component, err = l.template()
	case l.Kit != "":
		component, err = l.pick(views.Kit, "kit", l.Kit)
	default:
		component, err = l.pick(l.components, "component", l.Component)
	}
	return func(state map[string]any) (string, error) {
		return views.Render(component, state, protocol.MaxViewContent)
	}, err
}

func (l viewLoader) pick(from views.Components, key, name string) (views.Component, error) {
	if from[name] == nil {
		return nil, l.fault(fmt.Errorf("this binary has no %q%s; it has %s",
			name, spelling.Suggest(name, sortedKeys(from)), strings.Join(sortedKeys(from), ", ")), key)
	}
	return from[name], nil
}

var literalAction = regexp.MustCompile(`\sdata-action=["']([\w-]+)["']`)

// checkActionNames warns of an action that the main template spells out and the manifest lacks.
func (l viewLoader) checkActionNames(source views.Source) {
	for _, match := range literalAction.FindAllStringSubmatchIndex(source.Text, -1) {
		name := source.Text[match[2]:match[3]]
		if _, declared := l.Actions[name]; !declared {
			l.warnings = append(l.warnings, fmt.Errorf("%s:%d: the view %s declares no action %q%s", l.label(source.Name),
				1+strings.Count(source.Text[:match[2]], "\n"), l.name, name, spelling.Suggest(name, sortedKeys(l.Actions))))
		}
	}
}

func (l viewLoader) template() (views.Component, error) {
	main, err := l.resolve(l.Template)
	if err != nil {
		return nil, l.fault(err, "template")
	}
	names := []string{main}
	for _, pattern := range l.Partials {
		matches, err := l.glob(pattern)
		if err != nil {
			return nil, l.fault(err, "partials")
		}
		names = append(names, slices.DeleteFunc(matches, func(name string) bool { return name == main })...)
	}
	sources := make([]views.Source, len(names))
	for i, name := range names {
		text, err := l.readText(name)
		if err != nil {
			return nil, err
		}
		sources[i] = views.Source{Name: name, Text: string(text)}
	}
	l.checkActionNames(sources[0]) // a partial may serve several views
	return views.ParseHTML(l.folder.name+"/", sources[0], sources[1:]...)
}
