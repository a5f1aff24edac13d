package snapshots

import (
	"errors"
	"os"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/paddock-app/paddock/app/internal/workspace/snapshots/objects"
)

const openFlags = os.O_RDONLY

// folderEntry is FILE_ID_BOTH_DIR_INFO. Unlike Go's listings, it has the time of change.
type folderEntry struct {
	next, index                         uint32
	created, accessed, written, changed int64
	size, allocated                     int64
	attributes, nameBytes, reparseTag   uint32
	shortNameBytes                      uint16
	shortName                           [12]uint16
	id                                  uint64
	name                                uint16
}

// readFolder follows no link or junction in the folder.
func readFolder(path string) (items []item, _ error) {
	folder, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	buffer := make([]uint64, 4<<10)
	start := unsafe.Pointer(&buffer[0])
	for {
		err := windows.GetFileInformationByHandleEx(
			windows.Handle(folder.Fd()), windows.FileIdBothDirectoryInfo, (*byte)(start), uint32(8*len(buffer)))
		if errors.Is(err, windows.ERROR_NO_MORE_FILES) || errors.Is(err, windows.ERROR_FILE_NOT_FOUND) {
			return items, nil
		} else if err != nil {
			return nil, err
		}
		for entry := (*folderEntry)(start); ; entry = (*folderEntry)(unsafe.Add(unsafe.Pointer(entry), entry.next)) {
			if it := entry.item(); it.name != "." && it.name != ".." {
				items = append(items, it)
			}
			if entry.next == 0 {
				break
			}
		}
	}
}

func (e *folderEntry) item() item {
	const standsForAnotherName = 0x20000000
	it := item{name: windows.UTF16ToString(unsafe.Slice(&e.name, e.nameBytes/2))}
	it.stamp = stamp{size: e.size, modified: unixNano(e.written), changed: unixNano(e.changed), inode: e.id}
	isReparsePoint := e.attributes&windows.FILE_ATTRIBUTE_REPARSE_POINT != 0
	switch {
	case isReparsePoint && e.reparseTag == windows.IO_REPARSE_TAG_SYMLINK:
		it.mode = objects.Link
	case isReparsePoint && e.reparseTag&standsForAnotherName != 0:
		it.skip(modeSpecial)
	case e.attributes&windows.FILE_ATTRIBUTE_DIRECTORY != 0:
		it.mode = objects.Folder
	case e.attributes&windows.FILE_ATTRIBUTE_READONLY != 0:
		it.mode = objects.File | 0o444
	default:
		it.mode = objects.File | 0o666
	}
	if e.changed == 0 { // FAT has none.
		it.stamp.changed = it.stamp.modified
	}
	return it
}

func unixNano(ticks int64) int64 {
	return (&windows.Filetime{LowDateTime: uint32(ticks), HighDateTime: uint32(ticks >> 32)}).Nanoseconds()
}
