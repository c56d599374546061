package localcluster

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"
)

const (
	// maxBody leaves room for annotations of the greatest size, escaped.
	maxBody = 2 << 20
	// watchBacklog is how many events a watch may fall behind, maxWatches how many a sidecar serves, and maxQueued how many keys it queues.
	watchBacklog, maxWatches, maxQueued = 64, 16, 256

	// gRPC's codes, which the sidecar's errors carry.
	invalidArgument, notFound, resourceExhausted, unimplemented = 3, 5, 8, 12
)

type object = map[string]any

// sidecar is the SDK's REST API. Like the real one, it asks for no credentials.
func (s *server) sidecar() http.Handler {
	mux := http.NewServeMux()
	route := func(method, path string, handler http.HandlerFunc) {
		mux.HandleFunc(method+" "+path, handler)
		mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) { sdkError(w, unimplemented, "Method Not Allowed") })
	}
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) { sdkError(w, notFound, "Not Found") })
	route("POST", "/ready", s.queueState(RequestReady))
	route("POST", "/shutdown", s.queueState(Shutdown))
	route("POST", "/health", func(w http.ResponseWriter, r *http.Request) {
		if sdkBody(w, r, &struct{}{}, true) {
			signal(s.pinged)
			writeJSON(w, http.StatusOK, object{})
		}
	})
	route("PUT", "/metadata/label", s.queueMetadata(true))
	route("PUT", "/metadata/annotation", s.queueMetadata(false))
	route("GET", "/gameserver", func(w http.ResponseWriter, _ *http.Request) {
		s.cluster.mu.Lock()
		now := s.snapshot()
		s.cluster.mu.Unlock()
		writeJSON(w, http.StatusOK, s.cluster.sdkObject(now))
	})
	route("GET", "/watch/gameserver", s.watch)
	return mux
}

func (s *server) queueState(state State) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if !sdkBody(w, r, &struct{}{}, false) {
			return
		}
		s.cluster.mu.Lock()
		s.queued.state = state
		s.cluster.mu.Unlock()
		s.acknowledge(w)
	}
}

func (s *server) queueMetadata(label bool) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var pair struct{ Key, Value string }
		if !sdkBody(w, r, &pair, false) {
			return
		}
		if fault := labelValueFault(pair.Value); label && fault != "" {
			sdkError(w, invalidArgument, fmt.Sprintf("invalid label value %q for key %q: %s", pair.Value, pair.Key, fault))
			return
		}
		s.cluster.mu.Lock()
		queue := s.queued.annotations
		if label {
			queue = s.queued.labels
		}
		full := len(queue) >= maxQueued
		if !full {
			queue[sdkPrefix+pair.Key] = pair.Value
		}
		s.cluster.mu.Unlock()
		if full {
			sdkError(w, resourceExhausted, "too many writes are queued")
			return
		}
		s.acknowledge(w)
	}
}

// acknowledge answers before the write is applied.
func (s *server) acknowledge(w http.ResponseWriter) {
	w.Header().Set("Content-Length", strconv.Itoa(len("{}\n")))
	writeJSON(w, http.StatusOK, object{})
	_ = http.NewResponseController(w).Flush()
	signal(s.written)
}

func (s *server) watch(w http.ResponseWriter, r *http.Request) {
	c, events := s.cluster, make(chan Server, watchBacklog)
	c.mu.Lock()
	full := len(s.watches) >= maxWatches
	if !full {
		s.watches[events] = true
		events <- s.snapshot()
	}
	c.mu.Unlock()
	if full {
		sdkError(w, resourceExhausted, "too many watches")
		return
	}
	defer func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(s.watches, events)
	}()
	w.Header().Set("Content-Type", "application/json")
	for {
		select {
		case <-r.Context().Done():
			hangUp()
		case event, open := <-events:
			if !open || json.NewEncoder(w).Encode(object{"result": c.sdkObject(event)}) != nil || http.NewResponseController(w).Flush() != nil {
				hangUp()
			}
		}
	}
}

// hangUp cuts the handler's connection, with no reply or no final chunk.
func hangUp() { panic(http.ErrAbortHandler) }

// sdkObject has protobuf's JSON: 64-bit integers are strings, and empty fields are present.
func (c *Cluster) sdkObject(s Server) object {
	deleted, health := "0", c.options.Health
	if s.Deleting {
		deleted = strconv.FormatInt(s.deleted.Unix(), 10)
	}
	return object{
		"object_meta": object{
			"name": s.Name, "namespace": Namespace, "uid": s.uid, "resource_version": strconv.Itoa(s.version), "generation": strconv.Itoa(s.generation),
			"creation_timestamp": strconv.FormatInt(s.created.Unix(), 10), "deletion_timestamp": deleted, "labels": s.Labels, "annotations": s.Annotations,
		},
		"spec": object{"health": object{
			"disabled": false, "period_seconds": seconds(health.Period), "failure_threshold": health.FailureThreshold, "initial_delay_seconds": seconds(health.InitialDelay),
		}},
		"status": object{"state": s.State, "address": loopback, "addresses": addresses(), "ports": s.ports(), "players": nil, "counters": object{}, "lists": object{}},
	}
}

func seconds(d time.Duration) int { return int((d + time.Second - 1) / time.Second) }

func addresses() []object { return []object{{"type": "InternalIP", "address": loopback}} }

func (s Server) ports() []object {
	return []object{{"name": "game-tcp", "port": s.Port}, {"name": "game-udp", "port": s.Port}}
}

// sdkBody reads a request's, or answers that it cannot.
func sdkBody(w http.ResponseWriter, r *http.Request, into any, required bool) bool {
	err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxBody)).Decode(into)
	if err == nil || (errors.Is(err, io.EOF) && !required) {
		return true
	}
	sdkError(w, invalidArgument, err.Error())
	return false
}

func sdkError(w http.ResponseWriter, code int, message string) {
	status := map[int]int{
		invalidArgument: http.StatusBadRequest, notFound: http.StatusNotFound, resourceExhausted: http.StatusTooManyRequests, unimplemented: http.StatusNotImplemented,
	}[code]
	writeJSON(w, status, object{"code": code, "message": message, "details": []any{}})
}

func writeJSON(w http.ResponseWriter, status int, body object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}
