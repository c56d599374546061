package link

// The queries of the pages that resources add to the admin panel. A page is named "resource.view". A viewer is one
// browser tab, under a random key that the browser chooses.
const (
	// QueryPages takes nothing, and gives the [Page] of each that the admin may see.
	QueryPages = "page.list"
	// QueryPage takes a page, and gives its [Page], or nothing if no running resource has it.
	QueryPage = "page.find"
	// QueryPageNews takes a page, a viewer, and the run and version last seen. It opens the page for a viewer that
	// is new, keeps it open for a while, and gives [PageNews], after waiting a few seconds if there is none.
	QueryPageNews = "page.watch"
	// QueryPageAction takes a page, a viewer, and an action's id, name and fields. It gives a [PageAnswer].
	QueryPageAction = "page.act"
	// QueryPageClose takes a page and a viewer.
	QueryPageClose = "page.close"
	// QueryPageFile takes a page, a file's path and an offset. It gives a [PageFile], or nothing if there is none.
	QueryPageFile = "page.file"
)

// Limits of a page, in bytes.
const (
	// MaxPageFields bounds an action's fields as JSON, so that they fit a form and a token once those have encoded them.
	MaxPageFields = 4 << 10
	// MaxPageFile bounds a file, which travels in parts of PageFilePart so that it holds up nothing else on the link.
	MaxPageFile  = 16 << 20
	PageFilePart = 256 << 10
)

// Page describes a page. An admin who lacks its permission learns only its name and that.
type Page struct {
	Name        string `json:"name"`
	Permission  string `json:"permission"`
	Label       string `json:"label,omitempty"`
	Description string `json:"description,omitempty"`
}

// PageNews is what a viewer should show now.
type PageNews struct {
	// Version rises with each change, within one Run of the game server. It is 0 until there is something to show.
	Run     string `json:"run"`
	Version uint64 `json:"version"`
	// Frame is nil when the viewer has this version already, and with a Problem.
	Frame *PageFrame `json:"frame,omitempty"`
	// Problem says why the page cannot be shown.
	Problem string `json:"problem,omitempty"`
	// Crowded means that the query could not wait for news, so the next should not come at once.
	Crowded bool `json:"crowded,omitempty"`
}

// PageFrame is a page's frame and all that it shows.
type PageFrame struct {
	Label      string `json:"label"`
	Permission string `json:"permission"`
	// Files and Styles change when the frame must load its document, or only its stylesheets, again.
	Files  string `json:"files"`
	Styles string `json:"styles"`
	Height uint16 `json:"height"`
	Static bool   `json:"static"`
	// Content is HTML, or JSON for a static bundle. It is the resource's, and belongs only in a sandbox.
	Content string `json:"content"`
}

// PageAnswer says how an action went. With no errors, it succeeded.
type PageAnswer struct {
	Errors []PageError `json:"errors"`
	// Unknown means that the handler began and was not seen to end.
	Unknown bool `json:"unknown,omitempty"`
	// News holds the state that the action left, so that an answer never overtakes it.
	News PageNews `json:"news"`
}

// PageError is what is wrong with one field or, when Field is "", with the action as a whole.
type PageError struct {
	Field   string `json:"field"`
	Message string `json:"message"`
}

// PageFile is part of one of a page's files.
type PageFile struct {
	Size int `json:"size"`
	// Digest is the same for all parts of one version of the file.
	Digest string `json:"digest"`
	Static bool   `json:"static"`
	Part   []byte `json:"part"`
}
