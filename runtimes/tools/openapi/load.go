package openapi

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/paddock-app/paddock/internal/outbound"
	"github.com/paddock-app/paddock/internal/userfile"
	"github.com/paddock-app/paddock/runtimes/tools/internal/wire"
)

const (
	maxDocument  = 128 << 20
	fetchTimeout = 2 * time.Minute

	// Under these keys a document keeps what it needs to stand alone.
	filesKey  = "x-paddock-files"
	originKey = "x-paddock-origin"
)

// Load reads a JSON or YAML document from a file or an http or https URL. A file
// may refer to files in and below its folder. No other reference is followed.
func Load(ctx context.Context, source string) (d *Document, err error) {
	var root object
	if address, problem := url.Parse(source); problem == nil && isWeb(address) {
		source = bare(address)
		root, err = fetch(ctx, address)
	} else {
		root, err = readFiles(source)
	}
	if err == nil {
		d, err = describe(root)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source, err)
	}
	return d, nil
}

// Parse reads a document that refers to no file, such as a [Document.Snapshot].
func Parse(r io.Reader) (*Document, error) {
	tree, err := userfile.Tree(r, maxDocument)
	if err != nil {
		return nil, err
	}
	return describe(objectOf(tree))
}

// Snapshot returns the document as JSON that holds the files it refers to, and
// the address that its relative servers start from.
func (d *Document) Snapshot() []byte { return wire.JSON(d.root) }

func fetch(ctx context.Context, address *url.URL) (object, error) {
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, outbound.Cause(err)
	}
	request.Header.Set("Accept", "application/json, application/yaml, */*;q=0.8")
	client, err := outbound.Client(os.Environ())
	if err != nil {
		return nil, err
	}
	client.CheckRedirect = followAnywhere
	response, err := client.Do(request)
	if err != nil {
		return nil, outbound.Cause(err)
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the server answered %d", response.StatusCode)
	}
	tree, err := userfile.Tree(response.Body, maxDocument)
	root := objectOf(tree)
	switch {
	case root != nil:
		root[originKey] = bare(response.Request.URL)
	case strings.HasPrefix(response.Header.Get("Content-Type"), "text/html"):
		err = errors.New("this is a web page: give the address of the JSON or YAML document")
	case err != nil:
		err = outbound.Cause(err)
	}
	return root, err
}

// followAnywhere lets a document lie on another host. That host is not told the address
// before, whose query may hold a secret.
func followAnywhere(next *http.Request, via []*http.Request) error {
	if len(via) >= 2*maxRedirects {
		return errTooManyRedirects
	}
	next.Header.Del("Referer")
	return nil
}

func readFiles(name string) (object, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, errors.Unwrap(err) // The caller names the file.
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Size() > maxDocument {
		return nil, fmt.Errorf("larger than the limit of %d MiB", maxDocument>>20)
	}
	tree, err := userfile.Tree(file, maxDocument)
	if err != nil {
		return nil, err
	}
	b := bundle{folder: filepath.Dir(name), main: filepath.Base(name), files: object{}, room: maxDocument}
	b.link(tree, b.main)
	root := objectOf(tree)
	if root != nil && len(b.files) > 0 {
		root[filesKey] = b.files
	}
	return root, nil
}

// A bundle takes in the files that a document refers to.
type bundle struct {
	folder, main string
	// files holds nil for one that can't be read.
	files object
	room  int64
}

// link points each reference in a file's node at its place in the one document.
// One that may not be followed stays as it is, for its operation to report.
func (b *bundle) link(node any, file string) {
	for _, child := range listOf(node) {
		b.link(child, file)
	}
	for key, child := range objectOf(node) {
		ref, isText := child.(string)
		if key != "$ref" || !isText {
			b.link(child, file)
			continue
		}
		name, pointer, _ := strings.Cut(ref, "#")
		target := file
		if name != "" {
			target = path.Join(path.Dir(file), unescape(name))
		}
		switch {
		case strings.Contains(name, ":") || strings.HasPrefix(name, "/"), name == "" && file == b.main:
		case target == b.main:
			objectOf(node)[key] = "#" + pointer
		case b.take(target):
			escaped := url.PathEscape(strings.ReplaceAll(target, "~", "~0"))
			objectOf(node)[key] = "#/" + filesKey + "/" + escaped + pointer
		}
	}
}

func (b *bundle) take(name string) bool {
	isDocument := slices.Contains([]string{".json", ".yaml", ".yml"}, strings.ToLower(path.Ext(name)))
	if tree, tried := b.files[name]; tried || !isDocument {
		return tree != nil
	}
	b.files[name] = b.read(name)
	b.link(b.files[name], name)
	return b.files[name] != nil
}

func (b *bundle) read(name string) any {
	root, err := os.OpenRoot(b.folder) // Not even a link leads out of it.
	if err != nil {
		return nil
	}
	defer func() { _ = root.Close() }()
	info, err := root.Stat(name)
	if err != nil || !info.Mode().IsRegular() || info.Size() > b.room {
		return nil
	}
	b.room -= info.Size()
	file, err := root.Open(name)
	if err != nil {
		return nil
	}
	defer file.Close()
	tree, _ := userfile.Tree(file, maxDocument)
	return tree
}
