package history

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/saved"
	"github.com/paddock-app/paddock/app/internal/workspace"
	"github.com/paddock-app/paddock/internal/capture"
	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/internal/userfile"
	"github.com/paddock-app/paddock/runtimes/sources/custom"
	"github.com/paddock-app/paddock/runtimes/transcript"
	"github.com/paddock-app/paddock/sandbox"
	"github.com/paddock-app/paddock/store"
)

// WithTransforms returns a history that also reads the user's own sources.
func (h History) WithTransforms(transforms saved.Transforms) History {
	h.transforms = transforms
	return h
}

// allAgents has the built-in sources, and then the user's own.
func (h History) allAgents(ctx context.Context) ([]transcript.Agent, error) {
	agents := slices.Clone(h.agents)
	own, err := h.transforms.Sources().List(ctx)
	for _, source := range own {
		if h.reader(source.Name) == nil { // A later release may read that tool itself.
			reader := h.transforms.Sources().Reader(ctx, source)
			agents = append(agents, transcript.Agent{ID: source.Name, Name: source.Name, Reader: reader})
		}
	}
	return agents, err
}

// sourceID is runtimeID, and also takes a source of the user's own, or a removed one that has sessions.
func (h History) sourceID(ctx context.Context, name string) (string, error) {
	id, err := h.runtimeID(name)
	if err == nil || name == "" {
		return id, err
	}
	own, _ := h.transforms.Sources().List(ctx) // Without these, the name is unknown.
	stored, _ := h.store.Count(ctx, store.Filter{Runtime: name})
	if stored > 0 || slices.ContainsFunc(own, func(source saved.Source) bool { return source.Name == name }) {
		return name, nil
	}
	return "", err
}

// A SourcePreview is what a transform makes of the newest file that a glob matches.
type SourcePreview struct {
	Files int    `json:"files"`
	Path  string `json:"path"`
	Title string `json:"title"`
	Dir   string `json:"cwd"`
	// Count is that of all the messages, of which Messages has the start.
	Count    int              `json:"count"`
	Messages []PreviewMessage `json:"messages"`
	Tokens   int64            `json:"tokens"`
	// Run is how the transform itself did.
	Run sandbox.Result `json:"-"`
}

// A PreviewMessage has the start of a message's text.
type PreviewMessage struct {
	// Role is the tool's name, for a call.
	Role   string `json:"role"`
	Text   string `json:"text"`
	Failed bool   `json:"failed"`
}

// PreviewSource stores nothing.
func (h History) PreviewSource(ctx context.Context, glob string, code sandbox.Code) (SourcePreview, error) {
	preview := SourcePreview{Messages: []PreviewMessage{}}
	glob, err := savedGlob(glob)
	if err != nil {
		return preview, err
	}
	reader := custom.Reader{Glob: glob, Transform: func(ctx context.Context, state []byte) (_ []byte, err error) {
		preview.Run, err = h.transforms.Sources().Run(ctx, code, state)
		return preview.Run.Value, err
	}}
	files, err := reader.Sources(ctx, transcript.Place{Environ: os.Environ()})
	if len(files) == 0 {
		return preview, err
	}
	newest := slices.MaxFunc(files, func(a, b transcript.Source) int {
		return cmp.Compare(a.Stamp.Modified, b.Stamp.Modified)
	})
	preview.Files, preview.Path = len(files), newest.Path
	for batch, err := range reader.Read(ctx, newest, nil) {
		if err != nil {
			return preview, problem.Invalid(err)
		}
		batch.Redact(h.store.Known().Redactor())
		preview.show(batch)
	}
	return preview, nil
}

func (p *SourcePreview) show(b *transcript.Batch) {
	const mostMessages, mostText = 100, 500
	p.Title, p.Dir, p.Count = b.Title, b.Dir, len(b.Messages)
	for _, m := range b.Messages[:min(p.Count, mostMessages)] {
		role := cmp.Or(m.Tool, m.Kind.Role())
		if m.Kind == transcript.ToolResult {
			role = "output"
		}
		text := capture.Clip(m.Text, mostText)
		p.Messages = append(p.Messages, PreviewMessage{Role: role, Text: text, Failed: m.Failed})
	}
	for _, u := range b.Usage {
		p.Tokens += u.Tokens()
	}
}

