package installer

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zalando/go-keyring"
	"golang.org/x/sys/windows/registry"
)

// Step carries out "installer-step NAME", if that is what the arguments are.
func Step(args []string) (status int, ok bool) {
	if len(args) != 2 || args[0] != "installer-step" {
		return 0, false
	}
	err := run(args[1])
	if errors.Is(err, errUnchanged) {
		return unchanged, true
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1, true
	}
	return 0, true
}

// unchanged tells the installer that the folder was on PATH already, so that the
// entry is the user's and must stay.
const unchanged = 3

var errUnchanged = errors.New("nothing changed")

func run(step string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	switch step {
	case "add-to-path":
		return editPath("Environment", filepath.Dir(self), with)
	case "remove-from-path":
		return editPath("Environment", filepath.Dir(self), without)
	case "delete-keys":
		return keyring.DeleteAll("paddock")
	case "delete-data":
		localAppData, err := os.UserCacheDir()
		if err != nil {
			return err
		}
		return deleteData(filepath.Join(localAppData, "Paddock"))
	default:
		return fmt.Errorf("there is no step %q", step)
	}
}

// editPath keeps the value's type, and its variables unexpanded.
func editPath(keyName, dir string, edit func(path, dir string) string) error {
	key, _, err := registry.CreateKey(registry.CURRENT_USER, keyName, registry.QUERY_VALUE|registry.SET_VALUE)
	if err != nil {
		return err
	}
	defer func() { _ = key.Close() }()
	before, kind, err := key.GetStringValue("Path")
	if err != nil && !errors.Is(err, registry.ErrNotExist) {
		return err
	}
	switch after := edit(before, dir); {
	case after == before:
		return errUnchanged
	case after == "":
		return key.DeleteValue("Path")
	case kind == registry.SZ:
		return key.SetStringValue("Path", after)
	default:
		return key.SetExpandStringValue("Path", after)
	}
}

func with(path, dir string) string {
	switch {
	case without(path, dir) != path:
		return path
	case path == "":
		return dir
	default:
		return path + ";" + dir
	}
}

func without(path, dir string) string {
	return strings.Join(slices.DeleteFunc(strings.Split(path, ";"), func(entry string) bool {
		expanded, _ := registry.ExpandString(strings.Trim(entry, `"`))
		return strings.EqualFold(filepath.Clean(expanded), dir)
	}), ";")
}
