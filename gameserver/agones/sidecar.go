package agones

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"time"
)

const (
	// PortVariable names the sidecar's port on localhost.
	PortVariable = "AGONES_SDK_HTTP_PORT"
	defaultPort  = 9358

	// callTimeout bounds each request but the watch.
	callTimeout = 5 * time.Second
	// maxObject bounds a GameServer, whose annotations alone may have 256 KiB before they are escaped.
	maxObject = 4 << 20
)

// GameServer is what a match server reads of its own Agones object.
type GameServer struct {
	Meta struct {
		Name        string            `json:"name"`
		DeletedAt   string            `json:"deletion_timestamp"` // "0" until then
		Labels      map[string]string `json:"labels"`
		Annotations map[string]string `json:"annotations"`
	} `json:"object_meta"`
	Status struct {
		State   string `json:"state"`
		Address string `json:"address"` // may be a host name
		Ports   []struct {
			Name string `json:"name"`
			Port int    `json:"port"`
		} `json:"ports"`
	} `json:"status"`
}

// Port returns the host's port of a name for the protocol "tcp" or "udp", or 0. Agones splits a TCPUDP port into two names.
func (g GameServer) Port(name, protocol string) int {
	for _, wanted := range []string{name + "-" + protocol, name} {
		for _, port := range g.Status.Ports {
			if port.Name == wanted {
				return port.Port
			}
		}
	}
	return 0
}

func (g GameServer) allocated() bool { return g.Status.State == "Allocated" }

// pastReady reports whether the sidecar has acted on a request to be ready.
func (g GameServer) pastReady() bool {
	return slices.Contains([]string{"RequestReady", "Ready", "Reserved", "Allocated"}, g.Status.State)
}

// doomed reports whether Agones is taking the server away. A deleted one stays Allocated.
func (g GameServer) doomed() bool {
	return (g.Meta.DeletedAt != "" && g.Meta.DeletedAt != "0") || slices.Contains([]string{"Shutdown", "Unhealthy", "Error"}, g.Status.State)
}

// Sidecar is the REST client of the SDK server in the Pod. A write that succeeds has only been queued.
type Sidecar struct {
	origin string
	http   *http.Client
}

// NewSidecar returns a client for the value of [PortVariable], which may be empty.
func NewSidecar(port string) (*Sidecar, error) {
	if port == "" {
		port = strconv.Itoa(defaultPort)
	}
	if number, err := strconv.ParseUint(port, 10, 16); err != nil || number == 0 {
		return nil, fmt.Errorf("%s: expected a port from 1 to 65535, got %q", PortVariable, port)
	}
	return &Sidecar{origin: "http://localhost:" + port, http: &http.Client{Transport: &http.Transport{}}}, nil // never through a proxy
}

// open returns the body of a successful reply.
func (s *Sidecar) open(ctx context.Context, method, path string, body []byte) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, method, s.origin+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := s.http.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode == http.StatusOK {
		return response.Body, nil
	}
	defer response.Body.Close()
	var fault struct{ Message string }
	_ = json.NewDecoder(io.LimitReader(response.Body, maxObject)).Decode(&fault) // the status says enough
	return nil, fmt.Errorf("%s %s: %s %q", method, path, response.Status, fault.Message)
}

func (s *Sidecar) call(ctx context.Context, method, path string, body []byte, reply any) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	stream, err := s.open(ctx, method, path, body)
	if err != nil {
		return err
	}
	defer stream.Close()
	return json.NewDecoder(io.LimitReader(stream, maxObject)).Decode(reply)
}

// post is for /health, /ready and /shutdown, which need an empty object.
func (s *Sidecar) post(ctx context.Context, path string) error {
	return s.call(ctx, http.MethodPost, path, []byte("{}"), new(struct{}))
}

// annotate takes a key with no slash. One with a slash would block every later write.
func (s *Sidecar) annotate(ctx context.Context, key, value string) error {
	body, err := json.Marshal(map[string]string{"key": key, "value": value})
	if err != nil {
		return err
	}
	return s.call(ctx, http.MethodPut, "/metadata/annotation", body, new(struct{}))
}

func (s *Sidecar) get(ctx context.Context) (g GameServer, err error) {
	err = s.call(ctx, http.MethodGet, "/gameserver", nil, &g)
	return g, err
}

// watch calls seen with the object now and after each change, until the stream breaks.
func (s *Sidecar) watch(ctx context.Context, seen func(GameServer)) error {
	stream, err := s.open(ctx, http.MethodGet, "/watch/gameserver", nil)
	if err != nil {
		return err
	}
	defer stream.Close()
	lines := bufio.NewScanner(stream)
	for lines.Buffer(nil, maxObject); lines.Scan(); {
		var event struct{ Result *GameServer }
		if json.Unmarshal(lines.Bytes(), &event) == nil && event.Result != nil {
			seen(*event.Result)
		}
	}
	return errors.Join(io.ErrUnexpectedEOF, lines.Err())
}
