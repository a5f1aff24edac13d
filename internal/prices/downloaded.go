package prices

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"
)

// downloadedFile is what Update writes in the data folder, in the format of table.json.
const downloadedFile = "prices-downloaded.json"

// An edition is a price table as of one day.
type edition struct {
	Source struct{ Date string }
	Models []namedEntry
}

type namedEntry struct {
	entry
	ID string
}

var builtIn = sync.OnceValue(func() edition {
	var e edition
	if err := json.Unmarshal(tableJSON, &e); err != nil {
		panic(err)
	}
	e.Models = append(e.Models, stated()...)
	return e
})

// lastRead spares each request the parsing of a file that has not changed.
var lastRead struct {
	sync.Mutex
	stamp   string
	edition edition
}

// downloaded returns the table that Update left in a data folder. It is empty if
// there is none, if it is damaged, or if the built-in one is newer.
func downloaded(dir string) edition {
	path := filepath.Join(dir, downloadedFile)
	stamp := stampOf(path)
	if dir == "" || stamp == "" {
		return edition{}
	}
	lastRead.Lock()
	defer lastRead.Unlock()
	if lastRead.stamp != path+stamp {
		doc, _ := os.ReadFile(path) // What can't be read is no JSON either.
		e, err := readEdition(doc)
		if err != nil || e.Source.Date < builtIn().Source.Date {
			e = edition{}
		}
		lastRead.stamp, lastRead.edition = path+stamp, e
	}
	return lastRead.edition
}

func stampOf(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
}

// Version changes whenever the prices in a data folder do.
func Version(dir string) string {
	return stampOf(filepath.Join(dir, userFile)) + "/" + stampOf(filepath.Join(dir, downloadedFile))
}

// find falls back on the built-in table, which may have a model that the publisher has dropped.
func (e edition) find(provider Provider, id string) *entry {
	matches := func(m namedEntry) bool { return m.Provider == provider && m.Match.matches(id) }
	for _, models := range [][]namedEntry{e.Models, builtIn().Models} {
		if i := slices.IndexFunc(models, matches); i >= 0 {
			return &models[i].entry
		}
	}
	return nil
}

// lookUp returns a model's price at a time.
func (e edition) lookUp(provider Provider, id string, when time.Time) (Price, bool) {
	found := e.find(provider, id)
	if found == nil || found.on(when) == nil {
		return Price{}, false
	}
	return *found.on(when), true
}
