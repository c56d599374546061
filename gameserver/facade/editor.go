package facade

type editors struct{}

func (c *Core) stepEditors() {}

func (c *Core) releaseEditors(string) {}
