package sandbox

import (
	"bufio"
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/paddock-app/paddock/internal/userfile"
)

// MaxCodeBytes is the most that a [Code] can hold.
const MaxCodeBytes = 64 << 20

// Code is a transform: JavaScript that defines run(state, config), or a WASI
// command that reads {"state":…,"config":…} and writes JSON.
type Code struct {
	// Name is what errors call it.
	Name   string
	Source []byte
}

const wasmMagic = "\x00asm"

// IsWASM reports whether the code is a WebAssembly module.
func (c Code) IsWASM() bool { return bytes.HasPrefix(c.Source, []byte(wasmMagic)) }

// ReadCode reads a module, or JavaScript in UTF-8 or UTF-16.
func ReadCode(path string) (Code, error) {
	file, err := os.Open(path)
	if err != nil {
		return Code{}, err
	}
	defer file.Close()
	code, reader := Code{Name: filepath.Base(path)}, bufio.NewReader(file)
	switch start, _ := reader.Peek(len(wasmMagic)); {
	case string(start) == wasmMagic:
		code.Source, err = userfile.Bytes(reader, MaxCodeBytes)
	case strings.EqualFold(filepath.Ext(path), ".wasm"):
		return code, fmt.Errorf("%s: not a WebAssembly module", path)
	default:
		var text string
		text, err = userfile.Text(reader, MaxCodeBytes)
		code.Source = []byte(text)
	}
	if err != nil {
		return code, fmt.Errorf("%s: %w", path, err)
	}
	return code, nil
}
