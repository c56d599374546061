package resource

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"

	"dlmp/gameserver/bridge"
	"dlmp/gameserver/facade"
	"dlmp/gameserver/protocol"
	"dlmp/gameserver/spelling"
	"dlmp/gameserver/stricttoml"
)

// ManifestName is the file that makes a folder a resource.
const ManifestName = "resource.toml"

type manifest struct {
	Description string                    `toml:"description"`
	Depends     []string                  `toml:"depends"`
	Scripts     []string                  `toml:"scripts"`
	Map         string                    `toml:"map"`
	Settings    map[string]any            `toml:"settings"`
	Permissions map[string]string         `toml:"permissions"`
	Actions     map[string]actionManifest `toml:"actions"`
	Views       map[string]viewManifest   `toml:"views"`
}

type actionManifest struct {
	Label        string `toml:"label"`
	SuggestedKey string `toml:"suggested_key"`
	Context      string `toml:"context"`
	Focuses      string `toml:"focuses"`
	Prefill      string `toml:"prefill"`
	Talks        string `toml:"talks"`
	Ranked       bool   `toml:"ranked"`
}

type viewManifest struct {
	Template  string `toml:"template"`
	Component string `toml:"component"`
	Kit       string `toml:"kit"`
	Bundle    string `toml:"bundle"`

	Partials []string `toml:"partials"`
	Styles   []string `toml:"styles"`
	Scripts  []string `toml:"scripts"`
	Files    []string `toml:"files"`

	Title      string  `toml:"title"`
	Place      string  `toml:"place"`
	Width      uint16  `toml:"width"`
	Height     uint16  `toml:"height"`
	Focus      bool    `toml:"focus"`
	Chat       bool    `toml:"chat"`
	CloseAfter float64 `toml:"close_after"`

	Admin *adminManifest `toml:"admin"`

	Actions map[string]bridge.Schema `toml:"actions"`
	Rates   map[string]float64       `toml:"rates"`
	Sample  map[string]any           `toml:"sample"`
}

var (
	resourceName = regexp.MustCompile(`^[a-z][a-z0-9_-]{0,39}$`)
	partName     = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_-]{0,39}$`)
)

// CheckName says what is wrong with a resource's name, which also names its folder, its URLs and its storage.
func CheckName(name string) error {
	if !resourceName.MatchString(name) {
		return fmt.Errorf("%q is not a resource's name: use up to 40 of a-z, 0-9, _ and -, starting with a letter", name)
	}
	return nil
}

// checkPart checks the name of an action, view, context or field: the last element of key.
func (l *loader) checkPart(key ...string) error {
	if !partName.MatchString(key[len(key)-1]) {
		return l.source.Errorf(key, "a name is up to 40 letters, digits, _ and -, starting with a letter")
	}
	return nil
}

func (l *loader) readManifest() error {
	data, err := l.read(ManifestName)
	if err != nil {
		return err
	}
	if l.source, err = stricttoml.Decode(l.label(ManifestName), data, &l.manifest); err != nil {
		return err
	}
	for _, key := range []string{"depends", "scripts"} {
		if l.source.Has([]string{"settings", key}) && !l.source.Has([]string{key}) {
			l.warnings = append(l.warnings, l.source.Errorf([]string{"settings", key}, "this is a setting where it stands; move it above the first [section]"))
		}
	}
	for i, name := range l.manifest.Depends {
		if err := CheckName(name); err != nil {
			return l.source.Errorf([]string{"depends", strconv.Itoa(i)}, "%w", err)
		}
	}
	return nil
}

func (l *loader) loadActions(r *Resource) error {
	for _, name := range sortedKeys(l.manifest.Actions) {
		a := l.manifest.Actions[name]
		if err := l.checkPart("actions", name); err != nil {
			return err
		}
		fault := func(key, format string, args ...any) error {
			return l.source.Errorf([]string{"actions", name, key}, format, args...)
		}
		info := protocol.ActionInfo{
			Name:    r.Name + "." + name,
			Label:   protocol.Line(cmp.Or(a.Label, name), protocol.MaxLabel),
			Context: cmp.Or(a.Context, protocol.PlayContext),
			Prefill: a.Prefill,
		}
		var err error
		if info.Key, err = keyCode(a.SuggestedKey); err != nil {
			return fault("suggested_key", "%w", err)
		}
		if !partName.MatchString(info.Context) {
			return fault("context", "a name is up to 40 letters, digits, _ and -, starting with a letter")
		}
		if len(a.Prefill) > protocol.MaxName {
			return fault("prefill", "is over the limit of %d bytes", protocol.MaxName)
		}
		talks := facade.Talks(a.Talks)
		if talks != "" && talks != facade.TalksNear && talks != facade.TalksChannel {
			return fault("talks", "must be %q or %q", facade.TalksNear, facade.TalksChannel)
		}
		if a.Focuses != "" {
			if _, ok := l.manifest.Views[a.Focuses]; !ok {
				return fault("focuses", "there is no view %q%s", a.Focuses, spelling.Suggest(a.Focuses, sortedKeys(l.manifest.Views)))
			}
			if l.manifest.Views[a.Focuses].Admin != nil {
				return fault("focuses", "%s is an admin page, which no player can have open", a.Focuses)
			}
			info.Focuses = r.Name + "." + a.Focuses
		}
		r.Actions = append(r.Actions, facade.Action{Resource: r.Name, Name: name, Info: info, Talks: talks, Ranked: a.Ranked})
	}
	return nil
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
