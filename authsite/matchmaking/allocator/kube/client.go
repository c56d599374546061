// Package kube speaks to Agones through one cluster's Kubernetes API: it allocates, lists and deletes the servers of one fleet.
// It repeats no request by itself. Of ours it imports only link.
package kube

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/netip"
	"net/url"
	"os"
	"regexp"
	"strings"
	"sync/atomic"
	"time"
)

// InCluster is the [Config.URL] of the cluster whose Pod this process is. Nothing else makes a client look for one.
const InCluster = "in-cluster"

const (
	serviceAccount = "/var/run/secrets/kubernetes.io/serviceaccount/"
	// defaultTimeout is six times the longest allocation seen on an idle cluster.
	defaultTimeout = 3 * time.Second
	// maxReply holds a page of servers, each with its whole Pod template.
	maxReply = 8 << 20
	maxToken = 64 << 10
)

// Config names one fleet, and the way to its cluster.
type Config struct {
	// URL is the API server's: https, http on loopback, or [InCluster].
	URL              string
	Namespace, Fleet string
	// TokenFile holds the bearer token, and is read for each request. [InCluster] has a default.
	TokenFile string
	// CAFile holds the authorities to trust in place of the system's. [InCluster] has a default.
	CAFile string
	// Timeout is for each request. The default is 3 s.
	Timeout time.Duration
}

// Client is safe for concurrent use.
type Client struct {
	config Config
	http   *http.Client
}

var (
	namespaceForm = regexp.MustCompile(`^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$`)
	nameForm      = regexp.MustCompile(`^[a-z0-9]([-.a-z0-9]{0,251}[a-z0-9])?$`)
	labelForm     = regexp.MustCompile(`^[A-Za-z0-9]([-_.A-Za-z0-9]{0,61}[A-Za-z0-9])?$`)
	tokenForm     = regexp.MustCompile(`^[!-~]+$`)
)

// New checks the configuration and its files. It sends nothing.
func New(config Config) (*Client, error) {
	if config.URL == InCluster {
		host, port := os.Getenv("KUBERNETES_SERVICE_HOST"), os.Getenv("KUBERNETES_SERVICE_PORT")
		if host == "" || port == "" {
			return nil, fmt.Errorf("%q needs a Pod, but KUBERNETES_SERVICE_HOST and KUBERNETES_SERVICE_PORT are not both set", InCluster)
		}
		config.URL = "https://" + net.JoinHostPort(host, port)
		config.TokenFile, config.CAFile = cmp.Or(config.TokenFile, serviceAccount+"token"), cmp.Or(config.CAFile, serviceAccount+"ca.crt")
	}
	config.URL, config.Timeout = strings.TrimSuffix(config.URL, "/"), cmp.Or(config.Timeout, defaultTimeout)
	switch {
	case !fitForToken(config.URL):
		return nil, fmt.Errorf("the Kubernetes URL must be like https://host:6443, or %q; http is for loopback alone", InCluster)
	case !namespaceForm.MatchString(config.Namespace):
		return nil, fmt.Errorf("%q is not the name of a Kubernetes namespace", config.Namespace)
	case !nameForm.MatchString(config.Fleet) || !labelForm.MatchString(config.Fleet):
		return nil, fmt.Errorf("%q is not the name of a fleet", config.Fleet)
	case config.TokenFile == "":
		return nil, errors.New("the Kubernetes API needs a token file")
	}
	trust := &tls.Config{MinVersion: tls.VersionTLS12}
	if config.CAFile != "" {
		pem, err := os.ReadFile(config.CAFile)
		if err != nil {
			return nil, fmt.Errorf("the cluster's CA file: %w", err)
		}
		if trust.RootCAs = x509.NewCertPool(); !trust.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("the cluster's CA file %s holds no PEM certificate", config.CAFile)
		}
	}
	c := &Client{config, &http.Client{
		// Over HTTP/1.1 a request that times out takes its connection with it, so a dead one is never used twice.
		Transport:     &http.Transport{TLSClientConfig: trust, TLSHandshakeTimeout: config.Timeout, MaxIdleConnsPerHost: 16, IdleConnTimeout: time.Minute, MaxResponseHeaderBytes: 64 << 10},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
	if _, err := c.token(); err != nil {
		return nil, err
	}
	return c, nil
}

func fitForToken(address string) bool {
	u, err := url.Parse(address)
	if err != nil || u.Hostname() == "" || u.User != nil || strings.ContainsAny(address, "?#") {
		return false
	}
	ip, _ := netip.ParseAddr(u.Hostname())
	return u.Scheme == "https" || (u.Scheme == "http" && (ip.IsLoopback() || u.Hostname() == "localhost"))
}

// Close drops the idle connections.
func (c *Client) Close() { c.http.CloseIdleConnections() }

func (c *Client) token() (string, error) {
	file, err := os.Open(c.config.TokenFile)
	if err != nil {
		return "", fmt.Errorf("the cluster's token file: %w", err)
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxToken+1))
	if err != nil {
		return "", fmt.Errorf("the cluster's token file: %w", err)
	}
	token := strings.TrimSpace(strings.TrimPrefix(string(text), "\ufeff"))
	if len(text) > maxToken || !tokenForm.MatchString(token) {
		return "", fmt.Errorf("the cluster's token file %s must hold one token and nothing else", c.config.TokenFile)
	}
	return token, nil
}

// call makes one request. Its error is an [*Error].
func (c *Client) call(ctx context.Context, method, path string, body, reply any) error {
	token, err := c.token()
	if err != nil {
		return &Error{cause: err}
	}
	var sent []byte
	if body != nil {
		if sent, err = json.Marshal(body); err != nil {
			return &Error{cause: err}
		}
	}
	ctx, cancel := context.WithTimeout(ctx, c.config.Timeout)
	defer cancel()
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	request, err := http.NewRequestWithContext(ctx, method, c.config.URL+path, bytes.NewReader(sent))
	if err != nil {
		return &Error{cause: err}
	}
	request.Header = http.Header{"Authorization": {"Bearer " + token}, "Accept": {"application/json"}, "Content-Type": {"application/json"}, "User-Agent": {"dlmp"}}
	response, err := c.http.Do(request)
	if err != nil {
		return &Error{InDoubt: connected.Load(), cause: cmp.Or(errors.Unwrap(err), err)} // without the URL
	}
	defer response.Body.Close()
	text, err := io.ReadAll(io.LimitReader(response.Body, maxReply+1))
	switch {
	case response.StatusCode/100 != 2:
		return refusal(response, text)
	case err == nil && len(text) > maxReply:
		err = fmt.Errorf("it is over %d MiB", maxReply>>20)
	case err == nil && reply != nil:
		err = json.Unmarshal(text, reply)
	}
	if err != nil {
		return &Error{InDoubt: true, cause: fmt.Errorf("its reply is unreadable: %w", err)}
	}
	return nil
}
