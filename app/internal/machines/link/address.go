package link

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/internal/locate"
	"github.com/paddock-app/paddock/internal/proc"
)

// An Address says how to reach a machine. It has either SSH or WSL.
type Address struct {
	// SSH is a destination as ssh takes it: a host, user@host or ssh://user@host:port.
	SSH string `json:"ssh,omitempty"`
	// SSHConfig is a file for ssh to read in place of ~/.ssh/config.
	SSHConfig string `json:"sshConfig,omitempty"`
	// WSL is the name of a distribution.
	WSL string `json:"wsl,omitempty"`
}

// String returns the host or the distribution.
func (a Address) String() string { return cmp.Or(a.SSH, a.WSL) }

var (
	// ssh hands the host and the user to a shell, where a config has ProxyCommand or Match exec.
	destination  = lazyregexp.New(`^[\pL\pN_.@:/+=,\[\]-]{1,255}$`)
	optionInside = lazyregexp.New(`(^|[@/\[])-`)
	hostAndPort  = lazyregexp.New(`^[^:/]+:\d+$`)
	distribution = lazyregexp.New(`^[\pL\pN_.][\pL\pN_.-]{0,254}$`)
)

// Validate refuses an address that could be taken for an option or a command.
func (a Address) Validate() error {
	switch {
	case (a.SSH == "") == (a.WSL == ""):
		return problem.Invalidf("a machine needs either an SSH host or a WSL distribution")
	case a.WSL != "" && a.SSHConfig != "":
		return problem.Invalidf("a WSL distribution takes no SSH config file")
	case a.WSL != "" && !distribution().MatchString(a.WSL):
		return problem.Invalidf(`%q is not a WSL distribution's name: see "wsl --list"`, a.WSL)
	case a.WSL != "":
		return nil
	case !destination().MatchString(a.SSH) || optionInside().MatchString(a.SSH):
		return problem.Invalidf("%q is not an SSH host: give HOST, USER@HOST or ssh://USER@HOST:PORT, "+
			"and put anything else in ~/.ssh/config", a.SSH)
	case hostAndPort().MatchString(a.SSH):
		return problem.Invalidf("to give a port, write the host as ssh://%s", a.SSH)
	default:
		return nil
	}
}

// sshOptions set aside only what a config means for an interactive login.
var sshOptions = []string{
	"-T", "-x",
	// QUIET would hide why a connection failed.
	"-o", "LogLevel=INFO",
	"-o", "RemoteCommand=none",
	"-o", "PermitLocalCommand=no",
	// A forwarded port would be taken from the user's own session.
	"-o", "ClearAllForwardings=yes",
	// A running master is used. One that began here would end here, with all its sessions.
	"-o", "ControlMaster=no",
}

// command returns what starts a shell on the machine.
func (a Address) command(env []string) (proc.Spec, error) {
	if a.WSL != "" {
		return wslCommand(env, "--distribution", a.WSL, "--exec", "/bin/sh")
	}
	ssh, err := locate.Find("ssh", env)
	if err != nil {
		fix := "Install OpenSSH's client, such as the package openssh-client."
		if runtime.GOOS == "windows" {
			fix = `Add "OpenSSH Client" under Settings > System > Optional features.`
		}
		return proc.Spec{}, &Error{Reason: BadSetup, Message: "ssh was not found on PATH.", Fix: fix}
	}
	spec := ssh.Spec(workingFolder(env), env, sshOptions...)
	// A jump host may become a master that the user's own sessions share. Windows has none.
	spec.SpareDaemons = runtime.GOOS != "windows"
	if a.SSHConfig != "" {
		config, err := filepath.Abs(a.SSHConfig)
		if err != nil {
			return proc.Spec{}, err
		}
		spec.Args = append(spec.Args, "-F", config)
	}
	spec.Args = append(spec.Args, "--", a.SSH, "sh")
	return spec, nil
}

// workingFolder keeps a long connection from holding a project's folder open.
func workingFolder(env []string) string {
	if _, err := os.Stat(proc.Home(env)); err != nil {
		return ""
	}
	return proc.Home(env)
}
