package link

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/paddock-app/paddock/internal/lazyregexp"
)

// A Plan is what an install would put on a machine.
type Plan struct {
	Version string `json:"version"`
	// System is such as "Linux x86_64".
	System string `json:"system"`
	// Folder is where the command goes, and Bytes is its size there.
	Folder string `json:"folder"`
	Bytes  int64  `json:"bytes"`
}

// architectures has Go's name for each processor that "uname -m" may name.
var architectures = map[string]string{"x86_64": "amd64", "aarch64": "arm64"}

func (h *handshake) offerInstall(ctx context.Context, said string) error {
	system, rest, _ := strings.Cut(said, " ")
	processor, folder, _ := strings.Cut(rest, " ")
	architecture, known := architectures[processor]
	if !known {
		return errorf(Unsupported, supportedFix, "%s has a processor that Paddock is not built for: %s.",
			h.address, printable(processor))
	}
	if h.options.Agree == nil || h.offered {
		return errorf(NotInstalled, `Install it from the window, or with "paddock machines update".`,
			"Paddock %s is not installed on %s.", h.options.Version, h.address)
	}
	h.offered = true
	path, size := commandFor(architecture, h.options.Command)
	if path == "" {
		return errorf(Unsupported, staticFix, "This copy of Paddock has no command for Linux on %s, which %s needs.",
			processor, h.address)
	}

	h.watchdog.pause()
	defer h.watchdog.resume()
	plan := Plan{
		Version: h.options.Version,
		System:  printable(system) + " " + processor,
		Folder:  printable(folder),
		Bytes:   size,
	}
	if err := h.options.Agree(ctx, plan); err != nil {
		return err
	}
	offer, err := pack(path)
	if err != nil {
		return errorf(BadSetup, "Install Paddock again on this computer.", "The command can't be read: %v.", err)
	}
	h.offer = offer
	h.send(fmt.Sprintf("%d %x\n", len(offer.compressed), offer.checksum))
	return nil
}

// commandFor finds the command for Linux on a processor: this one if it fits, else the one
// that a package has put beside it or in its lib folder. It returns "" if there is none.
func commandFor(architecture, own string) (path string, size int64) {
	name := "paddock-linux-" + architecture
	paths := []string{
		filepath.Join(filepath.Dir(own), name),
		filepath.Join(filepath.Dir(own), "..", "lib", "paddock", name),
	}
	if runtime.GOOS == "linux" && runtime.GOARCH == architecture {
		paths = []string{own}
	}
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			return path, info.Size()
		}
	}
	return "", 0
}

var unsafeInName = lazyregexp.New(`[^\w.+-]`)

// buildName names this build's folder on a machine. Builds of uncommitted code share a
// version, so theirs goes by the command's time.
func buildName(options Options) string {
	name := unsafeInName().ReplaceAllString(options.Version, "")
	info, err := os.Stat(options.Command)
	if err == nil && (!strings.HasPrefix(name, "v") || strings.HasSuffix(name, "dirty")) {
		return fmt.Sprintf("build-%d", info.ModTime().UnixMilli())
	}
	return name
}

// A payload is a command that is ready to be sent.
type payload struct {
	compressed []byte
	checksum   []byte
}

func pack(path string) (*payload, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var compressed bytes.Buffer
	compressor, err := gzip.NewWriterLevel(&compressed, gzip.BestSpeed)
	if err != nil {
		return nil, err
	}
	hash := sha256.New()
	_, err = io.Copy(io.MultiWriter(compressor, hash), file)
	if err := errors.Join(err, compressor.Close()); err != nil {
		return nil, err
	}
	return &payload{compressed: compressed.Bytes(), checksum: hash.Sum(nil)}, nil
}

// upload sends the command while the handshake listens for a failure, such as a full disk.
func (h *handshake) upload(p *payload) {
	h.uploading.Go(func() {
		sent := 0
		for chunk := range slices.Chunk(p.compressed, 128<<10) {
			if _, err := h.conn.Write(chunk); err != nil {
				return
			}
			h.watchdog.noteProgress()
			sent += len(chunk)
			if h.options.Progress != nil {
				h.options.Progress(int64(sent), int64(len(p.compressed)))
			}
		}
	})
}
