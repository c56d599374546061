package matchmaking

import "github.com/riverqueue/river"

// The outbox is River's table of jobs. A job is written in the transaction that makes it necessary.
// It only makes things prompt: if it is lost with its worker, the match's deadline sees to the work.

// River's queues. The allocators have one for each region, named by this and its id, so that an outage in one holds up no other.
const (
	allocatorQueue   = "allocator-"
	MaintenanceQueue = "maintenance"
)

// AllocateJob asks for a server, to be given to [Store.Bind].
type AllocateJob struct {
	Match   string `json:"match"`
	Region  string `json:"region"`
	Attempt int    `json:"attempt"`
}

// Kind is for River.
func (AllocateJob) Kind() string { return "allocate" }

// InsertOpts is for River. The match counts its own attempts.
func (j AllocateJob) InsertOpts() river.InsertOpts {
	return river.InsertOpts{Queue: allocatorQueue + j.Region, MaxAttempts: 1}
}

// SettleJob asks for [Store.Settle].
type SettleJob struct {
	Match string `json:"match"`
}

// Kind is for River.
func (SettleJob) Kind() string { return "settle" }

// InsertOpts is for River.
func (SettleJob) InsertOpts() river.InsertOpts {
	return river.InsertOpts{Queue: MaintenanceQueue, MaxAttempts: 3}
}
