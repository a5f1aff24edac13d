// Package outbound holds what Paddock's own HTTP calls have in common.
package outbound

import (
	"bufio"
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"golang.org/x/net/http/httpproxy"

	"github.com/paddock-app/paddock/internal/proc"
)

// Client returns a client that uses the proxy and the certificates that environ
// names, and stays on the host of each request.
func Client(environ []string) (*http.Client, error) {
	roots, err := trustedRoots(proc.Getenv(environ, "SSL_CERT_FILE"))
	if err != nil {
		return nil, fmt.Errorf("SSL_CERT_FILE: %w", err)
	}
	return &http.Client{CheckRedirect: stayOnHost, Transport: &http.Transport{
		Proxy:               proxyOf(environ),
		DialContext:         (&net.Dialer{Timeout: 15 * time.Second}).DialContext,
		TLSClientConfig:     &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12},
		TLSHandshakeTimeout: 15 * time.Second,
		ForceAttemptHTTP2:   true,
		DisableKeepAlives:   true, // No connection outlives its call.
	}}, nil
}

func proxyOf(environ []string) func(*http.Request) (*url.URL, error) {
	get := func(name string) string {
		return cmp.Or(proc.Getenv(environ, name), proc.Getenv(environ, strings.ToLower(name)))
	}
	proxy := (&httpproxy.Config{HTTPProxy: get("HTTP_PROXY"), HTTPSProxy: get("HTTPS_PROXY"), NoProxy: get("NO_PROXY")}).ProxyFunc()
	return func(request *http.Request) (*url.URL, error) { return proxy(request.URL) }
}

// trustedRoots adds a file to the system's certificates, which nil stands for.
func trustedRoots(file string) (*x509.CertPool, error) {
	if file == "" {
		return nil, nil
	}
	pem, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	if !roots.AppendCertsFromPEM(pem) {
		return nil, fmt.Errorf("%s holds no PEM certificate", file)
	}
	return roots, nil
}

const maxRedirects = 5

func stayOnHost(next *http.Request, via []*http.Request) error {
	if first := via[0].URL; next.URL.Scheme != first.Scheme || !strings.EqualFold(next.URL.Host, first.Host) {
		return fmt.Errorf("it redirects to %s://%s, and a call goes only to the host in its config", next.URL.Scheme, next.URL.Host)
	}
	if len(via) > maxRedirects {
		return errors.New("it redirects too often")
	}
	return nil
}

// Cause returns what went wrong on the network, without the address, which may hold
// a secret, and without the names of functions and system calls.
func Cause(err error) error {
	if inner, ok := errors.AsType[*url.Error](err); ok {
		err = inner.Err
	}
	operation, ok := errors.AsType[*net.OpError](err)
	if !ok {
		return err
	}
	err = operation.Err
	if call, ok := errors.AsType[*os.SyscallError](err); ok {
		err = call.Err
	} else if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		err = fmt.Errorf("the name %s could not be looked up", lookup.Name)
	}
	if operation.Op == "proxyconnect" {
		return fmt.Errorf("the proxy is out of reach: %w", err)
	}
	return err
}

// Explain puts a failed call into words. Key is the config's key for the address.
func Explain(err error, host, key string) (message, fix string) {
	err = Cause(err)
	fix = "Check the network, " + key + " and HTTPS_PROXY."
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		fix = "If the server or a proxy has a private CA, set SSL_CERT_FILE to its certificate."
	} else if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		err, fix = fmt.Errorf("the response is larger than the limit of %d MiB", tooLarge.Limit>>20), "Check "+key+"."
	} else if errors.Is(err, bufio.ErrTooLong) {
		err, fix = errors.New("one event of its answer is too long to be a model's"), "Check "+key+"."
	} else if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err, fix = errors.New("it closed the connection before its answer was complete"), "Try again. If it goes on, look at the server's log."
	}
	return fmt.Sprintf("The call to %s failed: %v.", host, err), fix
}
