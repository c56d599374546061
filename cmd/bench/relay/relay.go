//go:build linux

// Package relay has the floors that the server is measured against: programs that move the same traffic with no login,
// no encryption and no rules. It imports nothing of ours.
package relay

import (
	"encoding/json"
	"fmt"
	"time"
)

// Variable names the environment variable that holds the [Plan] of a process that is to be a relay.
const Variable = "BENCH_RELAY"

// Ready is the pattern of what a relay prints when it listens. Its group is the address.
const Ready = `relay at (\S+)\n`

// Tick is the time between two broadcasts.
const Tick = 50 * time.Millisecond

// Plan says what a relay does. With no UDP it serves WebSockets.
type Plan struct {
	UDP *Datagrams
	// Broadcast is for WebSockets. Without it each message is echoed.
	Broadcast bool
}

// Run is the relay that a value of [Variable] describes. It returns only with an error.
func Run(text string) error {
	var plan Plan
	if err := json.Unmarshal([]byte(text), &plan); err != nil {
		return fmt.Errorf("%s: %w", Variable, err)
	}
	if plan.UDP != nil {
		return plan.UDP.serve()
	}
	return serveWebSockets(plan.Broadcast)
}

func announce(address fmt.Stringer) { fmt.Printf("relay at %s\n", address) }
