// Package outbound holds what Paddock's own HTTP calls have in common.
package outbound

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/net/http/httpproxy"

	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/internal/userfile"
)

// Client returns a client that uses the proxy and the certificates that environ
// names, and stays on the host of each request.
func Client(environ []string) (*http.Client, error) {
	roots, err := trustedRoots(proc.Getenv(environ, "SSL_CERT_FILE"))
	if err != nil {
		return nil, fmt.Errorf("SSL_CERT_FILE: %w", err)
	}
	return &http.Client{CheckRedirect: stayOnHost, Transport: &http.Transport{
		Proxy:                  proxyOf(environ),
		OnProxyConnectResponse: refusedByProxy,
		DialContext:            (&net.Dialer{Timeout: 15 * time.Second}).DialContext,
		TLSClientConfig:        &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12},
		TLSHandshakeTimeout:    15 * time.Second,
		ForceAttemptHTTP2:      true,
		DisableKeepAlives:      true, // No connection outlives its call.
	}}, nil
}

func proxyOf(environ []string) func(*http.Request) (*url.URL, error) {
	get := func(name string) string {
		return cmp.Or(proc.Getenv(environ, name), proc.Getenv(environ, strings.ToLower(name)))
	}
	config := httpproxy.Config{HTTPProxy: get("HTTP_PROXY"), HTTPSProxy: get("HTTPS_PROXY"), NoProxy: get("NO_PROXY")}
	proxy := config.ProxyFunc()
	return func(request *http.Request) (*url.URL, error) { return proxy(request.URL) }
}

// trustedRoots adds a file to the system's certificates, which nil stands for.
func trustedRoots(file string) (*x509.CertPool, error) {
	if file == "" {
		return nil, nil
	}
	pem, err := userfile.Read(file, userfile.Bytes, 32<<20)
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
		return fmt.Errorf("it redirects to %s://%s, and a call goes only to the host in its config",
			next.URL.Scheme, next.URL.Host)
	}
	if len(via) > maxRedirects {
		return errors.New("it redirects too often")
	}
	return nil
}
