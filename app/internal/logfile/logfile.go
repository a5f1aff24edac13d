// Package logfile is the window's log. It is redacted and small, so that it can
// be attached to a bug report.
package logfile

import (
	"errors"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"runtime/debug"

	"github.com/paddock-app/paddock/internal/datadir"
	"github.com/paddock-app/paddock/internal/redact"
)

// A file that has reached maxSize replaces the one earlier file that is kept.
const maxSize = 1 << 20

// Path returns the log of the user that env describes, or "" if there is no home.
func Path(env []string) string { return datadir.Join(env, "logs", "paddock.log") }

// New returns a logger that hides env's secrets and whatever has the shape of one. It
// is for the time before the store is open, which knows the user's keys too.
func New(env []string) *slog.Logger { return Hiding(env, redact.New(redact.FromEnv(env)...).String) }

// Hiding returns a logger whose texts pass through hide.
func Hiding(env []string, hide func(string) string) *slog.Logger {
	return Redacting(rotating(Path(env)), hide)
}

// Redacting is Hiding for a log that is no file.
func Redacting(w io.Writer, hide func(string) string) *slog.Logger {
	// Values are redacted before they are quoted, which could disguise a secret.
	return slog.New(slog.NewTextHandler(w, &slog.HandlerOptions{
		ReplaceAttr: func(_ []string, attr slog.Attr) slog.Attr {
			if kind := attr.Value.Kind(); kind != slog.KindString && kind != slog.KindAny {
				return attr
			}
			return slog.String(attr.Key, hide(attr.Value.String()))
		},
	}))
}

// CatchCrashes prepares for the next crash: a dying program can only write its trace
// to a file that is open already. It returns a function that logs the previous crash,
// if there was one.
func CatchCrashes(env []string) (logPrevious func(*slog.Logger), _ error) {
	path := datadir.Join(env, "logs", "crash.txt")
	trace, _ := os.ReadFile(path)
	logPrevious = func(log *slog.Logger) {
		if len(trace) > 0 {
			log.Error("the previous window crashed", "trace", string(trace[:min(len(trace), maxSize/16)]))
		}
	}
	file, err := create(path, os.O_TRUNC)
	if err != nil {
		return logPrevious, err
	}
	defer file.Close()
	return logPrevious, debug.SetCrashOutput(file, debug.CrashOptions{})
}

// rotating is a log's path. The file is open only during a write, so it can be
// moved or deleted at any time, also on Windows.
type rotating string

func (r rotating) Write(record []byte) (int, error) {
	path := string(r)
	if info, err := os.Stat(path); err == nil && info.Size()+int64(len(record)) > maxSize {
		_ = os.Rename(path, path+".1") // While a viewer holds it, the file grows.
	}
	file, err := create(path, os.O_APPEND)
	if err != nil {
		return 0, err
	}
	n, err := file.Write(record)
	return n, errors.Join(err, file.Close())
}

func create(path string, mode int) (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	return os.OpenFile(path, os.O_CREATE|os.O_WRONLY|mode, 0o600)
}
