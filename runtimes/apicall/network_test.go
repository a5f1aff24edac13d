package apicall

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestARedirectStaysOnTheHost(t *testing.T) {
	redirect := func(to string) http.HandlerFunc {
		return http.RedirectHandler(to, http.StatusTemporaryRedirect).ServeHTTP
	}
	eachDialect(t, func(t *testing.T, d dialect) {
		elsewhere := serve(t, stream(d.say("ok")))
		result, _ := d.trial(serve(t, redirect(elsewhere.URL)).URL, nil).run(t)
		require.Contains(t, result.Error.Message, "redirects to "+elsewhere.URL)
		require.Empty(t, elsewhere.requests())

		s := serve(t, redirect("/moved"), stream(d.say("ok")))
		result, _ = d.trial(s.URL, nil).run(t)
		require.Equal(t, "ok", result.Output, result.Errors)
		require.Equal(t, d.keyValue, s.requests()[1].header.Get(d.keyHeader))
	})
}

// servePrivately returns a server for models.test and loopback, and its CA's file.
func servePrivately(t *testing.T, handler http.HandlerFunc) (*server, string) {
	public, private, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	template := &x509.Certificate{DNSNames: []string{"models.test"}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour)}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	require.NoError(t, err)
	file := filepath.Join(t.TempDir(), "ca.pem")
	require.NoError(t, os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}), 0o600))

	s := unstarted(t, handler)
	s.EnableHTTP2, s.Config.ErrorLog = true, log.New(io.Discard, "", 0)
	s.TLS = &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: private}}}
	s.StartTLS()
	return s, file
}

func TestAPrivateCA(t *testing.T) {
	eachDialect(t, func(t *testing.T, d dialect) {
		s, ca := servePrivately(t, stream(d.say("ok")))
		c := d.trial(s.URL, nil)
		result, notices := c.run(t)
		require.Contains(t, result.Error.Fix, "SSL_CERT_FILE")
		require.Empty(t, notices)

		c.environ = append(c.environ, "SSL_CERT_FILE="+ca+".missing")
		result, _ = c.run(t)
		require.Contains(t, result.Error.Message, "ca.pem.missing")
		require.Empty(t, s.requests())

		c.environ = append(c.environ, "SSL_CERT_FILE="+ca)
		result, _ = c.run(t)
		require.Equal(t, "ok", result.Output, result.Errors)
	})
}

// tunnel is a proxy that takes every connection to one address.
func tunnel(address string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		far, err := net.Dial("tcp", address)
		if err != nil {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		near, _, _ := http.NewResponseController(w).Hijack()
		_, _ = io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n")
		go func() {
			_, _ = io.Copy(far, near)
			_ = far.Close()
		}()
		_, _ = io.Copy(near, far)
		_ = near.Close()
	}
}

func TestAProxy(t *testing.T) {
	eachDialect(t, func(t *testing.T, d dialect) {
		s, ca := servePrivately(t, stream(d.say("ok")))
		proxy := serve(t, tunnel(s.Listener.Addr().String()))
		c := d.trial("https://models.test", nil)
		c.environ, c.AgreedKeys = append(c.environ, "SSL_CERT_FILE="+ca, "HTTPS_PROXY="+proxy.URL), []string{"TEST_KEY"}
		result, _ := c.run(t)
		require.Equal(t, "ok", result.Output, result.Errors)
		require.Equal(t, "models.test:443", proxy.requests()[0].uri)
		require.Empty(t, proxy.requests()[0].header.Get(d.keyHeader))
	})
}
