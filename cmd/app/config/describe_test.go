package config_test

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"testing"

	"dlmp/cmd/app/config"
)

var update = flag.Bool("update", false, "rewrite docs/configuration.md")

func TestTheReferenceIsCurrent(t *testing.T) {
	const path = "../../../docs/configuration.md"
	if *update {
		if err := os.WriteFile(path, config.Reference(), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(path); err != nil || !bytes.Equal(got, config.Reference()) {
		t.Error(`docs/configuration.md is stale: run "go generate ./cmd/app/config"`)
	}
}

func TestTheReferencesExamplesAreValid(t *testing.T) {
	tlsPage, err := os.ReadFile("../../../docs/tls.md")
	if err != nil {
		t.Fatal(err)
	}
	rolesPage, err := os.ReadFile("../../../docs/matchmaking-roles.md")
	if err != nil {
		t.Fatal(err)
	}
	examples := regexp.MustCompile("(?s)```toml\n(.*?)```").FindAllSubmatch(slices.Concat(config.Reference(), tlsPage, rolesPage), -1)
	if len(examples) == 0 {
		t.Fatal("found no examples")
	}
	for _, example := range examples {
		mustLoad(t, string(example[1]))
	}
}

func TestTheTemplateShowsTheDefaults(t *testing.T) {
	values := func(c config.Config) string { return fmt.Sprint(c.Server, c.Web, c.TLS, c.Game, c.Limits, c.Log) }
	uncommented := regexp.MustCompile(`(?m)^#(\w)`).ReplaceAll(config.Template(), []byte("$1"))
	if !bytes.Contains(uncommented, []byte("\npreauth_timeout = \"5m\"\n")) {
		t.Errorf("no keys in:\n%s", uncommented)
	}
	for _, file := range [][]byte{config.Template(), uncommented} {
		if got, want := values(mustLoad(t, string(file))), values(config.Default()); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}
