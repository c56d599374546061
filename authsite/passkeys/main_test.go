package passkeys_test

import (
	"testing"

	"dlmp/authsite/database/dbtest"
)

func TestMain(m *testing.M) { dbtest.Main(m) }
