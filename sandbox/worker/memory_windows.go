package worker

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

func reserve(size int) ([]byte, error) {
	address, err := windows.VirtualAlloc(0, uintptr(size), windows.MEM_RESERVE, windows.PAGE_NOACCESS)
	if err != nil {
		return nil, err
	}
	return unsafe.Slice((*byte)(unsafe.Add(nil, address)), size), nil
}

func commit(pages []byte) error {
	address := uintptr(unsafe.Pointer(&pages[0]))
	_, err := windows.VirtualAlloc(address, uintptr(len(pages)), windows.MEM_COMMIT, windows.PAGE_READWRITE)
	return err
}

func release(space []byte) {
	_ = windows.VirtualFree(uintptr(unsafe.Pointer(&space[0])), 0, windows.MEM_RELEASE)
}
