package gameserver

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"dlmp/authsite/link"
	"dlmp/authsite/token"
	"dlmp/gameserver/protocol"
	"dlmp/gameserver/script"
	"dlmp/gameserver/script/resource"
)

// folderLifetime is how long what was read from the folders of stopped resources is shown before it is read again.
const folderLifetime = 15 * time.Second

// cached holds a value for a while, so that many watchers cost what one does.
type cached[T any] struct {
	mu    sync.Mutex
	at    time.Time
	value T
}

func (c *cached[T]) get(lifetime time.Duration, fresh func() (T, error)) (T, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if began := time.Now(); began.Sub(c.at) >= lifetime {
		value, err := fresh()
		if err != nil {
			return value, err
		}
		c.value, c.at = value, began
	}
	return c.value, nil
}

// forget has the next get read afresh.
func (c *cached[T]) forget() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.at = time.Time{}
}

// listResources asks the step for the states, so that a page drawn after a start or a stop shows its effect.
func (s *Server) listResources(ctx context.Context, c token.Command) (any, error) {
	statuses, err := await(ctx, s, func(reply func([]script.Status, error)) { reply(s.sim.Host.Statuses(), nil) })
	if err != nil {
		return nil, err
	}
	folders, _ := s.folders.get(folderLifetime, func() (map[string]link.Resource, error) { return s.readFolders(statuses), nil })
	for name := range folders {
		if !slices.ContainsFunc(statuses, func(known script.Status) bool { return known.Name == name }) {
			statuses = append(statuses, script.Status{Name: name, State: link.ResourceStopped})
		}
	}
	slices.SortFunc(statuses, func(a, b script.Status) int { return strings.Compare(a.Name, b.Name) })

	costs, autostarts := s.monitor.latest.Load().sample.Resources, s.readAutostarts()
	all := make([]link.Resource, len(statuses))
	for i, status := range statuses {
		r := folders[status.Name]
		if status.Def != nil {
			r = describe(status.Def)
			r.Cost = costs[status.Name]
		}
		if status.Problem != nil {
			r.Problem = status.Problem.Error()
		}
		r.Name, r.State, r.Auth = status.Name, status.State, status.Name == s.options.Scripts.AuthResource
		r.Problem = protocol.Line(censor(c, r.Problem), protocol.MaxText)
		if autostart, known := autostarts[r.Name]; known {
			r.Autostart = &autostart
		}
		r.Errors, r.Faults = s.monitor.faults.Of(r.Name)
		for k := range r.Faults {
			r.Faults[k].Message = censor(c, r.Faults[k].Message)
		}
		all[i] = r
	}
	return all, nil
}

// readFolders describes every resource that there is, reading those that do not run.
func (s *Server) readFolders(statuses []script.Status) map[string]link.Resource {
	catalog, all := s.options.Scripts.Catalog, map[string]link.Resource{}
	for _, name := range catalog.Names() {
		if i := slices.IndexFunc(statuses, func(s script.Status) bool { return s.Name == name && s.Def != nil }); i >= 0 {
			all[name] = describe(statuses[i].Def)
		} else if def, err := catalog.Load(name); err != nil {
			all[name] = link.Resource{Problem: err.Error()}
		} else {
			all[name] = describe(def)
		}
	}
	return all
}

func describe(def *resource.Resource) link.Resource {
	return link.Resource{Description: def.Description, Depends: def.Depends, HasMap: def.Map != nil}
}
