package luatest_test

import (
	"flag"
	"os"
	"testing"

	"dlmp/cmd/app/luatest"
	"dlmp/gameserver/script"
)

var update = flag.Bool("update", false, "rewrite the references")

func TestTheReferenceIsCurrent(t *testing.T) {
	for name, text := range map[string]string{"sdk.md": script.Reference(), "sdk-test.md": luatest.Reference()} {
		path := "../../../docs/" + name
		if *update {
			if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if written, err := os.ReadFile(path); err != nil || string(written) != text {
			t.Errorf("docs/%s is stale (%v); run make generate", name, err)
		}
	}
}
