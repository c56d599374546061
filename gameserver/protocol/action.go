package protocol

// PlayContext is at the bottom of every player's stack of contexts.
const PlayContext = "play"

// Actions replaces the list of actions that the player can bind keys to.
type Actions struct {
	List []ActionInfo
}

func (m *Actions) code(c *coder) { list(c, &m.List, MaxActions, (*ActionInfo).code) }

// ActionInfo describes an action.
type ActionInfo struct {
	Name    string // "resource.action"
	Label   string
	Context string
	Key     string // the suggested key as a KeyboardEvent.code, or ""
	Focuses string // the name of a view that the client focuses at once when it is open, or ""
	Prefill string // text with which that view's chat field then starts
}

func (a *ActionInfo) code(c *coder) {
	c.text(&a.Name, MaxName)
	c.text(&a.Label, MaxLabel)
	c.text(&a.Context, MaxName)
	c.text(&a.Key, MaxName)
	c.text(&a.Focuses, MaxName)
	c.text(&a.Prefill, MaxName)
}

// Contexts replaces the contexts that lie above [PlayContext], lowest first. The topmost that binds a key takes it.
type Contexts struct {
	Stack []string
}

func (m *Contexts) code(c *coder) {
	list(c, &m.Stack, MaxContexts, func(name *string, c *coder) { c.text(name, MaxName) })
}

// Action says that the key bound to an action went down or up.
type Action struct {
	Name    string
	Pressed bool
}

func (m *Action) code(c *coder) {
	c.text(&m.Name, MaxName)
	c.flag(&m.Pressed)
}
