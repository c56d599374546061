package sandbox_test

import (
	"fmt"
	"strings"
	"testing"

	"dlmp/gameserver/script/sandbox"
)

func TestOnlyARecentAndUnchangedFileIsSparedCompiling(t *testing.T) {
	compile := func(name, source string) *sandbox.Chunk {
		t.Helper()
		chunk, err := sandbox.Compile(name, []byte(source))
		if err != nil {
			t.Fatal(err)
		}
		return chunk
	}
	for after, c := range map[string]struct {
		meanwhile func()
		spared    bool
	}{
		"nothing":      {func() {}, true},
		"a change":     {func() { compile("kept.lua", "return 2") }, false},
		"a large file": {func() { compile("large.lua", strings.Repeat(" ", sandbox.MaxSource)) }, false},
		"many files": {func() {
			for i := range 512 {
				compile(fmt.Sprint(i, ".lua"), "")
			}
		}, false},
	} {
		first := compile("kept.lua", "return 1")
		c.meanwhile()
		if spared := compile("kept.lua", "return 1") == first; spared != c.spared {
			t.Errorf("after %s, the chunk was reused: %v", after, spared)
		}
	}
	if compile("one.lua", "return 1") == compile("other.lua", "return 1") {
		t.Error("two files share a chunk, and so the name in their errors")
	}
}
