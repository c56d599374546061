package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"dlmp/gameserver/spelling"
	"dlmp/gameserver/stricttoml"
)

// Load returns the checked configuration of the server in dir: the defaults,
// then its server.toml if it has one, then environ, given as [os.Environ] gives it.
func Load(dir string, environ []string) (Config, error) {
	c := Default()
	if err := c.readFile(filepath.Join(dir, FileName)); err != nil {
		return Config{}, err
	}
	if err := c.readEnvironment(environ); err != nil {
		return Config{}, err
	}
	if err := c.validate(); err != nil {
		return Config{}, err
	}
	c.written = map[string]string{}
	paths := []*string{&c.TLS.CertFile, &c.TLS.KeyFile, &c.TLS.ACMECAFile, &c.Site.CAFile, &c.Match.RelayFile}
	for _, region := range c.Matchmaking.Regions {
		paths = append(paths, &region.TokenFile, &region.CAFile)
	}
	for _, path := range paths {
		if *path != "" && !filepath.IsAbs(*path) {
			joined := filepath.Join(dir, *path)
			c.written[joined], *path = *path, joined
		}
	}
	return c, nil
}

// AsWritten returns one of the configuration's paths as it was before [Load] joined it to the directory.
func (c Config) AsWritten(path string) string { return cmp.Or(c.written[path], path) }

// Errorf returns an error about key, such as {"web", "listen"}, that starts with
// the variable, or the file and line, that set it. A third element may give the
// index of an item in a list. The format may wrap errors with %w.
func (c Config) Errorf(key []string, format string, args ...any) error {
	setting := key[:min(len(key), 2)]
	if len(key) > 0 && key[0] == "matchmaking" {
		setting = key
	}
	if variable := variableOf(setting); c.variables[variable] {
		return fmt.Errorf("%s: %w", variable, fmt.Errorf(format, args...))
	}
	if c.file != nil {
		return c.file.Errorf(key, format, args...)
	}
	return fmt.Errorf("%s: %s: %w", FileName, strings.Join(setting, "."), fmt.Errorf(format, args...))
}

// isSet reports whether the file or a variable gives key a value.
func (c Config) isSet(key ...string) bool {
	return c.variables[variableOf(key)] || c.file != nil && c.file.Has(key)
}

func (c *Config) readFile(path string) error {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("cannot read the configuration: %w", err)
	}
	return c.decode(data)
}

// decode reads the file twice, since a playlist or a region has its defaults only once its id is known.
func (c *Config) decode(data []byte) (err error) {
	if c.file, err = stricttoml.Decode(FileName, data, c); err != nil {
		return err
	}
	if err := c.startTables(); err != nil {
		return err
	}
	_, err = stricttoml.Decode(FileName, data, c)
	return err
}

func (c *Config) readEnvironment(environ []string) error {
	keys := map[string]key{}
	for _, k := range c.keys() {
		keys[variableOf(k.path())] = k
	}
	for _, entry := range environ {
		name, text, _ := strings.Cut(entry, "=")
		k, known := keys[name]
		if !known {
			if err := c.checkStranger(name, keys); err != nil {
				return err
			}
			continue
		}
		if err := parse(strings.TrimSpace(text), k.value); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if c.variables == nil {
			c.variables = map[string]bool{}
		}
		c.variables[name] = true
	}
	return nil
}

// checkStranger refuses a variable that names a section but none of its keys.
// Other DLMP_ variables are left to other programs.
func (c *Config) checkStranger(name string, keys map[string]key) error {
	if strings.HasPrefix(name, "DLMP_SETTINGS_") {
		return fmt.Errorf("unknown variable %s (a resource's settings go in %s)", name, FileName)
	}
	if err := c.checkTableVariable(name); err != nil {
		return err
	}
	var siblings []string
	for _, variable := range slices.Sorted(maps.Keys(keys)) {
		if strings.HasPrefix(name, variableOf([]string{keys[variable].section, ""})) {
			siblings = append(siblings, variable)
		}
	}
	if len(siblings) == 0 {
		// A misspelt section is a typo too, when the rest of the name is one of its keys.
		for _, variable := range slices.Sorted(maps.Keys(keys)) {
			key := strings.TrimPrefix(variable, variableOf([]string{keys[variable].section, ""}))
			written, isKey := strings.CutSuffix(name, "_"+key)
			section, isOurs := strings.CutPrefix(strings.ToLower(written), "dlmp_")
			if isKey && isOurs && spelling.Suggest(section, []string{keys[variable].section}) != "" {
				return fmt.Errorf("unknown variable %s (did you mean %s?)", name, variable)
			}
		}
		return nil
	}
	// The key alone is compared, since the shared prefix makes any two names look near.
	// Of keys with one name, the first declared is suggested.
	byName := map[string]string{}
	for _, k := range slices.Backward(c.keys()) {
		if !strings.Contains(k.section, ".") {
			byName[k.name] = variableOf(k.path())
		}
	}
	typed := strings.SplitN(name, "_", 3)[2]
	if near, ok := spelling.Nearest(typed, slices.Collect(maps.Keys(byName))); ok {
		return fmt.Errorf("unknown variable %s (did you mean %s?)", name, byName[near])
	}
	return fmt.Errorf("unknown variable %s (known: %s)", name, strings.Join(siblings, ", "))
}

// checkTableVariable refuses a stranger that is meant for a playlist or a region. No variable makes one, or a slip in an id would.
func (c *Config) checkTableVariable(name string) error {
	for _, kind := range []string{"playlists", "regions"} {
		prefix := variableOf([]string{"matchmaking", kind, ""})
		if !strings.HasPrefix(name, strings.TrimSuffix(prefix, "S_")) {
			continue
		}
		var rests []string
		for _, k := range c.keys() {
			if rest, ok := strings.CutPrefix(variableOf(k.path()), prefix); ok {
				rests = append(rests, rest)
			}
		}
		_, typed, _ := strings.Cut(strings.TrimPrefix(name, "DLMP_MATCHMAKING_"), "_")
		near, ok := spelling.Nearest(strings.ToLower(typed), rests)
		advice := fmt.Sprintf("the %s are %s, and only %s adds one", kind, strings.Join(c.ids(kind), ", "), FileName)
		if ok {
			advice = "did you mean " + prefix + near + "? " + advice
		}
		return fmt.Errorf("unknown variable %s (%s)", name, advice)
	}
	return nil
}
