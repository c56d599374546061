package views

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/a-h/templ"
)

// Component makes a view's content from the state that Lua gave it. State holds bool, int64, float64, string,
// []any and map[string]any, and must not be changed. Any goroutine may call a component, and several may at once.
// Viewers whose states become equal in one step share one call, so the content must follow from the state alone.
type Component func(state map[string]any) (templ.Component, error)

// Components are compiled-in views by name. A manifest picks one with `component = "name"`.
type Components map[string]Component

// Typed adapts a templ component that takes a struct. The state fills the struct as encoding/json would.
func Typed[S any](component func(S) templ.Component) Component {
	return func(state map[string]any) (templ.Component, error) {
		data, err := appendJSON(nil, state, "null")
		if err != nil {
			return nil, err
		}
		var typed S
		err = json.Unmarshal(data, &typed)
		if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			return nil, fmt.Errorf("the state's %s is a %s, which this view cannot show there", mismatch.Field, mismatch.Value)
		}
		return component(typed), err
	}
}

// maxWrites bounds the work of a render, also of one that writes nothing but empty text.
const maxWrites = 200_000

// maxRenderTime ends a render whose steps are few but slow.
const maxRenderTime = 5 * time.Second

// Render returns the HTML of a component, which may have at most limit bytes. A panic becomes an error.
func Render(component Component, state map[string]any, limit int) (html string, err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("the component panicked: %v", r)
		}
	}()
	content, err := component(state)
	if err != nil {
		return "", err
	}
	out := boundedText{limit: limit, deadline: time.Now().Add(maxRenderTime)}
	err = content.Render(context.Background(), &out)
	return out.text.String(), err
}

type boundedText struct {
	text          strings.Builder
	limit, writes int
	deadline      time.Time
}

func (b *boundedText) Write(p []byte) (int, error) {
	if b.text.Len()+len(p) > b.limit {
		return 0, fmt.Errorf("the HTML is over the limit of %d KiB", b.limit>>10)
	}
	if b.writes++; b.writes > maxWrites {
		return 0, fmt.Errorf("the template took more than %d steps", maxWrites)
	}
	if b.writes%64 == 0 && time.Now().After(b.deadline) {
		return 0, fmt.Errorf("the template took more than %v", maxRenderTime)
	}
	return b.text.Write(p)
}
