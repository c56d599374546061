//go:build linux

package main

import "sync"

// The deeds that bots count.
const (
	joins        = "joins"
	newAccounts  = "new accounts"
	chatLines    = "chat lines"
	viewsOpened  = "views opened"
	viewActions  = "view actions"
	kills        = "kills"
	metresDriven = "metres driven"
	races        = "races run to the finish"
	reloads      = "reloads"
)

// tally counts deeds and faults. Any goroutine may add to it.
type tally struct {
	mu           sync.Mutex
	done, faults map[string]int
	lastRace     uint32
}

func newTally() *tally { return &tally{done: map[string]int{}, faults: map[string]int{}} }

func (t *tally) add(deed string, count int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.done[deed] += count
}

func (t *tally) count(deed string) int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.done[deed]
}

// finish counts a race once, however many report that they have crossed its line.
func (t *tally) finish(session uint32) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if session > t.lastRace {
		t.lastRace = session
		t.done[races]++
	}
}

func (t *tally) fault(doing string, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.faults[doing+": "+err.Error()]++
}

// restart forgets the deeds. A fault counts whenever it happened.
func (t *tally) restart() {
	t.mu.Lock()
	defer t.mu.Unlock()
	clear(t.done)
}
