// Package npmregistry serves packages from folders, so that the real npm installs them
// without leaving loopback.
package npmregistry

import (
	"archive/tar"
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// A Package is a folder with a package.json.
type Package struct {
	Dir string
	// Stubs are files that are served empty, as they were before an install script replaced them.
	Stubs []string

	manifest map[string]any
}

// A Registry has one version of each package.
type Registry struct {
	URL      string
	mu       sync.Mutex
	packages map[string]Package
}

// Start starts one that lasts as long as the test.
func Start(t testing.TB) *Registry {
	r := &Registry{packages: map[string]Package{}}
	server := httptest.NewServer(r)
	t.Cleanup(server.Close)
	r.URL = server.URL
	return r
}

// Publish adds a package, or replaces it.
func (r *Registry) Publish(t testing.TB, p Package) {
	doc, err := os.ReadFile(filepath.Join(p.Dir, "package.json"))
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(doc, &p.manifest))
	name, version := p.manifest["name"].(string), p.manifest["version"].(string)
	p.manifest["dist"] = map[string]string{"tarball": r.URL + "/" + name + "/-/" + version + ".tgz"}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.packages[name] = p
}

func (r *Registry) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	name, _, wantsFiles := strings.Cut(request.URL.Path[1:], "/-/")
	r.mu.Lock()
	p, found := r.packages[name]
	r.mu.Unlock()
	switch {
	case !found:
		http.NotFound(w, request)
	case wantsFiles:
		_ = p.pack(w) // npm notices half a tarball.
	default:
		version := p.manifest["version"].(string)
		w.Header().Set("Cache-Control", "no-store")
		_ = json.NewEncoder(w).Encode(map[string]any{
			"name": name, "dist-tags": map[string]string{"latest": version},
			"versions": map[string]any{version: p.manifest},
		})
	}
}

func (p Package) pack(w io.Writer) error {
	zipped, _ := gzip.NewWriterLevel(w, gzip.NoCompression)
	archive := tar.NewWriter(zipped)
	err := fs.WalkDir(os.DirFS(p.Dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		return p.add(archive, name)
	})
	return errors.Join(err, archive.Close(), zipped.Close())
}

func (p Package) add(archive *tar.Writer, name string) error {
	file, err := os.Open(filepath.Join(p.Dir, name))
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	header := &tar.Header{Name: "package/" + name, Mode: int64(info.Mode().Perm()), Size: info.Size()}
	for _, stub := range p.Stubs {
		if name == stub {
			header.Size = 0
		}
	}
	if err := archive.WriteHeader(header); err != nil {
		return err
	}
	_, err = io.CopyN(archive, file, header.Size)
	return err
}
