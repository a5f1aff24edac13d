package worker

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/experimental"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"github.com/paddock-app/paddock/sandbox/internal/wire"
)

// A compiler keeps machine code in dir, a folder for each module. wazero checks
// only part of what it caches, so each folder is sealed with a checksum.
type compiler struct{ dir string }

const (
	sealFile = "seal"
	// unusedFor is when an entry is removed.
	unusedFor = 30 * 24 * time.Hour
)

// A program is a compiled module, in a runtime of its own that offers WASI.
type program struct {
	wazero.Runtime
	module wazero.CompiledModule
	cache  wazero.CompilationCache
}

func (p *program) close(ctx context.Context) {
	_ = p.Close(ctx)
	_ = p.cache.Close(ctx)
}

// compile tells the call if it takes long. It returns no program for a call that
// only fills the cache, if that is full.
func (c compiler) compile(ctx context.Context, wasm []byte, call *call) (*program, error) {
	if len(wasm) == 0 {
		return nil, errNoGuests
	}
	entry := filepath.Join(c.dir, fmt.Sprintf("%08x-%d", crc32.ChecksumIEEE(wasm), len(wasm)))
	if seal, _ := os.ReadFile(filepath.Join(entry, sealFile)); c.dir != "" && string(seal) == sealOf(entry) {
		_ = os.Chtimes(entry, time.Time{}, time.Now())
		if call.CompileOnly {
			return nil, nil
		}
		return compileIn(ctx, entry, wasm)
	}
	call.send(wire.Frame{Kind: wire.Compiling})
	defer debug.FreeOSMemory()
	if p, err := c.fill(ctx, entry, wasm); err == nil || errors.As(err, new(invalidError)) {
		return p, err
	}
	return compileIn(ctx, "", wasm) // A cache that can't be written only costs time.
}

// fill compiles beside the entry and then renames, so no reader sees half of it.
func (c compiler) fill(ctx context.Context, entry string, wasm []byte) (*program, error) {
	if err := os.MkdirAll(c.dir, 0o700); err != nil {
		return nil, err
	}
	draft, err := os.MkdirTemp(c.dir, "draft-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(draft)
	p, err := compileIn(ctx, draft, wasm)
	if err == nil && os.WriteFile(filepath.Join(draft, sealFile), []byte(sealOf(draft)), 0o600) == nil {
		_ = os.RemoveAll(entry)
		_ = os.Rename(draft, entry) // Another worker may have been quicker.
		c.prune()
	}
	return p, err
}

func (c compiler) prune() {
	entries, _ := os.ReadDir(c.dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > unusedFor && ownName(entry.Name()) {
			_ = os.RemoveAll(filepath.Join(c.dir, entry.Name()))
		}
	}
}

// ownName guards what else a folder that the caller named may hold.
func ownName(name string) bool {
	_, notEntry := fmt.Sscanf(name, "%8x-%d\n", new(uint32), new(int))
	_, notDraft := fmt.Sscanf(name, "draft-%d\n", new(int))
	return notEntry == nil || notDraft == nil
}

// sealOf covers the folder's files, and the version of wazero that reads them.
func sealOf(dir string) string {
	sum := crc32.NewIEEE()
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range info.Deps {
			if module.Path == "github.com/tetratelabs/wazero" {
				_, _ = io.WriteString(sum, module.Version)
			}
		}
	}
	files := os.DirFS(dir)
	paths, _ := fs.Glob(files, "*/*")
	for _, path := range paths {
		if file, err := files.Open(path); err == nil {
			_, _ = io.WriteString(sum, path)
			_, _ = io.Copy(sum, file)
			_ = file.Close()
		}
	}
	return fmt.Sprintf("%08x", sum.Sum32())
}

// An invalidError is the module's fault, and not the cache's.
type invalidError struct{ error }

func (e invalidError) Error() string {
	return "it is not a valid WebAssembly module: " + e.error.Error()
}

func compileIn(ctx context.Context, dir string, wasm []byte) (_ *program, err error) {
	p := &program{cache: wazero.NewCompilationCache()}
	if dir != "" {
		if p.cache, err = wazero.NewCompilationCacheWithDir(dir); err != nil {
			return nil, err
		}
	}
	config := wazero.NewRuntimeConfig().WithCompilationCache(p.cache).WithDebugInfoEnabled(false)
	p.Runtime = wazero.NewRuntimeWithConfig(ctx, config)
	p.module, err = p.CompileModule(experimental.WithCompilationWorkers(ctx, min(runtime.NumCPU(), 4)), wasm)
	if err == nil {
		_, err = wasi_snapshot_preview1.Instantiate(ctx, p)
	} else if !errors.As(err, new(*fs.PathError)) {
		err = invalidError{err}
	}
	if err != nil {
		p.close(ctx)
		return nil, err
	}
	return p, nil
}
