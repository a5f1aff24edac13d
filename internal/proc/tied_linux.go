package proc

import (
	"os/exec"
	"runtime"
	"sync"
	"syscall"
)

// spawner runs functions on a thread that lives as long as the process, because
// Pdeathsig fires when the thread that started a child exits.
var spawner = sync.OnceValue(func() chan<- func() {
	jobs := make(chan func())
	go runOnOneThread(jobs)
	return jobs
})

func runOnOneThread(jobs <-chan func()) {
	runtime.LockOSThread()
	for job := range jobs {
		job()
	}
}

func startTied(cmd *exec.Cmd) (handle, error) {
	cmd.SysProcAttr = detached()
	cmd.SysProcAttr.Pdeathsig = syscall.SIGKILL
	started := make(chan error)
	spawner() <- func() { started <- start(cmd) }
	return handle{}, <-started
}
