package app

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"dlmp/cmd/app/config"
	"dlmp/cmd/app/datadir"
	"dlmp/cmd/app/proxy"
	"dlmp/gameserver/script/resource"
	"dlmp/gameserver/spelling"
)

type checkCommand struct{}

func (checkCommand) Run(in *invocation) error {
	if err := in.needDirectory(); err != nil {
		return err
	}
	if err := datadir.CheckUsable(in.dir); err != nil {
		return err
	}
	cfg, err := config.Load(in.dir, in.Environ)
	if err != nil {
		return err
	}
	catalog := in.catalog(cfg)
	if err := checkNames(cfg, catalog); err != nil {
		return err
	}
	warnings, certificateErr := checkCertificates(cfg)
	warnings = append(warnings, proxy.CheckRanges(cfg.Web.Proxies())...)
	warnings = append(warnings, misnamedFiles(in.dir)...)
	if cfg.UDPStaysLocal() {
		warnings = append(warnings, udpStaysLocal)
	}
	_, siteErr := siteTransport(cfg)
	faults := []error{checkAuthResource(cfg, catalog), checkMaps(cfg, catalog), certificateErr, siteErr}
	ofRanked, rankedFaults := checkRanked(cfg, catalog)
	warnings, faults = append(warnings, ofRanked...), append(faults, rankedFaults...)
	ofSaved, savedFaults := checkSavedMaps(in.dir, catalog)
	warnings, faults = append(warnings, ofSaved...), append(faults, savedFaults...)
	var checked []string
	for _, entry := range catalog.Plan(slices.Concat(cfg.Game.Resources, []string{resource.Own}, slices.Sorted(maps.Keys(cfg.Settings)), rankedResources(cfg, catalog)), nil) {
		checked, faults = append(checked, entry.Name), append(faults, entry.Err)
		if entry.Resource != nil {
			faults = append(faults, entry.Resource.Warnings...)
		}
		if entry.Resource != nil && entry.Resource.Map != nil {
			warnings = append(warnings, entry.Resource.Map.Notes...)
		}
	}
	problems := []string{}
	for _, fault := range faults {
		if fault != nil && !slices.Contains(problems, fault.Error()) {
			problems = append(problems, fault.Error())
		}
	}
	replaced := replacedResources(catalog)
	report := map[string]any{"ok": len(problems) == 0, "resources": checked, "replaced": replaced, "problems": problems, "warnings": append([]string{}, warnings...)}
	if len(problems) > 0 {
		in.print("", report)
		return errors.New(strings.Join(problems, "\ndlmp: "))
	}
	text := fmt.Sprintf("The configuration is valid, and so are %d resources: %s.", len(checked), strings.Join(checked, ", "))
	if len(replaced) > 0 {
		text += "\nYour own folders replace these bundled resources, so an upgrade leaves them as they are: " + strings.Join(replaced, ", ") + "."
	}
	in.printWarned(text, warnings, report)
	return nil
}

// replacedResources names the bundled resources that have a namesake in resources/.
func replacedResources(catalog *resource.Catalog) []string {
	bundled := (&resource.Catalog{Bundled: catalog.Bundled}).Names()
	return slices.DeleteFunc(append([]string{}, catalog.Expand([]string{resource.Own})...), func(own string) bool { return !slices.Contains(bundled, own) })
}

// checkNames finds a resource's name, or the name of one of its settings, that is misspelt in the configuration.
func checkNames(cfg config.Config, catalog *resource.Catalog) error {
	names := catalog.Names()
	check := func(name string, key ...string) error {
		if slices.Contains(names, name) {
			return nil
		}
		return cfg.Errorf(key, "there is no resource %q%s", name, spelling.Suggest(name, names))
	}
	for section, list := range map[string][]string{"game": cfg.Game.Resources, "match": cfg.Match.Resources} {
		for i, name := range list {
			if err := check(name, section, "resources", strconv.Itoa(i)); err != nil && name != resource.Own {
				return err
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(cfg.Settings)) {
		if err := check(name, "settings", name); err != nil {
			return err
		}
		if _, err := catalog.Load(name); errors.Is(err, resource.ErrSetting) {
			return err
		}
	}
	return nil
}

// checkAuthResource says when nobody could get in because the auth resource would not be started.
func checkAuthResource(cfg config.Config, catalog *resource.Catalog) error {
	auth := cfg.Game.AuthResource
	if slices.Contains(catalog.Expand(cfg.Game.Resources), auth) {
		return nil // no need to load every resource for its dependencies
	}
	if slices.ContainsFunc(catalog.Plan(cfg.Game.Resources, nil), func(e resource.Entry) bool { return e.Name == auth }) {
		return nil
	}
	return cfg.Errorf([]string{"game", "auth_resource"}, "game.resources does not start %q%s, so nobody could get in",
		auth, spelling.Suggest(auth, slices.DeleteFunc(catalog.Names(), func(name string) bool { return name == auth })))
}

func checkMaps(cfg config.Config, catalog *resource.Catalog) error {
	var owners []string
	plan := slices.DeleteFunc(catalog.Plan(cfg.Game.Resources, nil), func(e resource.Entry) bool { return e.Err != nil })
	for _, entry := range plan {
		if entry.Resource.Map == nil {
			continue
		}
		// Taking it out of the list is not enough while another resource depends on it.
		if i := slices.IndexFunc(plan, func(e resource.Entry) bool { return slices.Contains(e.Resource.Depends, entry.Name) }); i >= 0 {
			entry.Name += " (which " + plan[i].Name + " depends on)"
		}
		owners = append(owners, entry.Name)
	}
	if len(owners) > 1 {
		return cfg.Errorf([]string{"game", "resources"}, "%s each have a map, and only one may run", strings.Join(owners, " and "))
	}
	return nil
}
