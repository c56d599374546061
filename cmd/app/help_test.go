package app_test

import (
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
