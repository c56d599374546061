package number

import (
	"math"
	"strconv"
	"testing"
)

func FuzzANumeralIsNeverNaNAndReadsBack(f *testing.F) {
	for _, seed := range []string{" -0x1F ", "1e999", ".5", "-nan", "1_0", "+zz"} {
		f.Add(seed, uint8(14))
	}
	f.Fuzz(func(t *testing.T, text string, base uint8) {
		if n, ok := Parse(text); ok && !math.IsInf(n, 0) {
			if again, ok := Parse(strconv.FormatFloat(n, 'g', -1, 64)); !ok || again != n {
				t.Fatalf("%q gives %v, and that %v", text, n, again)
			}
		}
		if n, ok := ParseBase(text, 2+int(base)%35); ok && n != math.Trunc(n) {
			t.Fatalf("%q gives %v", text, n)
		}
	})
}
