// Package cache keeps the answers of slow probes in the user's cache folder. It
// is best effort: an entry that can't be read or written only costs time.
package cache

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/paddock-app/paddock/internal/proc"
)

// An Entry is a place for one answer.
type Entry struct{ path string }

// For returns the entry for a key, in the cache of the user that env describes.
// Only a hash of the key is written, so it may hold secrets.
func For(env []string, key ...any) Entry {
	dir := proc.Getenv(env, "XDG_CACHE_HOME")
	if runtime.GOOS == "windows" {
		dir = proc.Getenv(env, "LOCALAPPDATA")
	} else if dir == "" {
		dir = filepath.Join(proc.Home(env), ".cache")
	}
	if !filepath.IsAbs(dir) {
		return Entry{}
	}
	doc, _ := json.Marshal(key)
	return Entry{filepath.Join(dir, "paddock", "probes", fmt.Sprintf("%.16x.json", sha256.Sum256(doc)))}
}

// Stable returns env as part of a key: without what changes from call to call.
func Stable(env []string) []string {
	return slices.DeleteFunc(slices.Sorted(slices.Values(env)), proc.IsTransient)
}

type record struct {
	Written time.Time
	Stamps  map[string]string
	Value   json.RawMessage
}

func stamp(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano(), info.Mode())
}

// Get fills in v, if the entry is younger than maxAge and its sources are unchanged.
func (e Entry) Get(maxAge time.Duration, v any) bool {
	var r record
	doc, _ := os.ReadFile(e.path)
	if json.Unmarshal(doc, &r) != nil || time.Since(r.Written).Abs() > maxAge {
		return false
	}
	for path, was := range r.Stamps {
		if stamp(path) != was {
			return false
		}
	}
	return json.Unmarshal(r.Value, v) == nil
}

// Put stores v, which depends on the given files and folders, present or not.
func (e Entry) Put(v any, sources ...string) {
	dir := filepath.Dir(e.path)
	if e.path == "" || os.MkdirAll(dir, 0o700) != nil {
		return
	}
	r := record{Written: time.Now(), Stamps: map[string]string{}}
	r.Value, _ = json.Marshal(v)
	for _, path := range sources {
		r.Stamps[path] = stamp(path)
	}
	doc, _ := json.Marshal(r)
	_ = os.WriteFile(e.path, doc, 0o600) // Half of it is no JSON, and so a miss.

	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > 7*24*time.Hour {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}
