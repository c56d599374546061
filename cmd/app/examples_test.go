package app

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
)

func TestEveryCommandsHelpEndsInExamplesThatParseAsThatCommand(t *testing.T) {
	parser := func() *kong.Kong { return new(invocation).parser(t.Context(), &commandLine{}) }
	names := []string{""}
	for _, command := range parser().Model.Leaves(true) {
		names = append(names, commandName(command))
	}
	if slices.Sort(names); !slices.Equal(names, slices.Sorted(maps.Keys(examples))) {
		t.Fatalf("the commands are %q, and there are examples for %q", names, slices.Sorted(maps.Keys(examples)))
	}
	for _, name := range append(names, "admin", "match") {
		var help strings.Builder
		code := Run(t.Context(), Options{}, Process{Args: strings.Fields("help " + name), Stdout: &help, Stderr: &help})
		_, shown, _ := strings.Cut(help.String(), "\nExamples:\n")
		if code != 0 || shown == "" {
			t.Errorf("dlmp help %s exited with %d and printed %s", name, code, help.String())
		}
		for line := range strings.Lines(shown) {
			words, isExample := strings.CutPrefix(line, "  dlmp ")
			if !isExample || strings.HasPrefix(words, "help ") {
				continue
			}
			parsed, err := parser().Parse(withConsoleWordsLast(strings.Fields(words)))
			if err != nil || !strings.HasPrefix(commandName(parsed.Selected()), name) {
				t.Errorf("the help of %q has dlmp %s: %v", name, words, err)
			}
		}
	}
}
