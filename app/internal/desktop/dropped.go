package desktop

import (
	"os"
	"path/filepath"

	"github.com/paddock-app/paddock/runtimes"
)

// A DroppedFile is a file that the user dropped on the window. The frontend
// judges it as it does any other, so Data is left out only where it must be.
type DroppedFile struct {
	Name string `json:"name"`
	Size int64  `json:"size"`
	Data []byte `json:"data,omitempty"`
}

func readDropped(paths []string) []DroppedFile {
	files := []DroppedFile{}
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			continue // A link or text, not a file.
		}
		file := DroppedFile{Name: filepath.Base(path), Size: info.Size()}
		if info.Mode().IsRegular() && file.Size <= runtimes.MaxImageBytes {
			file.Data, _ = os.ReadFile(path)
		}
		files = append(files, file)
	}
	return files
}
