package saved

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"sync"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/internal/userfile"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/tools/openapi"
	"github.com/paddock-app/paddock/store"
)

// APIs keeps OpenAPI documents by name, each with what is fixed for its calls.
type APIs struct {
	store      *store.Store
	registry   *runtimes.Registry
	keys       Keys
	transforms Transforms
	// read holds a *parsedAPI by name, since a large document takes a second to parse.
	read *sync.Map
}

// An API is what the user has chosen for a document.
type API struct {
	Name string `json:"name"`
	// Source is the file or address that the document came from. Paddock keeps a copy.
	Source string `json:"source"`
	openapi.Config
	// ResponseTransform trims each successful response in the sandbox.
	ResponseTransform string `json:"response_transform,omitempty"`
	// Compact says whether a model gets three tools in place of all. If it is nil,
	// that depends on how many there are.
	Compact *bool `json:"compact,omitempty"`
}

// An APIInfo is an API, and what it came to when it was saved.
type APIInfo struct {
	API
	Title string `json:"title"`
	Tools int    `json:"tools"`
	// Weight estimates the tokens that its tools add to each request.
	Weight int `json:"weight"`
}

// A Draft is an API with its document, saved or not.
type Draft struct {
	API
	Document *openapi.Document
}

type parsedAPI struct {
	saved    store.Saved[APIInfo]
	document *openapi.Document
}

func (a APIs) collection() collection[APIInfo] {
	return collection[APIInfo]{store: a.store, kind: KindAPI}
}

// documentOf is a collection for each API, so that listing them reads no document.
func (a APIs) documentOf(name string) collection[[]byte] {
	return collection[[]byte]{store: a.store, kind: "document of " + name}
}

// List returns the saved APIs.
func (a APIs) List(ctx context.Context) ([]APIInfo, error) { return a.collection().list(ctx) }

// Get returns one, without reading its document.
func (a APIs) Get(ctx context.Context, name string) (APIInfo, error) {
	saved, err := a.collection().get(ctx, name)
	return saved.Value, err
}

// Open returns a saved API with its document.
func (a APIs) Open(ctx context.Context, name string) (Draft, error) {
	saved, err := a.collection().get(ctx, name)
	if err != nil {
		return Draft{}, err
	}
	kept, _ := a.read.Load(saved.Name)
	if read, ok := kept.(*parsedAPI); ok && read.saved.UpdatedAt.Equal(saved.UpdatedAt) {
		return Draft{API: saved.Value.API, Document: read.document}, nil
	}
	packed, err := a.documentOf(saved.Name).get(ctx, saved.Name)
	if err != nil {
		return Draft{}, err
	}
	document, err := unpackDocument(packed.Value)
	if err != nil {
		return Draft{}, fmt.Errorf("the saved document of %s: %w", saved.Name, err)
	}
	a.read.Store(saved.Name, &parsedAPI{saved: saved, document: document})
	return Draft{API: saved.Value.API, Document: document}, nil
}

// Import reads a document from a file or a URL.
func (APIs) Import(ctx context.Context, source string) (Draft, error) {
	document, err := openapi.Load(ctx, source)
	if err != nil {
		return Draft{}, problem.Invalid(err)
	}
	if address, _ := url.Parse(source); isWebAddress(address) {
		// The user, the query and the fragment may each be a secret.
		address = &url.URL{Scheme: address.Scheme, Host: address.Host, Path: address.Path, RawPath: address.RawPath}
		source = address.String()
	} else {
		source, err = filepath.Abs(source)
	}
	return Draft{API: API{Source: source}, Document: document}, err
}

func isWebAddress(address *url.URL) bool {
	return address != nil && (address.Scheme == "http" || address.Scheme == "https")
}

// Find returns the saved API of that name, or else the document at that place.
func (a APIs) Find(ctx context.Context, ref string) (Draft, error) {
	draft, err := a.Open(ctx, ref)
	_, statErr := os.Stat(ref)
	isPlace := statErr == nil || filepath.Ext(ref) != "" || filepath.Base(ref) != ref
	if problem.IsInvalid(err) && isPlace {
		return a.Import(ctx, ref)
	}
	return draft, err
}

// Save saves a draft. Show its [APIReview] first: saving agrees to the hosts there.
func (a APIs) Save(ctx context.Context, d Draft, replace bool) error {
	if err := a.collection().checkName(ctx, d.Name, replace); err != nil {
		return err
	}
	if saved, err := a.collection().get(ctx, d.Name); err == nil {
		d.Name = saved.Name
	}
	review, err := a.Review(d)
	if err != nil {
		return err
	}
	if review.Tools == 0 {
		count := len(d.Document.Operations)
		return problem.Invalidf("none of the %d operations is both selected and usable as a tool", count)
	}
	if d.ResponseTransform != "" {
		if _, err := a.transforms.Find(ctx, d.ResponseTransform); err != nil {
			return fmt.Errorf("response_transform: %w", err)
		}
		if userfile.IsCode(d.ResponseTransform) {
			d.ResponseTransform, _ = filepath.Abs(d.ResponseTransform)
		}
	}
	if err := a.keys.agreeTo(ctx, review.Sends); err != nil {
		return err
	}
	if err := a.documentOf(d.Name).put(ctx, d.Name, packDocument(d.Document)); err != nil {
		return err
	}
	api := APIInfo{API: d.API, Title: d.Document.Title, Tools: review.Tools, Weight: review.Weight}
	return a.collection().put(ctx, d.Name, api)
}

// Remove removes one. Its keys stay.
func (a APIs) Remove(ctx context.Context, name string) error {
	saved, err := a.collection().get(ctx, name)
	if err != nil {
		return err
	}
	a.read.Delete(saved.Name)
	return errors.Join(a.collection().remove(ctx, name), a.documentOf(saved.Name).remove(ctx, name))
}

func packDocument(document *openapi.Document) []byte {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, _ = writer.Write(document.Snapshot()) // A buffer can't fail.
	_ = writer.Close()
	return packed.Bytes()
}

func unpackDocument(packed []byte) (*openapi.Document, error) {
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	return openapi.Parse(reader)
}
