package browsertest

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
)

// maxErrors bounds what a page that fails on every frame can pile up. Later
// errors are dropped.
const maxErrors = 100

// events is what a tab has reported. chromedp's goroutine writes it and the
// test's reads it.
type events struct {
	mu       sync.Mutex
	contexts map[cdp.FrameID]string // each frame's newest JavaScript context
	problems []string
}

func newEvents() *events { return &events{contexts: map[cdp.FrameID]string{}} }

func (e *events) record(event any) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if created, ok := event.(*runtime.EventExecutionContextCreated); ok {
		var owner struct {
			FrameID   cdp.FrameID `json:"frameId"`
			IsDefault bool        `json:"isDefault"`
		}
		if json.Unmarshal(created.Context.AuxData, &owner) == nil && owner.IsDefault {
			e.contexts[owner.FrameID] = created.Context.UniqueID
		}
	}
	if text := problem(event); text != "" && len(e.problems) < maxErrors {
		e.problems = append(e.problems, text)
	}
}

func (e *events) context(frame cdp.FrameID) string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.contexts[frame]
}

func (e *events) errors() []string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Clone(e.problems)
}

// problem describes an event that tells of an error, and is "" for any other.
func problem(event any) string {
	switch event := event.(type) {
	case *runtime.EventExceptionThrown:
		return "uncaught " + describeException(event.ExceptionDetails)
	case *runtime.EventConsoleAPICalled:
		if event.Type == "error" || event.Type == "assert" {
			words := []string{"console.error:"}
			for _, arg := range event.Args {
				words = append(words, describe(arg))
			}
			return strings.Join(words, " ")
		}
	case *log.EventEntryAdded:
		// Chromium asks for /favicon.ico whether or not the page names it.
		if entry := event.Entry; entry.Level == "error" && !strings.HasSuffix(entry.URL, "/favicon.ico") {
			return strings.TrimSpace(entry.Text + " " + entry.URL)
		}
	case *page.EventJavascriptDialogOpening:
		if event.Type == "alert" {
			return "alert: " + event.Message
		}
	}
	return ""
}

func describeException(details *runtime.ExceptionDetails) string {
	if details.Exception == nil {
		return details.Text
	}
	return describe(details.Exception)
}

func describe(value *runtime.RemoteObject) string {
	var text string
	if json.Unmarshal(value.Value, &text) == nil && text != "" {
		return text
	}
	return cmp.Or(value.Description, string(value.Value), string(value.Type))
}
