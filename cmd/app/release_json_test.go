package app_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"dlmp/gameserver/client"
)

// printedNames runs each command with --json, in a state in which its lists have rows, and names the members with their types.
func printedNames(t *testing.T) (names []string) {
	s, out := startServer(t, files{
		"resources/broken/resource.toml":     "scripts = ['s.lua']",
		"resources/broken/s.lua":             "error('no')",
		"resources/failing/resource.toml":    "",
		"resources/failing/tests/a_test.lua": "dlmp.test.case('a', function() print('said') error('no') end)",
		"resources/radio/resource.toml":      "scripts = ['s.lua']",
		"resources/radio/s.lua":              "dlmp.events.on('player_spawned', function(p) dlmp.voice.join(p, dlmp.voice.create_channel('Radio')) end)",
		"fails.lua":                          "print('said') error('no')",
	}), t.TempDir()
	run := func(command string, args ...string) {
		stdout, stderr, _ := dlmp(t, nil, slices.Concat([]string{"--json", "--dir", s.Dir}, strings.Fields(command), args)...)
		var value any
		must(0, json.Unmarshal([]byte(stdout), &value))
		found := members("json "+command+" ", value)
		if !slices.ContainsFunc(found, func(name string) bool {
			return command == "no-such-command" || !strings.HasSuffix(name, " .error string")
		}) {
			t.Errorf("dlmp %s printed no result: %s%s", command, stdout, stderr)
		}
		names = append(names, found...)
	}
	ada := s.Join("Ada")
	s.Console("give", "Ada", "rifle")
	s.Console("restart-daily", "04:00", "UTC", "Nightly")
	s.Console("restart-server", "60", "Update")
	poll(t, "a suspect", func() bool {
		must(0, ada.Move(func(p client.Pose) client.Pose { p.Position[0] += 60; return p }))
		return strings.Contains(s.Console("suspects"), "Ada")
	})
	s.Console("vehicle-give", "Ada", "car")
	for command := range strings.FieldsSeq("help status players resources profile config restart-plan map games weapons models vehicles voice voice-channels suspects anticheat") {
		run("console " + command)
	}
	run("console weapons Ada")
	run("console time", "12:00")
	run("console say", "hello")
	run("console vehicle-create", "car", "0", "0", "50")

	backup, games := filepath.Join(out, "backup.tar.gz"), filepath.Join(out, "run.json")
	run("admin promote", "Ada")
	for _, command := range []string{"admin owners", "admin recover", "admin enrol", "admin rotate-keys", "--version", "stubs", "no-such-command"} {
		run(command)
	}
	run("bots", "--count", "1", "--duration", "1ms")
	run("admin ban", "Ada", "Testing", "--duration", "1h")
	run("admin unban", "Ada")
	run("backup", backup)
	run("restore", backup, "--dir", filepath.Join(out, "restored"))
	run("check", "--dir", filepath.Join(out, "restored"))
	run("new", "fresh")
	run("test", "failing")
	run("lua", filepath.Join(s.Dir, "fails.lua"))
	run("export", filepath.Join(releasesFolder, "001", "map.json"), "-o", games)
	run("import", games, "-o", filepath.Join(out, "map.json"))
	return append(names, announcedNames()...)
}

// members leaves out the type of a null, which may have another at another time.
func members(path string, value any) (names []string) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			names = append(names, members(path+"[]", item)...)
		}
	case map[string]any:
		for key, member := range value {
			kind := map[string]string{"string": " string", "float64": " number", "bool": " boolean", "[]interface {}": " array", "map[string]interface {}": " object"}
			names = append(append(names, path+"."+key+kind[fmt.Sprintf("%T", member)]), members(path+"."+key, member)...)
		}
	}
	return names
}

// announcedNames reads the source of the commands that run until they are stopped, since some members need a LAN or a cluster.
func announcedNames() (names []string) {
	for command, files := range map[string][]string{"serve": {"banner", "invite"}, "match": {"match", "match_api"}, "preview": {"preview"}} {
		for _, file := range files {
			for line := range strings.Lines(source("cmd/app/" + file + ".go")) {
				if names = append(names, matches(`links\["(\w+)"\]`, line, "json "+command+" .")...); strings.Contains(line, "map[string]") {
					names = append(names, matches(`"(\w+)": `, line, "json "+command+" .")...)
				}
			}
		}
	}
	return names
}