// savedGlob makes a glob absolute, and writes the home folder as "~".
func savedGlob(typed string) (string, error) {
	glob := filepath.ToSlash(strings.TrimSpace(typed))
	if glob == "" {
		return "", problem.Invalidf("glob: it is empty")
	}
	if !strings.HasPrefix(glob, "~/") && !filepath.IsAbs(glob) {
		dir, err := os.Getwd()
		if err != nil {
			return "", err
		}
		glob = filepath.ToSlash(filepath.Join(dir, glob))
	}
	if inHome, ok := strings.CutPrefix(glob, filepath.ToSlash(proc.Home(os.Environ()))+"/"); ok {
		glob = "~/" + inHome
	}
	if err := custom.CheckGlob(glob); err != nil {
		return "", problem.Invalidf("glob: %w", err)
	}
	if info, err := os.Stat(workspace.ExpandHome(glob)); err == nil && info.IsDir() {
		return "", problem.Invalidf("glob: it names a folder: add the files in it, as in %s/*.json", glob)
	}
	return glob, nil
}

var sourceName = lazyregexp.New(`^[a-z][a-z0-9-]*$`)

// AddSource saves a source, if its transform can read the newest file. A transform
// that is given as a file is copied, and saved under the source's name.
func (h History) AddSource(ctx context.Context, source saved.Source, replace bool) (SourcePreview, error) {
	var none SourcePreview
	if !sourceName().MatchString(source.Name) {
		return none, problem.Invalidf("name: use small letters, digits and -, and start with a letter")
	}
	if _, err := h.runtimeID(source.Name); err == nil {
		return none, problem.Invalidf("name: %s is built in: choose another name", source.Name)
	}
	sources := h.transforms.Sources()
	glob, globErr := savedGlob(source.Glob)
	code, codeErr := h.transforms.Find(ctx, source.Transform)
	if err := cmp.Or(sources.CheckName(ctx, source.Name, replace), globErr, codeErr); err != nil {
		return none, err
	}
	preview, err := h.PreviewSource(ctx, glob, code)
	if err != nil {
		return none, fmt.Errorf("%s: %w", cmp.Or(preview.Path, glob), err)
	}
	if _, err := h.transforms.Transform(ctx, source.Transform); err != nil || userfile.IsCode(source.Transform) {
		code.Name = source.Name
		same, _ := h.transforms.Transform(ctx, code.Name) // A removed source leaves its transform.
		if err := h.transforms.Save(ctx, code, replace || bytes.Equal(same.Source, code.Source)); err != nil {
			return none, err
		}
	}
	if err := sources.Save(ctx, saved.Source{Name: source.Name, Glob: glob, Transform: code.Name}); err != nil {
		return none, err
	}
	return preview, h.choose(ctx, func(c *SourceChoice) error { // An earlier source of that name may be excluded.
		c.Runtimes = slices.DeleteFunc(c.Runtimes, func(id string) bool { return id == source.Name })
		return nil
	})
}

// RemoveSource stops reading a source of the user's own, and says what is stored from it. That stays.
func (h History) RemoveSource(ctx context.Context, name string) (Exclusion, error) {
	if _, err := h.runtimeID(name); err == nil {
		return Exclusion{}, problem.Invalidf("%s is built in: exclude it instead", name)
	}
	if !sourceName().MatchString(name) {
		return Exclusion{}, problem.Invalidf("%q is no source's name", name)
	}
	sessions, err := h.store.Sessions(ctx, store.Filter{Runtime: name})
	if err != nil {
		return Exclusion{}, err
	}
	irreplaceable, countErr := h.irreplaceable(ctx, sessions)
	err = h.transforms.Sources().Remove(ctx, name)
	if len(sessions) > 0 && problem.IsInvalid(err) { // It was removed before, and its sessions can still be deleted.
		err = nil
	}
	return Exclusion{Sessions: len(sessions), Irreplaceable: irreplaceable}, errors.Join(countErr, err)
}
