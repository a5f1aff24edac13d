package opencode

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/paddock-app/paddock/internal/lines"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
	"github.com/paddock-app/paddock/runtimes/internal/reading"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

// history finds opencode's sessions: in its databases, and in the files of older
// versions, which it does not migrate.
type history struct{ brand Brand }

func (a adapter) Transcripts() transcript.Reader { return history{brand: a.brand} }

func (h history) Patterns(place transcript.Place) []transcript.Pattern {
	setup, name := runtimes.Setup{Environ: place.Environ}, h.brand.Agent.Command
	dir := place.ConfigDir(h.brand.dataDir(setup))
	database := transcript.Pattern{Dir: dir, Glob: name + "*.db"}
	if path := h.brand.getenv(setup, "DB"); filepath.IsAbs(path) {
		database = transcript.Pattern{Dir: filepath.Dir(path), Glob: filepath.Base(path)}
	} else if path != "" {
		database.Glob = filepath.ToSlash(path)
	}
	olderFiles := transcript.Pattern{Dir: dir, Glob: "storage/session/*/*.json"}
	if dir != h.brand.dataDir(setup) && name != agent.Command {
		olderFiles.Dir = "" // In an added folder, nothing tells these from opencode's.
	}
	log := transcript.Pattern{Dir: database.Dir, Glob: database.Glob + "-wal"}
	return []transcript.Pattern{database, olderFiles, log}
}

func (h history) Sources(ctx context.Context, place transcript.Place) (sources []transcript.Source, _ error) {
	files, err := transcript.Files(h.Patterns(place)[:2]...)
	inDatabase := map[string]bool{}
	for _, file := range files {
		if id, old := strings.CutSuffix(filepath.Base(file.Path), ".json"); !old {
			listed, listErr := listDatabase(ctx, file.Path)
			sources = append(sources, listed...)
			err = errors.Join(err, listErr)
			for _, source := range listed {
				inDatabase[source.Name] = true
			}
		} else if !inDatabase[id] {
			if info, err := os.Stat(filepath.Join(storageOf(file.Path), "message", id)); err == nil {
				file.Stamp.Modified = max(file.Stamp.Modified, info.ModTime().UnixNano())
			}
			file.Name = id
			sources = append(sources, file)
		}
	}
	return sources, err
}

func (history) Read(ctx context.Context, source transcript.Source, cursor []byte) iter.Seq2[*transcript.Batch, error] {
	if source.Part != "" {
		return readDatabase(ctx, source, cursor)
	}
	return transcript.ReadWhole(func(b *transcript.Batch) error {
		b.UndoErases = true
		return readFiles(source, b)
	})
}

func storageOf(sessionFile string) string {
	return filepath.Dir(filepath.Dir(filepath.Dir(sessionFile)))
}

// readFiles reads a session of an older version: a file for each message and part,
// whose names are in order of time.
func readFiles(source transcript.Source, b *transcript.Batch) error {
	storage := storageOf(source.Path)
	read := func(path string) []byte { return []byte(agentcli.ReadText(path, lines.Limit)) }
	list := func(kind, id string) ([]transcript.Source, error) {
		return transcript.Files(transcript.Pattern{Dir: filepath.Join(storage, kind, id), Glob: "*.json"})
	}
	var session struct{ Directory, Title, ParentID string }
	if !agentcli.Decode(read(source.Path), &session) {
		return errors.New("it is no JSON")
	}
	describeSession(b, source.Name, cmp.Or(session.ParentID, source.Name), session.Directory, session.Title)

	files, err := list("message", source.Name)
	for _, file := range files {
		m := storedMessage{id: strings.TrimSuffix(filepath.Base(file.Path), ".json"), doc: read(file.Path)}
		parts, partsErr := list("part", m.id)
		for _, part := range parts {
			m.parts = append(m.parts, read(part.Path))
		}
		m.addTo(b)
		err = errors.Join(err, partsErr)
	}
	return err
}

func (h history) ResumeCommand(nativeID string, fork bool) []string {
	if fork {
		return []string{h.brand.Agent.Command, "--session", nativeID, "--fork"}
	}
	return []string{h.brand.Agent.Command, "--session", nativeID}
}

// InUse takes an answer that is unfinished, and was added to lately, for a live one.
func (history) InUse(ctx context.Context, _ transcript.Place, nativeID, path string) (busy bool) {
	db, err := reading.OpenDatabase(path)
	if err != nil {
		return false
	}
	defer db.Close() //nolint:errcheck // It was only read.
	const query = `
		SELECT data->>'role' = 'assistant' AND data->>'$.time.completed' IS NULL AND ` + lastChange + ` > ?
		FROM message m WHERE session_id = ? ORDER BY time_created DESC, id DESC LIMIT 1`
	lately := time.Now().Add(-10 * time.Minute).UnixMilli()
	_ = db.QueryRowContext(ctx, query, lately, nativeID).Scan(&busy)
	return busy
}
