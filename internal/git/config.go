package git

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/paddock-app/paddock/internal/proc"
)

// repositoryVariables would point a command at the repository of whatever started Paddock,
// such as a hook, or change what its arguments mean.
var repositoryVariables = []string{
	"GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_COMMON_DIR", "GIT_CONFIG", "GIT_CONFIG_PARAMETERS", "GIT_DIFF_OPTS",
	"GIT_DIR", "GIT_EXTERNAL_DIFF", "GIT_GLOB_PATHSPECS", "GIT_GRAFT_FILE", "GIT_ICASE_PATHSPECS",
	"GIT_IMPLICIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_LITERAL_PATHSPECS", "GIT_NAMESPACE", "GIT_NOGLOB_PATHSPECS",
	"GIT_OBJECT_DIRECTORY", "GIT_PREFIX", "GIT_QUARANTINE_PATH", "GIT_SHALLOW_FILE", "GIT_WORK_TREE",
}

func withoutRepository(environ []string) []string {
	unset := map[string]*string{}
	for _, name := range repositoryVariables {
		unset[name] = nil
	}
	return proc.Layer(environ, unset)
}

// A setting overrides one key of git's config.
type setting struct{ key, value string }

var noPrograms = []setting{
	{"core.fsmonitor", ""},
	{"core.hooksPath", os.DevNull},
	{"core.alternateRefsCommand", ""},
	{"commit.gpgSign", "false"},
	{"log.showSignature", "false"},
	{"merge.verifySignatures", "false"},
	{"gc.auto", "0"},
	{"maintenance.auto", "false"},
}

// harmless lists the commands that, as Paddock uses them, run no hook, filter or merge driver.
// They are spared a look at the config.
var harmless = []string{
	"cat-file", "check-ignore", "check-ref-format", "commit-tree", "config", "diff-tree", "for-each-ref", "init",
	"ls-tree", "merge-base", "merge-file", "pack-objects", "rev-list", "rev-parse", "show-ref", "version",
}

// prepare returns a command's environment and its whole arguments.
func (g Git) prepare(ctx context.Context, args []string) (env, all []string, err error) {
	env = append(slices.Clone(g.environ), "GIT_TERMINAL_PROMPT=0", "GCM_INTERACTIVE=never", "GIT_EDITOR=:")
	settings := []setting{{"core.longpaths", "true"}}
	if !g.asUser {
		// Paths are literal only here, since hooks would inherit that.
		env = append(env, "GIT_LITERAL_PATHSPECS=1", "GIT_OPTIONAL_LOCKS=0", "GIT_ALLOW_PROTOCOL=none", "LC_ALL=C")
		configured, err := g.withoutConfiguredPrograms(ctx, args)
		if err != nil {
			return nil, nil, err
		}
		settings = slices.Concat(settings, noPrograms, configured)
		if command, i := subcommand(args); slices.Contains([]string{"diff", "log", "show"}, command) {
			args = slices.Insert(slices.Clone(args), i+1, "--no-ext-diff", "--no-textconv")
		}
	}
	env = append(env, g.extra...)
	count, _ := strconv.Atoi(proc.Getenv(env, "GIT_CONFIG_COUNT"))
	for _, s := range settings {
		if !strings.Contains(s.key, "=") {
			all = append(all, "-c", s.key+"="+s.value)
			continue
		}
		env = append(env, // -c would cut the key at its "=".
			fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", count, s.key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", count, s.value),
			fmt.Sprintf("GIT_CONFIG_COUNT=%d", count+1))
		count++
	}
	return env, append(all, args...), nil
}

// withoutConfiguredPrograms turns off the hooks that any config names, which git has since 2.54,
// and the filters and merge drivers of the repository's own config. Those of the user's config,
// such as Git LFS, stay.
func (g Git) withoutConfiguredPrograms(ctx context.Context, args []string) (settings []setting, err error) {
	command, i := subcommand(args)
	onlyIndex := command == "ls-files" && slices.Equal(args[i+1:], []string{"-z"})
	readsRef := command == "symbolic-ref" && args[len(args)-1] == "HEAD"
	if onlyIndex || readsRef || slices.Contains(harmless, command) {
		return nil, nil
	}
	const programs = `^(filter\..*\.(clean|smudge|process)|merge\..*\.driver|hook\..*\.event)$`
	query := []string{"config", "-z", "--show-scope", "--name-only", "--get-regexp", programs}
	found, err := g.List(ctx, slices.Concat(args[:i], query)...)
	if err != nil && ExitCode(err) != 1 {
		return nil, err
	}
	for pair := range slices.Chunk(found, 2) {
		scope, key := pair[0], pair[len(pair)-1]
		switch {
		case strings.HasPrefix(key, "hook."):
			settings = append(settings, setting{strings.TrimSuffix(key, "event") + "enabled", "false"})
		case scope != "local" && scope != "worktree":
		case strings.HasPrefix(key, "merge."):
			settings = append(settings, setting{key, "exit 1"}) // A conflict. An empty driver would drop one side.
		default:
			filter := key[:strings.LastIndexByte(key, '.')]
			settings = append(settings, setting{key, ""}, setting{filter + ".required", "false"})
		}
	}
	return settings, nil
}

// subcommand finds the first argument after git's own options.
func subcommand(args []string) (name string, index int) {
	for i := 0; i < len(args); i++ {
		switch {
		case args[i] == "-c" || args[i] == "-C":
			i++
		case !strings.HasPrefix(args[i], "-"):
			return args[i], i
		}
	}
	return "version", 0
}
