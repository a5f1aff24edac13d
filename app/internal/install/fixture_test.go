//go:build linux || windows

package install

import (
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// A user has a home, and on PATH only a shell and a few tools.
type user struct {
	*testing.T
	home    string
	request Request
}

func (u *user) plan() Plan {
	plan, err := Prepare(u.Context(), u.request)
	require.NoError(u, err)
	return plan
}

// serve makes a script the maker's installer.
func (u *user) serve(script string) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(script)) }))
	u.Cleanup(server.Close)
	certificate := filepath.Join(u.home, "ca.pem")
	require.NoError(u, os.WriteFile(certificate, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600))
	u.request.Environ = append(u.request.Environ, "SSL_CERT_FILE="+certificate)
	u.request.Guide.Recipe.Script = server.URL + "/install.sh"
	u.request.Guide.Recipe.WindowsScript = server.URL + "/install.ps1"
}
