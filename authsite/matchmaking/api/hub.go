package api

import (
	"maps"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"dlmp/authsite/moderation"
)

// reviewMark, before an account in a notification, says that one of its sessions has ended.
const reviewMark = "!"

// hub is this process's sockets, and what they are owed. Nothing waits under its lock.
type hub struct {
	mu        sync.Mutex
	open      int
	byAddress map[netip.Prefix]int
	byAccount map[string][]*socket
	// stale has the accounts whose states are to be read, and suspect those whose sessions are.
	stale, suspect backlog
	// doubts counts the times that some session may have ended.
	doubts atomic.Uint64

	// closing is closed when no more sockets are taken, and those that are open must end.
	closing chan struct{}
	serving sync.WaitGroup
}

// backlog is a set of accounts for one worker. An account enters it only while it has a socket, which bounds it.
type backlog struct {
	accounts map[string]struct{}
	wake     signal
}

func (b backlog) add(account string) {
	b.accounts[account] = struct{}{}
	b.wake.raise()
}

// signal wakes one goroutine once, however often it is raised.
type signal chan struct{}

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

func newHub() hub {
	return hub{
		byAddress: map[netip.Prefix]int{}, byAccount: map[string][]*socket{}, closing: make(chan struct{}),
		stale: backlog{map[string]struct{}{}, make(signal, 1)}, suspect: backlog{map[string]struct{}{}, make(signal, 1)},
	}
}

// enter takes a place for a socket that is yet to say whose it is.
func (h *hub) enter(address netip.Addr, exempt bool) (leave func(), err error) {
	household := moderation.Household(address)
	h.mu.Lock()
	defer h.mu.Unlock()
	select {
	case <-h.closing:
		return nil, errUnavailable
	default:
	}
	switch {
	case h.open >= MaxSockets:
		return nil, errUnavailable
	case h.byAddress[household] >= MaxAddressSockets && !exempt:
		return nil, errSockets
	}
	h.open++
	h.byAddress[household]++
	h.serving.Add(1)
	return func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.open--
		if h.byAddress[household]--; h.byAddress[household] == 0 {
			delete(h.byAddress, household)
		}
		h.serving.Done()
	}, nil
}

// attach lists a socket before its first state is read, so that no change falls between the two.
// It takes the count of doubts from before the session was checked, to notice one that came meanwhile.
func (h *hub) attach(s *socket, doubts uint64) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if len(h.byAccount[s.account]) >= MaxAccountSockets {
		return errSockets
	}
	h.byAccount[s.account] = append(h.byAccount[s.account], s)
	if h.stale.add(s.account); h.doubts.Load() != doubts {
		h.suspect.add(s.account)
	}
	return nil
}

func (h *hub) detach(s *socket) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.byAccount[s.account] = slices.DeleteFunc(h.byAccount[s.account], func(other *socket) bool { return other == s }); len(h.byAccount[s.account]) == 0 {
		delete(h.byAccount, s.account)
		delete(h.stale.accounts, s.account)
		delete(h.suspect.accounts, s.account)
	}
}

func (h *hub) close() {
	h.mu.Lock()
	close(h.closing)
	h.mu.Unlock()
	h.serving.Wait()
}

// heard takes a notification of the store's.
func (h *hub) heard(payload string) {
	if account, ended := strings.CutPrefix(payload, reviewMark); ended {
		h.doubts.Add(1)
		h.mark(h.suspect, account)
	} else {
		h.mark(h.stale, strings.Fields(payload)...)
	}
}

// missed stands in for every notification that may have been lost.
func (h *hub) missed() {
	h.mark(h.stale, h.accounts()...)
	h.doubtAll()
}

// doubtAll has every socket's session reviewed, and returns the number of their accounts.
func (h *hub) doubtAll() int {
	h.doubts.Add(1)
	accounts := h.accounts()
	h.mark(h.suspect, accounts...)
	return len(accounts)
}

func (h *hub) mark(b backlog, accounts ...string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, account := range accounts {
		if h.byAccount[account] != nil {
			b.add(account)
		}
	}
}

// take removes a batch from a backlog. If that leaves some, the worker is woken again.
func (h *hub) take(b backlog) (accounts []string) {
	const batch = 1000
	h.mu.Lock()
	defer h.mu.Unlock()
	for account := range b.accounts {
		if len(accounts) == batch {
			b.wake.raise()
			break
		}
		accounts = append(accounts, account)
		delete(b.accounts, account)
	}
	return accounts
}

func (h *hub) accounts() []string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Collect(maps.Keys(h.byAccount))
}

func (h *hub) sockets(accounts ...string) (sockets []*socket) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, account := range accounts {
		sockets = append(sockets, h.byAccount[account]...)
	}
	return sockets
}
