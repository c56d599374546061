package main

import (
	"bytes"
	"io/fs"
	"os"
	"strings"
	"testing"
)

// providers are parts of the modules, hosts and annotations of cloud providers.
var providers = strings.Fields(`aws-sdk amazonaws.com gamelift azure-sdk azure.com azurecr playfab cloud.google.com google.golang.org/api googleapis.com gke.io
	digitalocean hetzner hcloud linode oraclecloud oci-go-sdk scaleway vultr alibabacloud cloudflare-go 169.254.169.254 metadata.google`)

func TestNoCloudProviderAppearsInTheCodeOrInTheDeploymentsBase(t *testing.T) {
	tree := os.DirFS("../..")
	for _, root := range []string{"go.mod", "cmd", "gameserver", "authsite", "views", "web", "resources", "migrations", "docs/deploy/base"} {
		err := fs.WalkDir(tree, root, func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || strings.HasSuffix(name, "_test.go") || strings.Contains(name, "/testdata/") {
				return err
			}
			text, err := fs.ReadFile(tree, name)
			for _, word := range providers {
				if bytes.Contains(text, []byte(word)) {
					t.Errorf("%s has %q, which belongs in an overlay", name, word)
				}
			}
			return err
		})
		if err != nil {
			t.Error(err)
		}
	}
}
