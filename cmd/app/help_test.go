package app_test

import (
	"encoding/json"
	"runtime"
	"strings"
	"testing"
)

func TestHelpIsACommandToo(t *testing.T) {
	for line, want := range map[string]string{
		"help": "dlmp <command>", "help backup": "dlmp backup <file>", "--dir help help admin recover": "dlmp admin recover", "help console kick Ada": "dlmp console",
	} {
		if got := succeed(t, strings.Fields(line)...); !strings.HasPrefix(got, "Usage: "+want) {
			t.Errorf("dlmp %s printed %s", line, got)
		}
	}
	refuses(t, `start one with "dlmp serve"`, "console", "help", "--dir", t.TempDir())
}

func TestAWrongUseExitsWith2AndPointsToItsCommandsHelp(t *testing.T) {
	for line, want := range map[string]string{
		"bots --cuont 3": `did you mean "--count"? (see dlmp help bots)`, "admin promote": "(see dlmp help admin promote)", "srve": `"serve", "site"? (see dlmp help)`,
	} {
		if _, stderr, code := dlmp(t, nil, strings.Fields(line)...); code != 2 || !strings.HasSuffix(stderr, want+"\n") {
			t.Errorf("dlmp %s exited with %d: %s", line, code, stderr)
		}
	}
}

func TestTheVersionIsPrintedAsTextOrJSON(t *testing.T) {
	var got struct{ Version, Go, OS, Arch string }
	if err := json.Unmarshal([]byte(succeed(t, "--version", "--json")), &got); err != nil || got.Version == "" {
		t.Fatalf("got %+v, %v", got, err)
	}
	for _, word := range []string{"--version", "version"} {
		if text, want := succeed(t, word), "dlmp "+got.Version+" ("+runtime.Version()+", "+got.OS+"/"+got.Arch+")\n"; text != want {
			t.Errorf("dlmp %s printed %q, want %q", word, text, want)
		}
	}
	refuses(t, "no server is running", "console", "--json", "--dir", t.TempDir(), "say", "--version")
}
