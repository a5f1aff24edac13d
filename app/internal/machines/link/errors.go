package link

import (
	"fmt"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/app/internal/termtext"
	"github.com/paddock-app/paddock/internal/capture"
	"github.com/paddock-app/paddock/internal/lazyregexp"
)

// A Reason is why a machine can't be used.
type Reason string

// The reasons.
const (
	Unreachable    Reason = "unreachable"
	NeedsAnswer    Reason = "needs_answer"
	Denied         Reason = "denied"
	HostKeyChanged Reason = "host_key_changed"
	BadSetup       Reason = "bad_setup"
	LoginScript    Reason = "login_script"
	Unsupported    Reason = "unsupported"
	NotInstalled   Reason = "not_installed"
	DiskFull       Reason = "disk_full"
	NoExec         Reason = "noexec"
	InstallFailed  Reason = "install_failed"
)

// An Error says why a connection failed, and what to do. Both are whole sentences.
type Error struct {
	Reason  Reason
	Message string
	Fix     string
}

func (e *Error) Error() string { return e.Message + "\n" + e.Fix }

// Temporary reports whether another try may work without the user's help.
func (e *Error) Temporary() bool { return e.Reason == Unreachable }

const (
	supportedFix   = "Use a machine with 64-bit Linux on x86-64 or arm64."
	staticFix      = `Install one of Paddock's packages on this computer, or build it with "make install STATIC=1".`
	loginScriptFix = "Check the login scripts there, such as ~/.bashrc. For a command without a terminal, " +
		"they must not read input, start another program in their place, or exit."
	linkFix = "make ~/.local/lib/paddock there a link to a folder of yours"
)

func errorf(reason Reason, fix, format string, args ...any) *Error {
	return &Error{Reason: reason, Message: fmt.Sprintf(format, args...), Fix: fix}
}

// failed explains a step of start.sh that failed.
func (h *handshake) failed(step, detail string) *Error {
	switch {
	case step == "system":
		return errorf(Unsupported, supportedFix, "%s runs %s.", h.address, detail)
	case step == "home":
		return errorf(BadSetup, "Ask its administrator to create one.", "You have no home folder on %s.", h.address)
	case step == "tool":
		return errorf(BadSetup, "Install it there.", "To install Paddock, %s needs the program %s.", h.address, detail)
	case step == "noexec":
		return errorf(NoExec, "To install it elsewhere, "+linkFix+" where programs may run.",
			"Programs can't run from your home folder on %s (noexec).", h.address)
	case step == "write" && diskFull().MatchString(detail):
		return errorf(DiskFull, "Free 100 MB, or "+linkFix+" on another disk.",
			"Your home folder on %s has no room for Paddock.", h.address)
	case step == "write":
		return errorf(InstallFailed, "Check that you can write to ~/.local/lib/paddock there, and try again.",
			"Paddock can't be written to %s: %s", h.address, detail)
	case step == "checksum":
		return errorf(InstallFailed, "Try again.",
			"The copy of Paddock on %s had the wrong checksum, and was removed.", h.address)
	case strings.HasPrefix(detail, "paddock "):
		return errorf(InstallFailed, "Restart Paddock. If that does not help, install it again on this computer.",
			"This is Paddock %s, but the command that it has for %s is %s.", h.options.Version, h.address, detail)
	default:
		return errorf(InstallFailed, staticFix, "This build of Paddock does not start on %s: %s", h.address, detail)
	}
}

var (
	diskFull     = lazyregexp.New(`No space left|(?i:quota exceeded)`)
	offendingKey = lazyregexp.New(`Offending \S+ key in (.+:\d+)`)
	changedHost  = lazyregexp.New(`[Hh]ost key for (\S+) has changed`)
	badConfig    = lazyregexp.New(`Bad configuration option|bad configuration options|Can't open user config|` +
		`Bad owner or permissions|Unable to negotiate|contains invalid characters`)
	denied = lazyregexp.New(`Permission denied \(|Too many authentication failures`)
)

