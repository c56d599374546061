package script

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"dlmp/authsite/link"
	"dlmp/gameserver/console"
	"dlmp/gameserver/script/resource"
)

func (h *Host) consoleCommands() []console.Command {
	name := []console.Arg{{Name: "resource", Kind: console.Word, Choices: func() []string { return h.known }}}
	answer := func(call console.Call, format string) func(error) {
		return func(err error) {
			if err != nil {
				call.Fail(err)
			} else {
				call.Done(format, call.Args[0])
			}
		}
	}
	return []console.Command{{
		Name: "resources", Summary: "List the resources and their states.", Permission: link.ResourcesView,
		Run: func(call console.Call) { h.plan(nil, nil, func([]resource.Entry) { h.listResources(call) }) },
	}, {
		Name: "start", Summary: "Start a resource, after those that it depends on.", Args: name, Permission: link.ResourcesControl,
		Run: func(call console.Call) {
			h.Start([]string{console.Value[string](call, 0)}, answer(call, "%s is running."))
		},
	}, {
		Name: "stop", Summary: "Stop a resource, after those that depend on it.", Args: name, Permission: link.ResourcesControl,
		Run: func(call console.Call) {
			h.Stop(console.Value[string](call, 0), func(stopped []string, err error) {
				call.Reply(console.Result{Text: "Stopped " + strings.Join(stopped, ", ") + "."}, err)
			})
		},
	}, {
		Name: "restart", Summary: "Read a resource again, and restart it and those that depend on it.", Args: name, Permission: link.ResourcesControl,
		Run: func(call console.Call) { h.Restart(console.Value[string](call, 0), answer(call, "Restarted %s.")) },
	}, {
		Name: "profile", Summary: "Show what each resource has cost since it started.", Permission: link.ResourcesView,
		Args: []console.Arg{{Name: "resource", Kind: console.Word, Optional: true, Choices: name[0].Choices}},
		Run:  h.showProfile,
	}}
}

type resourceRow struct {
	Name        string `json:"name"`
	State       string `json:"state"`
	Description string `json:"description"`
	Error       string `json:"error,omitempty"`
}

func (h *Host) listResources(call console.Call) {
	rows, data := [][]any{{"NAME", "STATE", "NOTE"}}, []resourceRow{}
	for _, status := range h.Statuses() {
		row := resourceRow{Name: status.Name, State: status.State}
		if status.Problem != nil {
			row.Error = status.Problem.Error()
		}
		if status.Def != nil {
			row.Description = status.Def.Description
		}
		rows, data = append(rows, []any{row.Name, row.State, cmp.Or(row.Error, row.Description)}), append(data, row)
	}
	call.Reply(console.Result{Text: console.Table(rows), Data: data}, nil)
}

type profileRow struct {
	Name         string  `json:"name"`
	Calls        int64   `json:"calls"`
	Errors       int64   `json:"errors"`
	Instructions int64   `json:"instructions"`
	TimeMS       float64 `json:"time_ms"`
	MemoryBytes  int64   `json:"memory_bytes"`
	Timers       int     `json:"timers"`
	Waiting      int     `json:"waiting"`
}

func (h *Host) showProfile(call console.Call) {
	only := console.Value[string](call, 0)
	if only != "" && h.find(only) == nil {
		call.Fail(fmt.Errorf("%s is not running", only))
		return
	}
	rows, data := [][]any{{"NAME", "CALLS", "ERRORS", "INSTRUCTIONS", "TIME", "MEMORY", "TIMERS", "WAITING"}}, []profileRow{}
	for _, r := range h.instances {
		if only != "" && only != r.name {
			continue
		}
		p, usage := r.profile, r.vm.Usage()
		usage.Memory = r.vm.Footprint()
		data = append(data, profileRow{r.name, p.calls, p.errors, usage.Instructions, p.time.Seconds() * 1000, usage.Memory, r.timers, r.vm.Waiting()})
		rows = append(rows, []any{
			r.name, p.calls, p.errors, usage.Instructions, p.time.Round(time.Microsecond), fmt.Sprintf("%d KiB", usage.Memory>>10), r.timers, r.vm.Waiting(),
		})
	}
	call.Reply(console.Result{Text: console.Table(rows), Data: data}, nil)
}
