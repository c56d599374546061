package bridge

import (
	"errors"
	"fmt"
	"reflect"
	"sync"
	"sync/atomic"
	"testing"

	"pgregory.net/rapid"

	"dlmp/gameserver/protocol"
)

// screen is a viewer's end: the contents that it was sent.
type screen []string

func (s *screen) Backlog() int { return 0 }

func (s *screen) Send(m protocol.Message) {
	if state, ok := m.(*protocol.ViewState); ok {
		*s = append(*s, state.Content)
	}
}

// stage is a bridge whose batches all run at once, with one view that spells its state out.
type stage struct {
	*Bridge
	view     *View
	work     []func() func()
	renders  atomic.Int32
	failures int
}

func spell(value any) string {
	text := fmt.Sprintf("%T(", value)
	switch v := value.(type) {
	case map[string]any:
		spelled := map[string]string{}
		for key, item := range v {
			spelled[key] = spell(item)
		}
		return text + fmt.Sprintf("%q)", spelled)
	case []any:
		for _, item := range v {
			text += spell(item)
		}
		return text + ")"
	}
	return text + fmt.Sprintf("%#v)", value)
}

func newStage() *stage {
	s := &stage{}
	s.Bridge = New(func(work func() func()) { s.work = append(s.work, work) }, func(*View, error) { s.failures++ })
	s.view = &View{Render: func(state map[string]any) (string, error) {
		if s.renders.Add(1); state["broken"] == true {
			return "", errors.New("broken")
		}
		return spell(state), nil
	}}
	return s
}

func (s *stage) open(state map[string]any) (*Open, *screen) {
	out := &screen{}
	viewer := s.NewViewer(1, out)
	_ = viewer.Open(s.view, state) // a first view always opens
	return viewer.open[0], out
}

func (s *stage) step() {
	s.Flush()
	thens := make([]func(), len(s.work))
	var running sync.WaitGroup
	for i, work := range s.work {
		running.Go(func() { thens[i] = work() })
	}
	running.Wait()
	s.work = nil
	for _, then := range thens {
		then()
	}
}

// alike draws from so few values that many states are equal, and many more differ only in type or in where a part ends.
func alike(depth int) *rapid.Generator[any] {
	leaf := rapid.SampledFrom([]any{nil, true, false, int64(0), int64(1), 1.0, "", "1", "a", "t", "]", "s\x01a", int32(1), int32(2)})
	if depth == 0 {
		return leaf
	}
	return rapid.OneOf(leaf, rapid.SliceOfN(alike(depth-1), 0, 2).AsAny(), alikeState(depth-1).AsAny())
}

func alikeState(depth int) *rapid.Generator[map[string]any] {
	return rapid.MapOfN(rapid.SampledFrom([]string{"", "a", "at"}), alike(depth), 0, 2)
}

func TestEachViewerIsShownItsOwnStateHoweverAlikeTheOthersAre(t *testing.T) {
	states := rapid.SliceOfN(alikeState(2), 2*batchSize+1, 3*batchSize)
	for seed := range 10 {
		s, want := newStage(), map[*screen]string{}
		for _, state := range states.Example(seed) {
			_, out := s.open(state)
			want[out] = spell(state)
		}
		s.step()
		for out, content := range want {
			if !reflect.DeepEqual(*out, screen{content}) {
				t.Fatalf("a viewer was shown %q, want %q", *out, content)
			}
		}
		if int(s.renders.Load()) == len(want) {
			t.Fatal("no render was shared")
		}
	}
}

func TestEqualStatesAreRenderedOnceAndOnlyWithinTheirView(t *testing.T) {
	s := newStage()
	for i := range 5 * batchSize {
		s.open(map[string]any{"team": int64(i % 2), "rows": []any{"a", map[string]any{"x": 1.5, "y": true}}})
	}
	s.view = &View{Render: func(map[string]any) (string, error) { return "another view", nil }}
	_, out := s.open(map[string]any{"team": int64(0), "rows": []any{"a", map[string]any{"x": 1.5, "y": true}}})
	if s.step(); s.renders.Load() != 2 || !reflect.DeepEqual(*out, screen{"another view"}) {
		t.Errorf("%d renders for two states; the other view shows %q", s.renders.Load(), *out)
	}
}

func TestAnUpdateReachesNobodyElseWhoWasGivenTheSameChanges(t *testing.T) {
	s, changes := newStage(), map[string]any{"total": int64(1)}
	first, _ := s.open(nil)
	second, out := s.open(nil)
	if err := errors.Join(first.Update(changes), second.Update(changes), first.Update(map[string]any{"total": nil, "secret": "x"})); err != nil {
		t.Fatal(err)
	}
	if s.step(); !reflect.DeepEqual(*out, screen{spell(map[string]any{"total": int64(1)})}) {
		t.Errorf("the second was shown %q", *out)
	}
}

func TestASharedFailureLeavesEachViewerWithWhatItHad(t *testing.T) {
	s, good, broken := newStage(), map[string]any{"broken": false}, map[string]any{"broken": true}
	old, oldScreen := s.open(good)
	s.step()
	_, newScreen := s.open(broken)
	for _, state := range []map[string]any{broken, good} {
		if err := old.Update(state); err != nil {
			t.Fatal(err)
		}
		s.step()
	}
	if len(*oldScreen) != 1 || len(*newScreen) != 1 || (*newScreen)[0] == (*oldScreen)[0] || s.failures != 2 {
		t.Errorf("after %d failures they were shown %q and %q", s.failures, *oldScreen, *newScreen)
	}
}
