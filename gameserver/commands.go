package gameserver

import "dlmp/gameserver/console"

func (s *Server) addCommands(commands []console.Command) {
	for _, command := range commands {
		if err := s.sim.Console.Add(command); err != nil {
			panic(err) // two built-in commands share a name
		}
	}
}

// offStep runs commands that may wait for the disk, one at a time and in order.
func (s *Server) offStep(run func(console.Call) (console.Result, error)) func(console.Call) {
	return func(call console.Call) {
		before, done, deliver := s.lastOffStep, make(chan struct{}), s.inbox.Expect()
		s.lastOffStep = done
		go func() {
			defer close(done)
			if before != nil {
				<-before
			}
			result, err := run(call)
			deliver(func() {
				if err != nil {
					call.Fail(err)
				} else {
					call.Reply(result, nil)
				}
			})
		}()
	}
}