// sshFailure is the status with which ssh reports a failure of its own.
const sshFailure = 255

// ended explains a connection that ended before the far Paddock had started.
func (h *handshake) ended() *Error {
	stderr := h.conn.stderr.String()
	said := h.lastWords()
	switch {
	case h.address.WSL != "" && strings.Contains(said, "WSL_E_DISTRO_NOT_FOUND"):
		return errorf(BadSetup, `See "wsl --list" for their names.`, "WSL has no distribution named %s.", h.address)
	case h.address.WSL != "":
		return errorf(Unreachable, h.tryFix(), "Paddock did not start in %s%s", h.address, said)
	case strings.Contains(stderr, "'sh'"): // Only cmd.exe and PowerShell say it so.
		return errorf(Unsupported, supportedFix, "%s runs Windows.", h.address)
	case h.conn.exit.Code != sshFailure && h.conn.exit.Signal == "":
		return errorf(LoginScript, loginScriptFix, "%s let you in, but Paddock did not start there%s", h.address, said)
	case changedHost().MatchString(stderr):
		return h.hostKeyChanged(stderr)
	case strings.Contains(stderr, "Host key verification failed"):
		fix := fmt.Sprintf(`Add its key to your known hosts, such as by running "%s" once.`, h.byHand())
		return errorf(Denied, fix, "The host key of %s is not accepted%s", h.address, said)
	case denied().MatchString(stderr):
		fix := fmt.Sprintf(`Check your user name, and that "ssh-add -l" lists your key. Then try "%s".`, h.byHand())
		return errorf(Denied, fix, "%s did not let you in%s", h.address, said)
	case badConfig().MatchString(stderr):
		return errorf(BadSetup, "Fix your SSH config.", "ssh can't connect to %s%s", h.address, said)
	default:
		return errorf(Unreachable, h.tryFix(), "%s can't be reached%s", h.address, said)
	}
}

func (h *handshake) hostKeyChanged(stderr string) *Error {
	old := "the old key from your known_hosts file"
	if found := offendingKey().FindStringSubmatch(stderr); found != nil {
		old = "the old key (" + printable(found[1]) + ")"
	}
	fix := "Ask its administrator whether the key was replaced. Only if it was, delete " + old + " and connect again."
	return errorf(HostKeyChanged, fix,
		"The host key of %s has changed. Someone may be intercepting the connection.", h.address)
}

func (h *handshake) silent() *Error {
	return errorf(Unreachable, h.tryFix(), "%s did not answer for %s%s", h.address, patience, h.lastWords())
}

func (h *handshake) tryFix() string {
	if h.address.WSL != "" {
		return fmt.Sprintf(`Check that "%s" works in a terminal.`, h.byHand())
	}
	return fmt.Sprintf(`Check that it is on and that you are on its network or VPN. Then try "%s" in a terminal.`,
		h.byHand())
}

// byHand returns the command with which the user would connect.
func (h *handshake) byHand() string {
	switch {
	case h.address.WSL != "":
		return "wsl --distribution " + h.address.WSL
	case h.address.SSHConfig != "":
		return "ssh -F " + h.address.SSHConfig + " " + h.address.SSH
	default:
		return "ssh " + h.address.SSH
	}
}

// lastWords ends a sentence with the last lines that were printed, if there were any.
func (h *handshake) lastWords() string {
	stdout := string(h.noise)
	if h.address.WSL != "" {
		stdout = decode(h.noise)
	}
	text := stdout + "\n" + strings.ReplaceAll(h.conn.stderr.String(), "\x00", "")
	isBlank := func(line string) bool { return strings.TrimSpace(line) == "" }
	lines := slices.DeleteFunc(strings.Split(text, "\n"), isBlank)
	if len(lines) == 0 {
		return "."
	}
	return ": " + printable(strings.Join(lines[max(0, len(lines)-3):], " "))
}

// printable makes a machine's text fit for a message.
func printable(text string) string {
	return termtext.Printable(termtext.OneLine(capture.Clip(text, 600)))
}
