package telemetry

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"dlmp/authsite/link"
)

const (
	// maxFaults is how many faults are kept for one resource, and maxAllFaults for all together. The stalest make way.
	maxFaults, maxAllFaults = 10, 100
	// maxFaulty is how many resources' errors are counted.
	maxFaulty = 1024
	// maxFaultText bounds a message and a traceback, in bytes.
	maxFaultText = 2048
)

var place = regexp.MustCompile(`([^\s:]+\.\w+):(\d{1,9})\b`)

// Faults keeps resources' latest errors, also across their restarts. The zero value is empty, and safe for concurrent use.
type Faults struct {
	mu     sync.Mutex
	counts map[string]uint64
	recent []fault // newest first
	lastID uint64
}

type fault struct {
	link.Fault
	resource, key string
}

// Add notes an error. One with the place and traceback of an earlier one counts towards that,
// so that a message with a player's name in it does not crowd out the rest.
func (f *Faults) Add(resource, message, traceback string, now time.Time) {
	message, traceback = clip(message, maxFaultText), clip(traceback, maxFaultText)
	key := message
	if head, _, _ := strings.Cut(message, ": "); traceback != "" {
		key = head + traceback
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.counts == nil {
		f.counts = map[string]uint64{}
	}
	if f.counts[resource] == 0 && len(f.counts) >= maxFaulty {
		return
	}
	f.counts[resource]++

	entry := fault{resource: resource, key: key}
	if i := slices.IndexFunc(f.recent, func(old fault) bool { return old.resource == resource && old.key == key }); i >= 0 {
		entry = f.recent[i]
		f.recent = slices.Delete(f.recent, i, i+1)
	} else {
		f.lastID++
		entry.ID, entry.First, entry.Traceback = f.lastID, now, traceback
		if found := place.FindStringSubmatch(message); found != nil {
			entry.File = found[1]
			entry.Line, _ = strconv.Atoi(found[2]) // nine digits at most
		}
	}
	entry.Message, entry.Last = message, now
	entry.Count++

	own := 0
	f.recent = slices.DeleteFunc(slices.Insert(f.recent, 0, entry), func(each fault) bool {
		if each.resource == resource {
			own++
		}
		return each.resource == resource && own > maxFaults
	})
	f.recent = f.recent[:min(len(f.recent), maxAllFaults)]
}

// Of returns how many errors a resource has had, and its latest faults, newest first.
func (f *Faults) Of(resource string) (count uint64, latest []link.Fault) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, each := range f.recent {
		if each.resource == resource {
			latest = append(latest, each.Fault)
		}
	}
	return f.counts[resource], latest
}

// clip cuts a text to about limit bytes, and lets go of the rest.
func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}
