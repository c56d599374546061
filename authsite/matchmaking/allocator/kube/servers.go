package kube

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"

	"dlmp/authsite/link"
)

const (
	fleetLabel = "agones.dev/fleet"
	allocated  = "Allocated"
	// A list has at most pageSize × maxPages servers.
	pageSize, maxPages = 200, 100
)

// Server is a GameServer that has been allocated, now or earlier.
type Server struct {
	Name string
	// Match is its [link.MatchLabel], and Key its [link.PublishedKeyAnnotation], unchecked.
	Match, Key string
	// State is Agones'. It stays Allocated while the server is being deleted.
	State    string
	Deleting bool
}

// Usable reports whether the server can still host its match.
func (s Server) Usable() bool { return s.State == allocated && !s.Deleting }

type metadata struct {
	Name              string            `json:"name,omitempty"`
	DeletionTimestamp string            `json:"deletionTimestamp,omitempty"`
	Labels            map[string]string `json:"labels,omitempty"`
	Annotations       map[string]string `json:"annotations,omitempty"`
}

func (m metadata) server(name, state string) Server {
	return Server{name, m.Labels[link.MatchLabel], m.Annotations[link.PublishedKeyAnnotation], state, m.DeletionTimestamp != ""}
}

type selector struct {
	MatchLabels     map[string]string `json:"matchLabels"`
	GameServerState string            `json:"gameServerState"`
}

// Allocate takes a Ready server and labels it with the match. With reclaim it prefers one that already has that label,
// which makes a repeat take no second server, unless the first request is still under way.
//
// Its error is [ErrNoCapacity], [ErrContention] or an [*Error].
func (c *Client) Allocate(ctx context.Context, match string, reclaim bool) (Server, error) {
	selectors := []selector{{map[string]string{fleetLabel: c.config.Fleet}, "Ready"}}
	if reclaim {
		selectors = []selector{{map[string]string{fleetLabel: c.config.Fleet, link.MatchLabel: match}, allocated}, selectors[0]}
	}
	var reply struct {
		Status struct {
			State, GameServerName string
			Metadata              metadata
		}
	}
	if err := c.call(ctx, http.MethodPost, "/apis/allocation.agones.dev/v1/namespaces/"+c.config.Namespace+"/gameserverallocations", map[string]any{
		"apiVersion": "allocation.agones.dev/v1", "kind": "GameServerAllocation",
		"spec": map[string]any{"selectors": selectors, "scheduling": "Packed", "metadata": metadata{Labels: map[string]string{link.MatchLabel: match}}},
	}, &reply); err != nil {
		return Server{}, err
	}
	switch status := reply.Status; {
	case status.State == "UnAllocated":
		return Server{}, ErrNoCapacity
	case status.State == "Contention":
		return Server{}, ErrContention
	case status.State != allocated || !nameForm.MatchString(status.GameServerName):
		return Server{}, &Error{InDoubt: true, cause: fmt.Errorf("its allocation has the state %.40q and the server %.80q", status.State, status.GameServerName)}
	default:
		return status.Metadata.server(status.GameServerName, allocated), nil
	}
}

// List returns the fleet's servers that bear a match's label, in any state.
func (c *Client) List(ctx context.Context) ([]Server, error) { return c.list(ctx, "") }

// Find is [Client.List] for one match.
func (c *Client) Find(ctx context.Context, match string) ([]Server, error) {
	if !labelForm.MatchString(match) {
		return nil, &Error{Final: true, cause: fmt.Errorf("%.80q is not a label's value", match)}
	}
	return c.list(ctx, match)
}

// list checks the labels itself too, since its callers delete what it returns.
func (c *Client) list(ctx context.Context, match string) (servers []Server, err error) {
	label := link.MatchLabel
	if match != "" {
		label += "=" + match
	}
	query := url.Values{"labelSelector": {fleetLabel + "=" + c.config.Fleet + "," + label}, "limit": {strconv.Itoa(pageSize)}}
	for range maxPages {
		var page struct {
			Metadata struct{ Continue string }
			Items    []struct {
				Metadata metadata
				Status   struct{ State string }
			}
		}
		if err := c.call(ctx, http.MethodGet, c.gameServers()+"?"+query.Encode(), nil, &page); err != nil {
			return nil, err
		}
		for _, item := range page.Items {
			if s := item.Metadata.server(item.Metadata.Name, item.Status.State); item.Metadata.Labels[fleetLabel] == c.config.Fleet && s.Match != "" && (match == "" || s.Match == match) {
				servers = append(servers, s)
			}
		}
		if page.Metadata.Continue == "" {
			return servers, nil
		}
		query.Set("continue", page.Metadata.Continue)
	}
	return nil, &Error{cause: fmt.Errorf("its list has over %d pages", maxPages)}
}

// Delete ends a server. One that is already gone is no error.
func (c *Client) Delete(ctx context.Context, name string) error {
	if !nameForm.MatchString(name) { // an empty one would delete every server in the namespace
		return &Error{Final: true, cause: fmt.Errorf("%.80q is not a server's name", name)}
	}
	err := c.call(ctx, http.MethodDelete, c.gameServers()+"/"+name, nil, nil)
	if failed, ok := errors.AsType[*Error](err); ok && failed.Status == http.StatusNotFound {
		return nil
	}
	return err
}

func (c *Client) gameServers() string {
	return "/apis/agones.dev/v1/namespaces/" + c.config.Namespace + "/gameservers"
}
