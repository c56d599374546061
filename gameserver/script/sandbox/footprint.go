package sandbox

// Footprint estimates the bytes that an idle State keeps alive, for showing to people. The estimate in [Usage]
// lags by up to a megabyte, which is all of a small State, so this walks a small one afresh. It changes no budget.
func (s *State) Footprint() int64 {
	if s.closed || s.root != nil || s.memory.live >= minAllowance {
		return s.memory.live
	}
	return s.estimate()
}
