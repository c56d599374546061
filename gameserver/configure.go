package gameserver

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"dlmp/authsite/link"
	"dlmp/authsite/token"
	"dlmp/gameserver/console"
	"dlmp/gameserver/telemetry"
)

// ConfigFile is what the next server will start with. It is never called on the step's goroutine,
// and gets one change at a time.
type ConfigFile interface {
	Settings() ([]link.Setting, error)
	Set(key, value string) error
	// Autostarts is by resource.
	Autostarts() (map[string]link.Autostart, error)
	// SetAutostart returns a sentence about anything else that it had to change.
	SetAutostart(resource string, on bool) (note string, err error)
}

func (s *Server) addConfigCommands() {
	if s.options.Config == nil {
		return
	}
	var keys []string
	settings, _ := s.options.Config.Settings() // only for completion
	for _, setting := range settings {
		keys = append(keys, setting.Key)
	}
	s.addCommands(s.configCommands(keys))
}

func (s *Server) configCommands(keys []string) []console.Command {
	return []console.Command{{
		Name: "config", Summary: "Show the settings that can be changed from here, and which wait for a restart.", Permission: link.ServerConfigure,
		Run: s.offStep(s.showConfig),
	}, {
		Name: "config-set", Summary: "Save a setting in server.toml, for the next restart. The value takes no quotes.", Permission: link.ServerConfigure,
		Args: []console.Arg{
			{Name: "key", Kind: console.Word, Choices: func() []string { return keys }},
			{Name: "value", Kind: console.Text, Optional: true},
		},
		Run: s.offStep(s.setConfig),
	}, {
		Name: "autostart", Summary: "Save whether a resource starts with the server.", Permission: link.ServerConfigure,
		Args: []console.Arg{
			{Name: "resource", Kind: console.Word, Choices: s.resourceNames},
			{Name: "on|off", Kind: console.Word, Choices: func() []string { return []string{"on", "off"} }},
		},
		Run: s.offStep(s.setAutostart),
	}}
}

func (s *Server) resourceNames() (names []string) {
	for _, status := range s.sim.Host.Statuses() {
		names = append(names, status.Name)
	}
	return names
}

// discreet takes secrets out of an error, which may quote any line of the file.
func discreet(err error) error { return errors.New(telemetry.Censor(err.Error(), true)) }

func (s *Server) showConfig(console.Call) (console.Result, error) {
	settings, err := s.options.Config.Settings()
	if err != nil {
		return console.Result{}, discreet(err)
	}
	rows := [][]any{{"KEY", "VALUE", "NOTE"}}
	for _, setting := range settings {
		note := ""
		if setting.Variable != "" {
			note = "set by " + setting.Variable
		} else if setting.Waits() {
			note = fmt.Sprintf("%q until a restart", setting.Running)
		}
		rows = append(rows, []any{setting.Key, setting.Saved, note})
	}
	return console.Result{Text: console.Table(rows), Data: settings}, nil
}

func (s *Server) setConfig(call console.Call) (console.Result, error) {
	key := console.Value[string](call, 0)
	if err := s.options.Config.Set(key, console.Value[string](call, 1)); err != nil {
		return console.Result{}, discreet(err)
	}
	s.autostarts.forget()
	settings, _ := s.options.Config.Settings() // it is saved, whatever has happened to the file since
	if slices.ContainsFunc(settings, func(setting link.Setting) bool { return setting.Key == key && !setting.Waits() }) {
		return console.Result{Text: fmt.Sprintf("Saved %s. The server already runs with that value.", key)}, nil
	}
	return console.Result{Text: fmt.Sprintf("Saved %s. It takes effect at the next restart.", key)}, nil
}

func (s *Server) setAutostart(call console.Call) (console.Result, error) {
	name, word := console.Value[string](call, 0), console.Value[string](call, 1)
	verb, known := map[string]string{"on": "starts", "off": "does not start"}[word]
	if !known {
		return console.Result{}, fmt.Errorf("expected on or off, got %q", word)
	}
	note, err := s.options.Config.SetAutostart(name, word == "on")
	if err != nil {
		return console.Result{}, discreet(err)
	}
	s.autostarts.forget()
	return console.Result{Text: strings.TrimSpace(fmt.Sprintf("From the next restart, %s %s with the server. %s", name, verb, note))}, nil
}

func (s *Server) configuration(_ context.Context, c token.Command) (any, error) {
	if s.options.Config == nil {
		return link.Configuration{Problem: "this server has no configuration file"}, nil
	}
	settings, err := s.options.Config.Settings()
	answer := link.Configuration{Settings: settings}
	if err != nil {
		answer.Problem = censor(c, err.Error())
	}
	return answer, nil
}

// readAutostarts returns none while the file cannot be read. The page of the configuration says why.
func (s *Server) readAutostarts() (all map[string]link.Autostart) {
	if s.options.Config != nil {
		all, _ = s.autostarts.get(folderLifetime, s.options.Config.Autostarts)
	}
	return all
}
