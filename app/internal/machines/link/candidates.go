package link

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/internal/userfile"
)

// Candidates returns the machines that the user may want to add: WSL's distributions, and
// the hosts that ~/.ssh/config names. It connects to none. A nil env is this process's.
func Candidates(ctx context.Context, env []string) (addresses []Address) {
	if env == nil {
		env = os.Environ()
	}
	if proc.Getenv(env, "WSL_DISTRO_NAME") == "" {
		for _, name := range distributions(ctx, env) {
			addresses = append(addresses, Address{WSL: name})
		}
	}
	if proc.Home(env) == "" {
		return addresses
	}
	config := sshConfig{home: proc.Home(env)}
	config.read(filepath.Join(config.home, ".ssh", "config"))
	for _, host := range config.hosts {
		address := Address{SSH: host}
		isForge := slices.Contains(forges, strings.ToLower(host))
		if address.Validate() == nil && !isForge && !slices.Contains(addresses, address) {
			addresses = append(addresses, address)
		}
	}
	return addresses
}

// forges are in many configs, and give nobody a shell.
var forges = []string{
	"github.com", "ssh.github.com", "gitlab.com", "bitbucket.org", "codeberg.org", "ssh.dev.azure.com",
}

// An sshConfig collects the words of Host lines. Only ssh interprets the rest.
// kevinburke/ssh_config 1.6 refuses a file with "Match exec", and hides included hosts.
type sshConfig struct {
	home  string
	files []string
	hosts []string
}

var (
	hostOrInclude = lazyregexp.New(`(?im)^[ \t]*(host|include)[ \t=]+(.*)`)
	configWord    = lazyregexp.New(`#.*|"[^"]*"|'[^']*'|\S+`)
)

// read passes over a file that can't be read: its hosts can still be typed.
func (c *sshConfig) read(path string) {
	if slices.Contains(c.files, path) {
		return
	}
	c.files = append(c.files, path)
	text, _ := userfile.Read(path, userfile.Text, 4<<20)
	for _, line := range hostOrInclude().FindAllStringSubmatch(text, -1) {
		for _, word := range configWord().FindAllString(line[2], -1) {
			word = strings.Trim(word, `"'`)
			switch {
			case strings.HasPrefix(word, "#"):
			case strings.EqualFold(line[1], "host"):
				c.hosts = append(c.hosts, word)
			default:
				c.include(word)
			}
		}
	}
}

func (c *sshConfig) include(pattern string) {
	if rest, found := strings.CutPrefix(filepath.ToSlash(pattern), "~/"); found {
		pattern = filepath.Join(c.home, rest)
	} else if !filepath.IsAbs(pattern) {
		pattern = filepath.Join(c.home, ".ssh", pattern)
	}
	paths, _ := filepath.Glob(pattern)
	for _, path := range paths {
		c.read(filepath.Clean(path))
	}
}
