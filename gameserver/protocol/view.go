package protocol

// ViewOpen opens a view. Repeated for an open one, it updates these fields.
type ViewOpen struct {
	View   uint32 // never reused in a session
	Name   string // "resource.view"
	Title  string
	URL    string // of the frame's document, relative to the server; when it changes, the frame reloads
	Styles string // when it changes, the frame reloads its stylesheets
	Place  string // "center", "full", or an edge or corner such as "top" or "bottom-left"
	Width  uint16 // in CSS pixels
	Height uint16 // 0 fits the content
	Focus  bool   // it takes keyboard and pointer until it closes
	Chat   bool   // it shows chat lines and notices, and may send chat and commands
	Static bool   // its state is JSON for its own script, and not HTML
}

func (m *ViewOpen) code(c *coder) {
	c.varint(&m.View)
	c.text(&m.Name, MaxName)
	c.text(&m.Title, MaxLabel)
	c.text(&m.URL, MaxURL)
	c.text(&m.Styles, MaxName)
	c.text(&m.Place, MaxName)
	c.u16(&m.Width)
	c.u16(&m.Height)
	c.flag(&m.Focus)
	c.flag(&m.Chat)
	c.flag(&m.Static)
}

// ViewState replaces all that a view shows.
type ViewState struct {
	View    uint32
	Content string // HTML, or JSON for a static view
}

func (m *ViewState) code(c *coder) {
	c.varint(&m.View)
	c.text(&m.Content, MaxViewContent)
}

// ViewAction submits one of a view's declared actions.
type ViewAction struct {
	View   uint32
	ID     string // random, and the same when the client sends it again
	Name   string
	Fields string // a JSON object
}

func (m *ViewAction) code(c *coder) {
	c.varint(&m.View)
	c.text(&m.ID, MaxActionID)
	c.text(&m.Name, MaxName)
	c.text(&m.Fields, MaxViewFields)
}

// ViewResult answers a [ViewAction]. With no errors, it succeeded.
type ViewResult struct {
	View   uint32
	ID     string
	Errors []FieldError
}

func (m *ViewResult) code(c *coder) {
	c.varint(&m.View)
	c.text(&m.ID, MaxActionID)
	list(c, &m.Errors, MaxFieldErrors, (*FieldError).code)
}

// FieldError is what is wrong with one field or, when Field is "", with the action as a whole.
type FieldError struct {
	Field, Message string
}

func (e *FieldError) code(c *coder) {
	c.text(&e.Field, MaxName)
	c.text(&e.Message, MaxText)
}

// ViewDismiss says that the player closed a view that had taken focus.
type ViewDismiss struct {
	View uint32
}

func (m *ViewDismiss) code(c *coder) { c.varint(&m.View) }

// ViewClose closes a view.
type ViewClose struct {
	View uint32
}

func (m *ViewClose) code(c *coder) { c.varint(&m.View) }
