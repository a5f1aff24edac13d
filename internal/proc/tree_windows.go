package proc

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// A tree is a named Job Object. Windows ends its members when the last handle
// closes, so a crash of Paddock leaves nothing behind.

var (
	openJobObject   = windows.NewLazySystemDLL("kernel32.dll").NewProc("OpenJobObjectW")
	ntResumeProcess = windows.NewLazySystemDLL("ntdll.dll").NewProc("NtResumeProcess")
)

type handle struct{ job windows.Handle }

func (handle) kill() {} // No process can leave its job.

func (h handle) close() {
	if h.job != 0 {
		_ = windows.CloseHandle(h.job)
	}
}

func startIn(tree Tree, cmd *exec.Cmd) (handle, error) { return startInJob(tree, cmd, 0) }

func startSparingDaemons(tree Tree, cmd *exec.Cmd) (handle, error) {
	return startInJob(tree, cmd, windows.JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK)
}

func startInJob(tree Tree, cmd *exec.Cmd, flags uint32) (handle, error) {
	if err := checkBatchArgs(cmd); err != nil {
		return handle{}, err
	}
	job, err := windows.CreateJobObject(nil, tree.jobName())
	if err != nil {
		return handle{}, fmt.Errorf("create a job object: %w", err)
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | flags
	if _, err := windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits))); err != nil {
		return handle{job}, fmt.Errorf("set up a job object: %w", err)
	}
	// Suspended, the child can start nothing before it is in the job.
	cmd.SysProcAttr = &syscall.SysProcAttr{
		CreationFlags: windows.CREATE_SUSPENDED | windows.CREATE_NO_WINDOW | windows.CREATE_NEW_PROCESS_GROUP,
	}
	if err := cmd.Start(); err != nil {
		return handle{job}, err
	}
	var joinErr error
	err = cmd.Process.WithHandle(func(process uintptr) { joinErr = join(job, process) })
	if err = errors.Join(err, joinErr); err != nil {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}
	return handle{job}, err
}

func join(job windows.Handle, process uintptr) error {
	if err := windows.AssignProcessToJobObject(job, windows.Handle(process)); err != nil {
		return fmt.Errorf("join a job object: %w", err)
	}
	if status, _, _ := ntResumeProcess.Call(process); status != 0 {
		return fmt.Errorf("resume the process: %w", windows.NTStatus(status))
	}
	return nil
}

// checkBatchArgs refuses what cmd.exe, which runs batch files, would act on
// instead of passing along.
func checkBatchArgs(cmd *exec.Cmd) error {
	ext := strings.ToLower(filepath.Ext(cmd.Path))
	special := func(arg string) bool { return strings.ContainsAny(arg, "&|<>^%!\"\r\n") }
	if (ext == ".cmd" || ext == ".bat") && slices.ContainsFunc(cmd.Args[1:], special) {
		return fmt.Errorf("%s is a batch file, which would run parts of its arguments as commands: "+
			"name the program that it starts", cmd.Path)
	}
	return nil
}

func (t Tree) jobName() *uint16 { return windows.StringToUTF16Ptr(`Local\paddock-` + string(t)) }

func (t Tree) withJob(use func(windows.Handle)) {
	const queryAndTerminate = 0x0004 | 0x0008
	if job, _, _ := openJobObject.Call(queryAndTerminate, 0, uintptr(unsafe.Pointer(t.jobName()))); job != 0 {
		defer handle{windows.Handle(job)}.close()
		use(windows.Handle(job))
	}
}

// marks finds none, since a job knows all of its members.
func (Tree) marks(int) bool { return false }

func (t Tree) members() (pids []int) {
	t.withJob(func(job windows.Handle) {
		var list struct { // JOBOBJECT_BASIC_PROCESS_ID_LIST
			assigned, count uint32
			pids            [4096]uintptr
		}
		// A longer list is an error that still fills the array.
		_ = windows.QueryInformationJobObject(job, windows.JobObjectBasicProcessIdList,
			uintptr(unsafe.Pointer(&list)), uint32(unsafe.Sizeof(list)), nil)
		for _, pid := range list.pids[:list.count] {
			pids = append(pids, int(pid))
		}
	})
	return pids
}

// terminate kills at once: a process with no window can't be asked to exit.
func (t Tree) terminate(pids []int) { t.kill(pids) }

func (t Tree) kill([]int) {
	t.withJob(func(job windows.Handle) { _ = windows.TerminateJobObject(job, 1) })
}

func startTime(pid int) (string, bool) {
	const access = windows.PROCESS_QUERY_LIMITED_INFORMATION | windows.SYNCHRONIZE
	process, err := windows.OpenProcess(access, false, uint32(pid))
	if err != nil {
		return "", false
	}
	defer handle{process}.close()
	var created, unused windows.Filetime
	err = windows.GetProcessTimes(process, &created, &unused, &unused, &unused)
	state, _ := windows.WaitForSingleObject(process, 0)
	return strconv.FormatInt(created.Nanoseconds(), 10), err == nil && state != windows.WAIT_OBJECT_0
}

func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS | windows.CREATE_NEW_PROCESS_GROUP}
}

// waysToOutlive first tries to leave the caller's job, such as that of an SSH session. A
// tree's job does not allow that.
func waysToOutlive() []*syscall.SysProcAttr {
	breakaway := detached()
	breakaway.CreationFlags |= windows.CREATE_BREAKAWAY_FROM_JOB
	return []*syscall.SysProcAttr{breakaway, detached()}
}

func exitOf(state *os.ProcessState) Exit { return Exit{Code: state.ExitCode()} }

// readable can't tell: a look at a pipe would wait for the read that is going on.
func readable(*os.File) bool { return false }
