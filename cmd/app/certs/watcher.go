package certs

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
)

// maxAnswer bounds one answer of an authority.
const maxAnswer = 1 << 20

// watcher carries the requests to an ACME authority and remembers why they failed,
// which autocert drops for a failed challenge and for any renewal.
type watcher struct {
	transport *http.Transport
	open      context.Context
	close     context.CancelFunc // autocert's timers cannot be stopped, so their requests are

	mu      sync.Mutex
	reasons []string // the last two, as there are two kinds of challenge
}

func newWatcher(roots *x509.CertPool) *watcher {
	w := &watcher{transport: &http.Transport{
		Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true, TLSClientConfig: &tls.Config{MinVersion: tls.VersionTLS12, RootCAs: roots},
	}}
	w.open, w.close = context.WithCancel(context.Background())
	return w
}

func (w *watcher) RoundTrip(r *http.Request) (*http.Response, error) {
	if err := w.open.Err(); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	defer context.AfterFunc(w.open, cancel)()
	response, err := w.transport.RoundTrip(r.WithContext(ctx))
	if err != nil {
		w.note(fmt.Sprintf("the authority at %s cannot be reached (%v)", r.URL.Host, err))
		return nil, err
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxAnswer))
	_ = response.Body.Close()
	if err != nil {
		return nil, err
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	w.read(response.StatusCode, body)
	return response, nil
}

// read finds the problem documents of RFC 8555: a whole answer, or the error of a challenge in an authorization.
func (w *watcher) read(status int, body []byte) {
	type problem struct{ Type, Detail string }
	var answer struct {
		problem
		Challenges []struct {
			Type  string
			Error *problem
		}
	}
	_ = json.Unmarshal(body, &answer) // a certificate is no JSON
	if status >= http.StatusBadRequest && answer.Detail != "" && !strings.HasSuffix(answer.Type, ":badNonce") {
		w.note(fmt.Sprintf("the authority says %.300q", answer.Detail))
	}
	for _, challenge := range answer.Challenges {
		if challenge.Error != nil {
			w.note(fmt.Sprintf("the authority's %.20s check failed with %.300q", challenge.Type, challenge.Error.Detail))
		}
	}
}

func (w *watcher) note(reason string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !slices.Contains(w.reasons, reason) {
		w.reasons = append(w.reasons[max(len(w.reasons)-1, 0):], reason)
	}
}

func (w *watcher) reason() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return strings.Join(w.reasons, ", and ")
}

func (w *watcher) forget() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.reasons = nil
}
