package main

import (
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"
)

// providers matches the modules, hosts and annotations of cloud providers.
var providers = regexp.MustCompile(`(?i)aws-sdk|amazonaws\.com|gamelift|azure-sdk|azure\.com|azurecr|playfab|cloud\.google\.com|google\.golang\.org/api\b|googleapis\.com|gke\.io|` +
	`digitalocean|hetzner|hcloud|linode|oraclecloud|oci-go-sdk|scaleway|vultr|alibabacloud|cloudflare-go|169\.254\.169\.254|metadata\.google`)

func TestNoCloudProviderAppearsInTheCodeOrInTheDeploymentsBase(t *testing.T) {
	tree := os.DirFS("../..")
	for _, root := range []string{"go.mod", "cmd", "gameserver", "authsite", "views", "web", "resources", "migrations", "docs/deploy/base"} {
		err := fs.WalkDir(tree, root, func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || strings.HasSuffix(name, "_test.go") || strings.Contains(name, "/testdata/") {
				return err
			}
			text, err := fs.ReadFile(tree, name)
			if found := providers.Find(text); found != nil {
				t.Errorf("%s has %q, which belongs in an overlay", name, found)
			}
			return err
		})
		if err != nil {
			t.Error(err)
		}
	}
}
