package live

import (
	"slices"
	"strings"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"dlmp/authsite/admin"
	"dlmp/authsite/audit"
	"dlmp/authsite/link"
	"dlmp/views"
)

// maxResourceName is more than a resource's name may have. The game server judges the rest.
const maxResourceName = 64

func (s section) resources(c echo.Context, server admin.Choice) templ.Component {
	var all []link.Resource
	if !s.Ask(c, server.Status, &all, link.QueryResources) {
		return admin.Unreachable(server)
	}
	return resourceList(c, server.ID, all)
}

// control starts, stops or restarts a resource, by the console command of that name.
func (s section) control(verb string) echo.HandlerFunc {
	return func(c echo.Context) error {
		name, err := admin.Line(c, "resource", maxResourceName, "Name a resource.")
		if err != nil {
			return err
		}
		return s.command(c, "/admin/resources", audit.Act{Action: "resource." + verb, TargetName: name}, verb, name)
	}
}

func isUp(r link.Resource) bool {
	return r.State != link.ResourceStopped && r.State != link.ResourceFailed
}

// affected returns a resource and all that run and need it, however indirectly.
func affected(all []link.Resource, r link.Resource) []link.Resource {
	found := []link.Resource{r}
	for i := 0; i < len(found); i++ {
		for _, other := range all {
			if isUp(other) && slices.Contains(other.Depends, found[i].Name) &&
				!slices.ContainsFunc(found, func(f link.Resource) bool { return f.Name == other.Name }) {
				found = append(found, other)
			}
		}
	}
	return found
}

// caution returns the attributes of a button that stops or restarts a resource: a question, if that upsets more than itself.
func caution(all []link.Resource, r link.Resource, verb string) templ.Attributes {
	var names, effects []string
	for _, each := range affected(all, r) {
		names = append(names, each.Name)
		if each.Auth && isUp(each) {
			effects = append(effects, "Nobody can get in while "+each.Name+" is not running, and those who are logging in are turned away.")
		}
		if each.HasMap && isUp(each) && verb == "Stop" {
			effects = append(effects, "The map goes with "+each.Name+".")
		}
	}
	if len(names) > 1 {
		effects = slices.Insert(effects, 0, "This also "+strings.ToLower(verb)+"s "+strings.Join(names[1:], ", ")+".")
	}
	attributes := templ.Attributes{"aria-label": verb + " " + r.Name, "formaction": "/admin/resources/" + strings.ToLower(verb)}
	if len(effects) > 0 {
		attributes["data-confirm"] = verb + " " + r.Name + "? " + strings.Join(effects, " ")
	}
	return attributes
}

func toneOf(r link.Resource) views.Tone {
	switch r.State {
	case link.ResourceRunning:
		return views.ToneSuccess
	case link.ResourceFailed:
		return views.ToneDanger
	case link.ResourceStopped:
		return views.ToneNeutral
	}
	return views.ToneWarning
}

func countState(all []link.Resource, state string) (n int) {
	for _, r := range all {
		if r.State == state {
			n++
		}
	}
	return n
}
