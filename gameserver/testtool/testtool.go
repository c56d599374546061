// Package testtool ends a test that lacks a program. Only tests and their harnesses import it.
package testtool

import (
	"os"
	"testing"
)

// Missing skips the test with advice on what to install, or fails it when CI is "true".
// Since go test shows a skip only with -v, the advice also goes to the file that SKIPPED_TESTS names, which make test prints.
func Missing(t testing.TB, advice string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatal(advice)
	}
	if file, err := os.OpenFile(os.Getenv("SKIPPED_TESTS"), os.O_WRONLY|os.O_APPEND, 0); err == nil {
		_, _ = file.WriteString("skipped: " + advice + "\n")
		_ = file.Close()
	}
	t.Skip(advice)
}
