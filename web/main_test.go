package web_test

import (
	"testing"

	"dlmp/web/browsertest"
)

func TestMain(m *testing.M) {
	defer browsertest.Reuse()()
	m.Run()
}
