package app

import (
	"fmt"
	"slices"
	"strings"

	"dlmp/authsite/link"
	"dlmp/cmd/app/config"
	"dlmp/cmd/app/datadir"
	"dlmp/gameserver/script/resource"
	"dlmp/gameserver/spelling"
)

// configFile is server.toml as a running game server's admins see and change it.
type configFile struct {
	in      *invocation
	running config.Config
}

func (f configFile) Settings() ([]link.Setting, error) {
	saved, err := config.Load(f.in.dir, f.in.Environ)
	if err != nil {
		return nil, err
	}
	return saved.Editable(f.running), nil
}

func (f configFile) Autostarts() (map[string]link.Autostart, error) {
	saved, err := config.Load(f.in.dir, f.in.Environ)
	if err != nil {
		return nil, err
	}
	return f.autostarts(saved), nil
}

func (f configFile) autostarts(cfg config.Config) map[string]link.Autostart {
	catalog, all := f.in.catalog(cfg), map[string]link.Autostart{}
	plan, own := catalog.Plan(cfg.Game.Resources, nil), catalog.Expand([]string{resource.Own})
	settings := cfg.Editable(cfg)
	variable := settings[slices.IndexFunc(settings, func(s link.Setting) bool { return s.Key == link.KeyResources })].Variable
	for _, name := range catalog.Names() {
		a := link.Autostart{Wildcard: slices.Contains(cfg.Game.Resources, resource.Own) && slices.Contains(own, name)}
		var dependants []string
		for _, entry := range plan {
			a.On = a.On || entry.Name == name
			if entry.Resource != nil && slices.Contains(entry.Resource.Depends, name) {
				dependants = append(dependants, entry.Name)
			}
		}
		switch {
		case variable != "":
			a.Fixed = "set by " + variable
		case a.On && name == cfg.Game.AuthResource:
			a.Fixed = "needed to admit players"
		case len(dependants) > 0:
			a.Fixed = "needed by " + strings.Join(dependants, ", ")
		}
		all[name] = a
	}
	return all
}

func (f configFile) Set(key, value string) error {
	return f.edit(key, func(config.Config) (string, error) { return value, nil })
}

func (f configFile) SetAutostart(name string, on bool) (note string, err error) {
	err = f.edit(link.KeyResources, func(cfg config.Config) (string, error) {
		catalog, names := f.in.catalog(cfg), slices.Clone(cfg.Game.Resources)
		now, known := f.autostarts(cfg)[name]
		switch {
		case !known:
			return "", fmt.Errorf("there is no resource %q%s", name, spelling.Suggest(name, catalog.Names()))
		case now.On == on:
		case on:
			names = append(names, name)
		case now.Fixed != "":
			return "", fmt.Errorf("%s must start with the server: it is %s", name, now.Fixed)
		default:
			if now.Wildcard {
				i := slices.Index(names, resource.Own)
				unlisted := slices.DeleteFunc(catalog.Expand(names[i:i+1]), func(own string) bool { return slices.Contains(names, own) })
				names = slices.Replace(names, i, i+1, unlisted...)
				note = `The list now names each resource in place of "*", so a new folder starts only once it is switched on.`
			}
			names = slices.DeleteFunc(names, func(listed string) bool { return listed == name })
		}
		return strings.Join(names, ","), nil
	})
	return note, err
}

func (f configFile) edit(key string, value func(config.Config) (string, error)) error {
	return config.Edit{Dir: f.in.dir, Environ: f.in.Environ, Key: key, Value: value, Check: f.check, Write: datadir.WriteFile}.Apply()
}

// check refuses a list of resources with which the next server would not start, or would let nobody in.
func (f configFile) check(before, after config.Config) error {
	if slices.Equal(before.Game.Resources, after.Game.Resources) {
		return nil
	}
	catalog := f.in.catalog(after)
	for _, check := range []func(config.Config, *resource.Catalog) error{checkNames, checkAuthResource} {
		if err := check(after, catalog); err != nil {
			return config.Reason(err)
		}
	}
	if checkMaps(before, catalog) == nil { // or else, of three maps, two could not go one by one
		return config.Reason(checkMaps(after, catalog))
	}
	return nil
}
