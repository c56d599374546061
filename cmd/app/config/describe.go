package config

import (
	_ "embed"
	"fmt"
	"reflect"
	"strconv"
	"strings"
)

//go:embed reference.md
var referenceIntro string

const commentWidth = 80

// Template returns the server.toml of a new server. Its keys are commented out,
// so that a server follows the defaults of the version that it runs.
func Template() []byte {
	text := []byte(`# Downlink's configuration. Each key shows its default: to change one, remove the
# "#" before it and restart. "dlmp check" finds mistakes without starting.
# A variable such as DLMP_GAME_MAX_PLAYERS overrides the key of that name.
`)
	defaults, section := Default(), ""
	for _, k := range defaults.keys() {
		if strings.Contains(k.section, ".") {
			continue
		}
		if k.section != section {
			section = k.section
			text = fmt.Appendf(text, "\n[%s]\n", section)
		}
		doc := k.tag.Get("doc")
		if allowed := k.allowed(); allowed != "" {
			doc += " (" + allowed + ")"
		}
		text = fmt.Appendf(text, "\n%s\n#%s = %s\n", comment(doc), k.name, literal(k.value))
	}
	return append(text, `
# Ranked play has the playlists duel and doubles, and the regions eu and na.
# Naming any playlist here replaces both, and so does naming any region.
# docs/configuration.md lists their keys.
#
#   [matchmaking.playlists.trios]
#   name = "Trios"
#   team_size = 3

# A resource reads its own settings from a table that has its name:
#
#   [settings.shop]
#   kill_reward = 50
`...)
}

// Reference returns the text of docs/configuration.md.
func Reference() []byte {
	text := []byte(referenceIntro)
	defaults, section := Default(), ""
	for _, k := range defaults.keys() {
		if path := k.path(); len(path) > 2 {
			if path[2] != defaultIDs[path[1]][0] {
				continue // the first playlist and the first region stand for all
			}
			k.section = path[0] + "." + path[1] + ".ID"
			if k.name == "name" {
				k.value = reflect.ValueOf("ID")
			}
		}
		if k.section != section {
			section = k.section
			text = fmt.Appendf(text, "\n## `[%s]`\n\n| Key and variable | Default | Allowed | Meaning |\n|---|---|---|---|\n", section)
		}
		text = fmt.Appendf(text, "| `%s`<br>`%s` | `%s` | %s | %s |\n",
			k.name, variableOf(k.path()), literal(k.value), k.allowed(), k.tag.Get("doc"))
	}
	return text
}

// literal spells a default in TOML.
func literal(value reflect.Value) string {
	if value.Kind() == reflect.Slice {
		items := make([]string, value.Len())
		for i := range items {
			items[i] = literal(value.Index(i))
		}
		return "[" + strings.Join(items, ", ") + "]"
	}
	switch value.Interface().(type) {
	case string, fmt.Stringer:
		return strconv.Quote(fmt.Sprint(value))
	default:
		return fmt.Sprint(value)
	}
}

func comment(text string) string {
	lines := []string{"#"}
	for word := range strings.FieldsSeq(text) {
		if len(lines[len(lines)-1])+1+len(word) > commentWidth {
			lines = append(lines, "#")
		}
		lines[len(lines)-1] += " " + word
	}
	return strings.Join(lines, "\n")
}
