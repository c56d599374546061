package pattern

import "testing"

type stopped struct{}

type budget struct{ left int }

func (b *budget) Work(steps int) {
	if b.left -= steps; b.left < 0 {
		panic(stopped{})
	}
}

func (*budget) Fail(string) { panic(stopped{}) }

func FuzzAMatchLiesInItsSubjectOrIsStoppedByItsHost(f *testing.F) {
	f.Add("key = (a(b))", "(%w+)%s*=%s-()(%b())$")
	f.Add("aa]b", "%f[%a](a)%1[]^-b]?")
	f.Add("aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", ".*.*.*.*.*.*.*.*b")
	f.Add("a", "[a%")
	f.Fuzz(func(t *testing.T, subject, pattern string) {
		defer func() {
			if why := recover(); why != nil && why != (stopped{}) {
				panic(why)
			}
		}()
		m := Matcher{Host: &budget{100_000}, Subject: subject, Pattern: pattern}
		start, end, found := m.Find(0, false)
		if !found {
			return
		}
		for _, c := range append(m.Captures(), Capture{start, end - start}) {
			if c.Start < start || c.Length < Unclosed || c.Start+max(c.Length, 0) > end || end > len(subject) {
				t.Fatalf("the match from %d to %d has %+v", start, end, c)
			}
		}
	})
}
