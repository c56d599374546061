package moderation_test

import (
	"testing"

	"dlmp/authsite/moderation"
)

func FuzzARangeHasOneNormalForm(f *testing.F) {
	for _, seed := range []string{" 203.0.113.9 ", "10.1.2.3/8", "::ffff:10.0.0.1/104", "fe80::1%eth0", "2001:db8::1/128", "::ffff:0:0/95"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		r, err := moderation.ParseRange(typed)
		if err != nil {
			return
		}
		if again, err := moderation.ParseRange(r.String()); err != nil || again != r || r != r.Masked() || r.Addr().Is4In6() {
			t.Fatalf("%q gives %v, and that gives %v, %v", typed, r, again, err)
		}
	})
}
