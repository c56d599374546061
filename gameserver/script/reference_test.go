package script_test

import (
	"flag"
	"os"
	"testing"

	"dlmp/gameserver/script"
)

var update = flag.Bool("update", false, "rewrite docs/sdk.md")

func TestTheReferenceIsCurrent(t *testing.T) {
	const path = "../../docs/sdk.md"
	if *update {
		if err := os.WriteFile(path, []byte(script.Reference()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if written, err := os.ReadFile(path); err != nil || string(written) != script.Reference() {
		t.Errorf("docs/sdk.md is stale (%v); run make generate", err)
	}
}
