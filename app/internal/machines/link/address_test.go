package link

import (
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/app/internal/problem"
)

func TestAnAddressCannotBecomeAnOptionOrACommand(t *testing.T) {
	for _, host := range []string{"build", "ada@build.example", "ssh://ada@build:2222", "::1", "ssh://[::1]:22", "ada@corp@gate", "büro_1"} {
		require.NoError(t, Address{SSH: host}.Validate())
	}
	for _, name := range []string{"", "-oProxyCommand=id", "ada@-F", "ssh://-x", "a b", "a;id", "$(id)", "`id`", "a\nb", "a\n", "a'b", "ssh://%60id%60@b", "build:2222"} {
		require.True(t, problem.IsInvalid(Address{SSH: name}.Validate()), name)
		require.True(t, problem.IsInvalid(Address{WSL: name}.Validate()), name)
	}
	require.NoError(t, Address{WSL: "Ubuntu-24.04"}.Validate())
	require.Error(t, Address{SSH: "a", WSL: "b"}.Validate())
	require.Error(t, Address{SSHConfig: "a", WSL: "b"}.Validate())
}

func TestCandidatesAreTheHostsThatTheConfigNames(t *testing.T) {
	home := t.TempDir()
	write(t, filepath.Join(home, ".ssh", "config"), "\ufeffHost first\r\n"+`
Include conf.d/* "~/my hosts" missing config
host=equals
  HostName not-a-name
	HOST	one "two" *.pattern !negated wh?t # comment
# Host commented
Match exec "false" host matched
Host github.com first -oProxyCommand=id
`)
	write(t, filepath.Join(home, ".ssh", "conf.d", "work"), "Host work\nInclude ../.ssh/config")
	write(t, filepath.Join(home, "my hosts"), "Host mine")
	var hosts []string
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	t.Setenv("WSL_DISTRO_NAME", "Ubuntu") // So the real distributions are not listed.
	for _, address := range Candidates(t.Context(), nil) {
		hosts = append(hosts, address.SSH)
	}
	require.Equal(t, []string{"first", "work", "mine", "equals", "one", "two"}, hosts)
}

func TestQuestionsAreSortedByOpenSSHsWords(t *testing.T) {
	for text, kind := range map[string]Kind{
		"Enter passphrase for key '/home/ada/.ssh/id': ":                Passphrase,
		"ada@build's password: ":                                        Password,
		"(ada@build) Password: ":                                        Password,
		"(ada@build) Verification code: ":                               Secret,
		"(ada@build) One-time password: ":                               Secret,
		"(ada@build) Enter passphrase for key '/home/ada/.ssh/id': ":    Secret,
		"(ada@build) The authenticity of host 'x' can't be established": Secret,
		"Please type 'yes', 'no' or the fingerprint: ":                  Confirm,
		"Accept updated hostkeys? (yes/no): ":                           Confirm,
	} {
		require.Equal(t, kind, kindOf(text, ""), text)
		require.Equal(t, kind, kindOf(text, "confirm"), text)
	}
	require.Equal(t, Confirm, kindOf("Allow shared connection to build? ", "confirm"))
	require.Equal(t, Notice, kindOf("Confirm user presence for key ED25519-SK", "none"))
}

func TestTheWatchdogCountsNeitherTheUsersTimeNorASlowUpload(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		expired := make(chan time.Time, 1)
		w := newWatchdog(func() { expired <- time.Now() })
		w.pause()
		w.noteProgress()
		time.Sleep(time.Hour)
		w.resume()
		for range 10 {
			time.Sleep(patience - time.Second)
			w.noteProgress()
		}
		want := time.Now().Add(patience)
		require.Equal(t, want, <-expired)
	})
}
