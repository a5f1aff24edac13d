package prices

import (
	"path"
	"path/filepath"
	"time"
)

// A Book prices past requests, of any provider. It is not safe for concurrent use.
type Book struct {
	own     map[string]Price
	table   edition
	byModel map[string]listing
}

type listing struct {
	own   *Price
	entry *entry
}

// OpenBook reads the user's file and the downloaded table in a data folder.
// With an error, the book has the tables alone.
func OpenBook(dir string) (*Book, error) {
	own, err := readUser(filepath.Join(dir, userFile))
	return &Book{own: own, table: downloaded(dir), byModel: map[string]listing{}}, err
}

// Own returns the user's price for a model, or nil.
func (b *Book) Own(model string) *Price { return b.find(model).own }

// On returns the user's price, else the table's at a time in Unix milliseconds, or nil.
func (b *Book) On(model string, millis int64) *Price {
	found := b.find(model)
	if found.own != nil || found.entry == nil {
		return found.own
	}
	return found.entry.on(time.UnixMilli(millis))
}

func (b *Book) find(model string) listing {
	found, known := b.byModel[model]
	if known {
		return found
	}
	for _, id := range spellings([]string{model, path.Base(model)}) { // Some agents write "provider/model".
		if price, ok := b.own[id]; ok && found.own == nil {
			found.own = &price
		}
		for _, provider := range providers {
			if found.entry == nil {
				found.entry = b.table.find(provider, id)
			}
		}
	}
	b.byModel[model] = found
	return found
}
