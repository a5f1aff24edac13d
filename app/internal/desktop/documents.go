package desktop

import (
	"errors"
	"maps"
	"sync"

	"github.com/paddock-app/paddock/runtimes/tools/openapi"
)

// documents holds the OpenAPI documents that the page has opened, since one may be many
// megabytes. Each has an id, because an import that the user gave up on can finish while
// they are editing another API.
type documents struct {
	mu     sync.Mutex
	lastID int
	byID   map[int]*openapi.Document
}

func (d *documents) add(document *openapi.Document) (id int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.byID == nil {
		d.byID = map[int]*openapi.Document{}
	}
	d.lastID++
	d.byID[d.lastID] = document
	return d.lastID
}

// use also frees the documents that were opened earlier, since the page shows one at a time.
func (d *documents) use(id int) (*openapi.Document, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	document := d.byID[id]
	if document == nil {
		return nil, errors.New("this API is no longer open: open it again")
	}
	maps.DeleteFunc(d.byID, func(other int, _ *openapi.Document) bool { return other < id })
	return document, nil
}
