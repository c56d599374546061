package accounts

import (
	"reflect"
	"testing"
	"unicode/utf8"
)

func FuzzAStoredHashIsAffordableAndReadsBack(f *testing.F) {
	h := passwordHash{memoryKiB: 19 << 10, passes: 2, lanes: 1, salt: make([]byte, 16), sum: make([]byte, sumSize)}
	f.Add(h.phc())
	f.Add(phcPrefix + "m=4294967295,t=0,p=256$$")
	f.Fuzz(func(t *testing.T, phc string) {
		h, err := parseHash(phc)
		if err != nil {
			return
		}
		if again, err := parseHash(h.phc()); err != nil || !reflect.DeepEqual(again, h) || h.memoryKiB > 1<<20 || h.passes == 0 || h.lanes == 0 {
			t.Fatalf("%q gives %+v, and that %+v, %v", phc, h, again, err)
		}
	})
}

func FuzzACleanPasswordStaysTheSameWhenTypedAgain(f *testing.F) {
	for _, seed := range []string{" correct horse ", "ｐａｓｓｗｏｒｄ e\u0301\ufb01", "\xff1234567890"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		password, err := cleanPassword(typed)
		if err != nil {
			return
		}
		length := utf8.RuneCountInString(password)
		if again, _ := cleanPassword(password); again != password || length < MinPasswordLength || length > MaxPasswordLength {
			t.Fatalf("%+q gives %+q, and that gives %+q", typed, password, again)
		}
	})
}
