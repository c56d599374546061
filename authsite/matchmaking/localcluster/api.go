package localcluster

import (
	"crypto/subtle"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// api is the API server as a service account sees it whose Role, in one namespace, is to allocate, list and delete.
func (c *Cluster) api() http.Handler {
	const allocations, servers = "/apis/allocation.agones.dev/v1/namespaces/" + Namespace + "/gameserverallocations", "/apis/agones.dev/v1/namespaces/" + Namespace + "/gameservers"
	mux := http.NewServeMux()
	mux.HandleFunc("POST "+allocations, c.serveAllocation)
	mux.HandleFunc("GET "+servers, c.serveList)
	mux.HandleFunc("DELETE "+servers+"/{name}", c.serveDeletion)
	mux.HandleFunc("/apis/{group}/v1/namespaces/{namespace}/{resource}", forbid)
	mux.HandleFunc("/", forbid)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		c.mu.Lock()
		token, stalled := c.token, c.faults.stalled
		c.mu.Unlock()
		if stalled != nil {
			select {
			case <-stalled:
			case <-c.stopping:
			}
			hangUp()
		}
		if subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+token)) != 1 {
			writeStatus(w, http.StatusUnauthorized, "Unauthorized", "Unauthorized", nil)
			return
		}
		mux.ServeHTTP(w, r)
	})
}

func forbid(w http.ResponseWriter, r *http.Request) {
	writeStatus(w, http.StatusForbidden, "Forbidden", fmt.Sprintf("%s %q is forbidden: the token may allocate, list and delete servers in the namespace %q", r.Method, r.URL.Path, Namespace),
		object{"group": r.PathValue("group"), "kind": r.PathValue("resource")})
}

func writeStatus(w http.ResponseWriter, code int, reason, message string, details object) {
	status := object{"kind": "Status", "apiVersion": "v1", "metadata": object{}, "status": "Failure", "message": message, "reason": reason, "code": code}
	if details != nil {
		status["details"] = details
	}
	writeJSON(w, code, status)
}

// serveList pages by name.
func (c *Cluster) serveList(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	wanted, err := parseSelector(query.Get("labelSelector"))
	if err != nil {
		writeStatus(w, http.StatusBadRequest, "BadRequest", err.Error(), nil)
		return
	}
	servers := slices.DeleteFunc(c.Servers(), func(s Server) bool { return !meets(s.Labels, wanted) || s.Name <= query.Get("continue") })
	slices.SortFunc(servers, func(a, b Server) int { return strings.Compare(a.Name, b.Name) })
	next, items, version := "", []object{}, 0
	if limit, _ := strconv.Atoi(query.Get("limit")); limit > 0 && len(servers) > limit {
		servers, next = servers[:limit], servers[limit-1].Name
	}
	for _, s := range servers {
		items, version = append(items, s.resource()), max(version, s.version)
	}
	writeJSON(w, http.StatusOK, object{
		"apiVersion": "agones.dev/v1", "kind": "GameServerList", "items": items, "metadata": object{"continue": next, "resourceVersion": strconv.Itoa(version)},
	})
}

func (c *Cluster) serveDeletion(w http.ResponseWriter, r *http.Request) {
	var deleted object
	name := r.PathValue("name")
	if !c.with(name, func(s *server) {
		s.remove()
		deleted = s.snapshot().resource()
	}) {
		writeStatus(w, http.StatusNotFound, "NotFound", fmt.Sprintf("gameservers.agones.dev %q not found", name), object{"name": name, "group": "agones.dev", "kind": "gameservers"})
		return
	}
	writeJSON(w, http.StatusOK, deleted)
}

// with does something to a server under the lock, and reports whether there is one of that name.
func (c *Cluster) with(name string, do func(*server)) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	i := slices.IndexFunc(c.servers, func(s *server) bool { return s.Name == name })
	if i >= 0 {
		do(c.servers[i])
	}
	return i >= 0
}

// resource is the GameServer as Kubernetes shows it, without its spec.
func (s Server) resource() object {
	metadata := object{
		"name": s.Name, "namespace": Namespace, "uid": s.uid, "resourceVersion": strconv.Itoa(s.version), "generation": s.generation,
		"creationTimestamp": timestamp(s.created), "labels": s.Labels, "annotations": s.Annotations,
	}
	if s.Deleting {
		metadata["deletionTimestamp"] = timestamp(s.deleted)
	}
	return object{
		"apiVersion": "agones.dev/v1", "kind": "GameServer", "metadata": metadata,
		"status": object{"state": s.State, "address": loopback, "addresses": addresses(), "ports": s.ports(), "nodeName": nodeName},
	}
}

func timestamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }
