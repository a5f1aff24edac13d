// Command curious reports what it can reach from inside the sandbox.
package main

import (
	"io"
	"os"
	"strconv"
	"syscall"
)

func main() {
	input, _ := io.ReadAll(os.Stdin)
	opened, descriptors := 0, 0
	for _, path := range []string{"/", ".", "..", "main.go"} {
		if _, err := os.Open(path); err == nil {
			opened++
		}
	}
	for fd := 3; fd < 64; fd++ { // WASI gives folders and sockets only as open descriptors.
		if syscall.Fstat(fd, new(syscall.Stat_t)) == nil {
			descriptors++
		}
	}
	println("looked around")
	os.Stdout.WriteString(`{"input":` + string(input) + `,"variables":` + strconv.Itoa(len(os.Environ())) +
		`,"opened":` + strconv.Itoa(opened) + `,"descriptors":` + strconv.Itoa(descriptors) + "}")
}
