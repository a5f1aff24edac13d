package sandbox

import (
	"encoding/binary"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Modules are assembled here, since no compiler writes code as hostile as this.

const opLoop, opIf, opEnd, opBranch, opCall, opDrop, opLocal, opConst, void = 0x03, 0x04, 0x0b, 0x0c, 0x10, 0x1a, 0x20, 0x41, 0x40

var (
	loopForever = []byte{opLoop, void, opBranch, 0, opEnd}
	growMemory  = []byte{opLoop, void, opConst, 16, 0x40, 0, opDrop, opBranch, 0, opEnd}
	growTable   = []byte{opLoop, void, 0xd2, 1, opConst, 0x80, 0x80, 0x10, 0xfc, 15, 0, opDrop, opBranch, 0, opEnd}
	// write is fd_write to stdout, of the vector at address 0.
	write = []byte{opConst, 1, opConst, 0, opConst, 1, opConst, 8, opCall, 0, opDrop}
)

func sized(parts ...[]byte) []byte {
	all := slices.Concat(parts...)
	return append(binary.AppendUvarint(nil, uint64(len(all))), all...)
}

// module has the functions fd_write, _start and a helper of one argument.
func module(start, helper []byte, text string) []byte {
	const i32 = 0x7f
	section := func(id byte, parts ...[]byte) []byte { return append([]byte{id}, sized(parts...)...) }
	data := binary.LittleEndian.AppendUint64([]byte{12, 0, 0, 0}, uint64(len(text)))
	return slices.Concat([]byte("\x00asm\x01\x00\x00\x00"),
		section(1, []byte{3, 0x60, 4, i32, i32, i32, i32, 1, i32, 0x60, 0, 0, 0x60, 1, i32, 0}),
		section(2, []byte{1}, sized([]byte("wasi_snapshot_preview1")), sized([]byte("fd_write")), []byte{0, 0}),
		section(3, []byte{2, 1, 2}), section(4, []byte{1, 0x70, 0, 1}), section(5, []byte{1, 0, 1}),
		section(7, []byte{2}, sized([]byte("_start")), []byte{0, 1}, sized([]byte("memory")), []byte{2, 0}),
		section(10, []byte{2}, sized([]byte{0}, start, []byte{opEnd}), sized([]byte{0}, helper, []byte{opEnd})),
		section(11, []byte{1, 0, opConst, 0, opEnd}, sized(data, []byte(text))))
}

func command(start ...byte) []byte { return module(start, nil, "") }
func prints(text string) []byte    { return module(write, nil, text) }

func floods() []byte {
	return module(slices.Concat([]byte{opLoop, void}, write, []byte{opBranch, 0, opEnd}), nil, string(make([]byte, 5000)))
}

// branching makes 2^60 calls, never more than 60 deep.
func branching() []byte {
	down := []byte{opLocal, 0, opConst, 1, 0x6b, opCall, 2}
	return module([]byte{opConst, 60, opCall, 2}, slices.Concat([]byte{opLocal, 0, opIf, void}, down, down, []byte{opEnd}), "")
}

func TestABrokenModuleIsAnErrorThatSaysWhy(t *testing.T) {
	s := open(t)
	for want, wasm := range map[string][]byte{
		"not a valid WebAssembly module": prints("1")[:40],
		"exports no _start":              []byte("\x00asm\x01\x00\x00\x00"),
		`its output is not JSON: "oops"`: prints("oops"),
		"unreachable":                    command(0),
		"larger than the limit of 64 Mi": append(prints("1"), make([]byte, MaxCodeBytes)...),
	} {
		_, err := run(t.Context(), s, string(wasm), roomy)
		assert.Contains(t, failure(t, err).Message, want)
	}
	assert.Equal(t, `{"a":1}`, value(t, s, string(prints("{\"a\":1}\n"))))
}

func TestAProgramFindsNoFileVariableOrSocket(t *testing.T) {
	s, path := open(t), filepath.Join(t.TempDir(), "curious.wasm")
	if _, err := exec.LookPath("go"); err != nil {
		t.Skip("there is no Go to build the program with")
	}
	build := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", path, "./testdata/curious")
	build.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm")
	out, err := build.CombinedOutput()
	require.NoError(t, err, string(out))
	wasm, err := os.ReadFile(path)
	require.NoError(t, err)

	t.Setenv("SOME_API_KEY", "not-for-guests")
	result, err := run(t.Context(), s, string(wasm), roomy)
	require.NoError(t, err)
	assert.JSONEq(t, `{"input":{"state":{"n":1},"config":{"k":"v"}},"variables":0,"opened":0,"descriptors":0}`, string(result.Value))
	assert.Equal(t, "looked around\n", result.Logs)
}
