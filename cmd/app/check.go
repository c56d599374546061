package app

import (
	"context"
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

// findings is what a check found, also when a fault ended it early.
type findings struct {
	OK        bool     `json:"ok"`
	Resources []string `json:"resources"`
	Replaced  []string `json:"replaced"`
	Problems  []string `json:"problems"`
	Warnings  []string `json:"warnings"`
}

func (f *findings) add(warnings []string, faults ...error) {
	f.Warnings = append(f.Warnings, warnings...)
	for _, fault := range faults {
		if fault != nil && !slices.Contains(f.Problems, fault.Error()) {
			f.Problems = append(f.Problems, fault.Error())
		}
	}
}

func (checkCommand) Run(ctx context.Context, in *invocation) error {
	f := findings{Resources: []string{}, Replaced: []string{}, Problems: []string{}, Warnings: []string{}}
	f.add(misnamedFiles(in.dir), f.check(ctx, in))
	var lines []string
	if f.OK = len(f.Problems) == 0; f.OK {
		lines = append(lines, fmt.Sprintf("The configuration is valid, and so are %d resources: %s.", len(f.Resources), strings.Join(f.Resources, ", ")))
	}
	if len(f.Replaced) > 0 {
		lines = append(lines, "Your own folders replace these bundled resources, so an upgrade leaves them as they are: "+strings.Join(f.Replaced, ", ")+".")
	}
	for _, warning := range f.Warnings {
		lines = append(lines, "Warning: "+warning)
	}
	if in.print(strings.Join(lines, "\n"), f); !f.OK {
		return errors.New(strings.Join(f.Problems, "\ndlmp: "))
	}
	return nil
}

// check returns a fault past which nothing can be checked, and adds the others.
func (f *findings) check(ctx context.Context, in *invocation) error {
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
	if cfg.UDPStaysLocal() {
		warnings = append(warnings, udpStaysLocal)
	}
	_, siteErr := siteTransport(cfg)
	f.add(warnings, checkAuthResource(cfg, catalog), checkMaps(cfg, catalog), certificateErr, siteErr)
	warnings, faults := checkRanked(cfg, catalog)
	f.add(warnings, faults...)
	warnings, faults = checkSavedMaps(in.dir, catalog)
	f.add(warnings, faults...)
	for _, entry := range catalog.Plan(slices.Concat(cfg.Game.Resources, []string{resource.Own}, slices.Sorted(maps.Keys(cfg.Settings)), rankedResources(cfg, catalog)), nil) {
		f.Resources = append(f.Resources, entry.Name)
		if f.add(nil, entry.Err); entry.Resource == nil {
			continue
		}
		if f.add(nil, entry.Resource.Warnings...); entry.Resource.Map != nil {
			f.add(entry.Resource.Map.Notes)
		}
	}
	if f.Replaced = replacedResources(catalog); len(f.Problems) == 0 { // A trial would say them again.
		warnings, faults = checkByTrial(ctx, in.dir, cfg, catalog)
		f.add(warnings, faults...)
	}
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
