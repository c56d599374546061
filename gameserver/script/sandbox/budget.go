package sandbox

import (
	"fmt"

	lua "github.com/yuin/gopher-lua"
)

const (
	// bytesPerCharge is how many bytes may be allocated or copied for the price of one instruction.
	bytesPerCharge = 128
	// bytesPerInstruction is what each instruction is assumed to allocate unseen: boxed numbers, and the results of
	// Go functions that pay nothing. It only brings the next estimate closer.
	bytesPerInstruction = 4
	// minAllowance is the least that a State within its limit allocates between estimates, unless the limit is small.
	minAllowance = 1 << 20
)

// account paces the memory estimate. Like a garbage collector, it walks the live values only after allocation in
// proportion to their size, so the cost of walking is a constant per byte allocated.
type account struct {
	live      int64 // the last estimate
	waiting   int   // tasks that it counted
	allocated int64 // since then
	allowance int64 // how much may be allocated before the next
}

// Charge makes the running script pay for the work of a Go function, before that work is done, and does not
// return if a budget is overrun. Allocating also costs one instruction per 128 bytes. Outside a run, the bytes are
// only noted.
func (s *State) Charge(_ *lua.LState, instructions, bytes int64) {
	if s.root == nil {
		s.memory.allocated += min(max(bytes, 0), s.limits.Memory)
		return
	}
	if bytes > 0 {
		s.allocate(bytes)
	}
	s.spend(max(instructions, 0))
}

func (s *State) spend(instructions int64) {
	if instructions > s.left {
		s.left = 0
		s.overrun(InstructionLimit, fmt.Sprintf(
			"instruction limit exceeded (%d without waiting)", s.limits.Instructions))
	}
	s.left -= instructions
}

func (s *State) allocate(bytes int64) {
	if bytes > s.memory.allowance-s.memory.allocated {
		s.checkAbort()
		if bytes <= s.limits.Memory {
			s.measure()
		}
		if bytes > s.limits.Memory-s.memory.live {
			s.overrun(MemoryLimit, "memory limit exceeded ("+formatBytes(s.limits.Memory)+")")
		}
	}
	s.memory.allocated += bytes
	s.spend(bytes / bytesPerCharge)
}

// measure renews the estimate and the allowance.
func (s *State) measure() {
	live, limit := s.estimate(), s.limits.Memory
	allowance := min(max(live, minAllowance), max(limit-live, limit/8))
	if live > limit {
		allowance = limit / 256 // enough for a handler that frees something
	}
	s.memory = account{live: live, waiting: len(s.waiting), allowance: allowance}
}

func (s *State) overrun(limit Limit, text string) {
	if s.abort == nil {
		s.stop(s.running.newError(text, limit))
	}
	s.checkAbort()
}

// stop dooms the run in progress, which ends at its next instruction.
func (s *State) stop(err error) {
	if s.abort == nil {
		s.abort = err
	}
}

func (s *State) checkAbort() {
	if s.abort != nil {
		panic(unwinding{})
	}
}

func formatBytes(n int64) string {
	if n%(1<<20) == 0 {
		return fmt.Sprintf("%d MiB", n>>20)
	}
	return fmt.Sprintf("%d bytes", n)
}
