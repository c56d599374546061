package live

import (
	"errors"
	"net/http"
	"strings"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"dlmp/authsite/admin"
	"dlmp/authsite/audit"
	"dlmp/authsite/link"
	"dlmp/authsite/pages"
)

// maxSetting is the most characters that a form may send as a value. The game server judges the rest.
const maxSetting = 4000

func (s section) configuration(c echo.Context, server admin.Choice) templ.Component {
	var saved link.Configuration
	if !s.Ask(c, server.Status, &saved, link.QueryConfiguration) {
		return admin.Unreachable(server)
	}
	return configurationForms(c, server.ID, saved)
}

// configure saves one setting, whose field has its key as a name. Other settings, which another admin may
// have changed since the page was drawn, are not sent.
func (s section) configure(c echo.Context) error {
	key, err := admin.Line(c, "key", maxResourceName, "Name a setting.")
	if err != nil {
		return err
	}
	value, err := admin.Line(c, key, maxSetting, "")
	if err != nil {
		return err
	}
	server, err := s.Choose(c)
	if err != nil {
		return err
	}
	result, err := s.Command(c, server.Status, audit.Act{Action: "server.configure", TargetName: key, Detail: value}, "config-set", key, value)
	switch {
	case strings.HasPrefix(result.Error, "server.") || strings.HasPrefix(result.Error, "game."): // a name keeps its case
		return pages.Invalid(key, result.Error+".")
	case result.Error != "":
		return invalid(key, errors.New(result.Error))
	case err != nil:
		return err
	}
	return admin.Done(c, result.Output, admin.URL("/admin/configuration", "server", server.ID))
}

func (s section) setAutostart(c echo.Context) error {
	name, err := admin.Line(c, "resource", maxResourceName, "Name a resource.")
	if err != nil {
		return err
	}
	state := pages.Field(c, "autostart")
	if state != "on" && state != "off" {
		return pages.Refuse(http.StatusBadRequest, "invalid", "Request refused", "Choose on or off.")
	}
	return s.command(c, "/admin/resources", audit.Act{Action: "resource.autostart", TargetName: name, Detail: state}, "autostart", name, state)
}

func waiting(all []link.Setting) (labels []string) {
	for _, setting := range all {
		if setting.Waits() {
			labels = append(labels, setting.Label)
		}
	}
	return labels
}

func settingHint(setting link.Setting) string {
	if setting.List {
		return setting.Help + " Put commas between the names."
	}
	return setting.Help + " " + setting.Allowed + "."
}

func settingInput(setting link.Setting) templ.Attributes {
	attributes := templ.Attributes{"autocomplete": "off", "dir": "auto", "disabled": setting.Variable != ""}
	if setting.Numeric {
		attributes["inputmode"] = "decimal"
	}
	if setting.List {
		attributes["autocapitalize"], attributes["spellcheck"] = "off", "false"
	}
	return attributes
}

// autostartSwitch returns the attributes of the button that turns a resource's autostart the other way.
func autostartSwitch(c echo.Context, r link.Resource) templ.Attributes {
	attributes := templ.Attributes{
		"aria-label": r.Name + " starts with the server", "aria-checked": "false", "value": "on",
		"disabled": r.Autostart.Fixed != "" || !admin.May(c, link.ServerConfigure),
	}
	if r.Autostart.On {
		attributes["aria-checked"], attributes["value"] = "true", "off"
	}
	if r.Autostart.Wildcard {
		attributes["data-confirm-label"] = "Turn off"
		attributes["data-confirm"] = "Keep " + r.Name + ` from starting with the server? It starts because "*" stands for every folder in resources/. ` +
			"The list will name the others instead, so a new folder will start only once you switch it on."
	}
	return attributes
}

// autostartHint says what a restart would change about a resource, or else why its switch is fixed.
func autostartHint(r link.Resource) (hint string, differs bool) {
	switch {
	case r.Autostart.On && r.State == link.ResourceStopped && r.Autostart.Fixed != "":
		return "Starts at the next restart: " + r.Autostart.Fixed, true
	case r.Autostart.On && r.State == link.ResourceStopped:
		return "Starts at the next restart", true
	case !r.Autostart.On && isUp(r):
		return "Stops at the next restart", true
	case r.Autostart.Fixed != "":
		return capital(r.Autostart.Fixed), false
	}
	return "", false
}
