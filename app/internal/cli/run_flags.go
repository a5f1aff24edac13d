package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/paddock-app/paddock/app/internal/runs"
	"github.com/paddock-app/paddock/app/internal/workspace/worktrees"
	"github.com/paddock-app/paddock/runtimes"
)

type runFlags struct {
	// given holds the flags that are options just as they are typed.
	given   runtimes.Options
	handoff handoffFlags

	output, onPermission, mode, resume, timeout string
	onLimit, account                            string
	project, config, task, mcpConfig, schema    string
	env, images, apis                           []string
	worktree                                    string
	withChanges, history                        bool
	trust, forceModel, latest, detach, expand   bool
}

var (
	outputs            = []string{"text", "json", "ndjson"}
	permissionPolicies = []runs.Policy{runs.Ask, runs.Allow, runs.Deny}
)

// pickMark is the value of a --resume that has none.
const pickMark = "\x00pick"

// markBareResume gives it that value. pflag's own way would end "--resume ID".
func markBareResume(args []string) []string {
	i := slices.Index(args, "--resume")
	if i < 0 || slices.Contains(args[:i], "--") || i+1 < len(args) && !strings.HasPrefix(args[i+1], "-") {
		return args
	}
	if args[0] != "run" && args[0] != "chat" {
		return args
	}
	return slices.Replace(slices.Clone(args), i, i+1, "--resume="+pickMark)
}

const outputUsage = "`format`: text, json (one result) or ndjson (events)"

// registerOutput adds the flags that only a single run has.
func (f *runFlags) registerOutput(cmd *cobra.Command) {
	set := cmd.Flags()
	set.SortFlags = false
	set.StringVarP(&f.output, "output", "o", "text", outputUsage)
	set.BoolVar(&f.detach, "detach", false, "return at once, and run in the background: see attach and answer")
	set.BoolVar(&f.expand, "expand", false, "run a /command and read each @file in the prompt, as a chat does")
	completeFlags(cmd, map[string]cobra.CompletionFunc{"output": choices(outputs...)})
}

// register adds the flags that a run shares with a chat.
func (f *runFlags) register(cmd *cobra.Command) {
	set, o := cmd.Flags(), &f.given
	set.SortFlags = false
	set.StringVar(&f.resume, "resume", "",
		"continue this `session`; as the last word or before a flag, pick one")
	set.BoolVarP(&f.latest, "continue", "c", false, "continue the agent's newest session in this repository or folder")
	set.BoolVar(&o.Fork, "fork", false, "with --resume or --continue: continue a copy, and leave the session as it is")
	f.handoff.register(cmd)
	cmd.MarkFlagsMutuallyExclusive("resume", "continue", "from")
	set.StringVar(&o.Name, "name", "", "give the session this `name`")
	set.StringVar(&o.Dir, "cwd", "", "work in this `folder`")
	set.StringVar(&f.project, "project", "", "work in the folder of the saved project of this `name`")
	cmd.MarkFlagsMutuallyExclusive("cwd", "project")
	set.StringVar(&f.account, "account", "", "use the account of this `name` (default: the session's or the project's)")
	set.Func("worktree", "work in the git worktree of this `name`, and create it if needed", func(name string) error {
		f.worktree = name
		return worktrees.CheckName(name) // An empty one must not mean the checkout itself.
	})
	set.BoolVar(&f.withChanges, "with-changes", false, "start a new worktree with the uncommitted files too")
	set.StringArrayVar(&o.ExtraDirs, "add-dir", nil, "let the agent use this `folder` too")
	set.BoolVar(&f.trust, "trust", false, "run the folder's own hooks and MCP servers, now and later")
	set.StringVarP(&o.Model, "model", "m", "", "use this `model`")
	set.BoolVar(&f.forceModel, "force-model", false, "use the model and effort even if the agent does not list them")
	set.StringVar(&o.Effort, "effort", "", "reason at this `level`, such as low or high")
	set.StringVar(&o.Agent, "agent", "", "use the agent's own persona of this `name`")
	set.StringVar(&o.Profile, "profile", "", "use the agent's own profile of this `name`")
	set.StringVar(&o.SystemPrompt, "system-prompt", "", "add this `text` to the system prompt")
	set.StringArrayVar(&f.images, "image", nil, "attach this image `file`")
	set.StringVar(&f.mode, "permission-mode", "",
		"`mode`: ask, accept-edits, plan or bypass (default: the agent's setting, else ask)")
	set.StringVar(&f.onPermission, "on-permission", "",
		"`answer` to requests: ask, allow or deny (default: ask on a terminal or with --detach, else deny)")
	set.StringArrayVar(&o.AllowedTools, "allow-tool", nil,
		"never ask about what this `rule` covers, such as Edit or 'Bash(git fetch *)'")
	set.StringArrayVar(&o.OnlyTools, "only-tool", nil, "offer no `tool` but these")
	set.StringVar(&f.mcpConfig, "mcp-config", "", "add the MCP servers in this `file`")
	set.StringSliceVar(&f.apis, "api", nil, "offer the tools of the saved API of this `name`")
	set.BoolVar(&f.history, "history", false, "let the agent search and read this project's earlier sessions")
	set.StringVar(&f.schema, "schema", "", "require an answer that fits the JSON Schema in this `file`")
	set.StringArrayVar(&f.env, "env", nil, "set a variable, as `NAME=value`")
	set.StringArrayVar(&o.Keys, "key", nil, "pass the secret of this `name`, also to the host that the config names")
	set.StringVar(&f.timeout, "timeout", "", "stop after this `time`, such as 90s")
	set.Float64Var(&o.BudgetUSD, "budget", 0, "stop after this many US `dollars`")
	set.IntVar(&o.MaxTurns, "max-turns", 0, "stop after this `number` of calls to the model")
	set.StringVar(&f.onLimit, "on-limit", "",
		"`action` at a usage limit: fail, wait, or an agent to hand over to (default: the setting on_limit, else fail)")
	set.StringVar(&f.config, "config", "", "a runtime_config, as a `file` or as JSON")
	set.StringVar(&f.task, "task", "", "take the prompt and options from this `file`")
	completeFlags(cmd, map[string]cobra.CompletionFunc{
		"on-permission": choices(permissionPolicies...), "resume": completeSessions,
		"permission-mode": choices("ask", "accept-edits", "plan", "bypass"), "api": completeAPIs,
		"on-limit": choices(runs.LimitFail, runs.LimitWait), "account": completeAccounts,
		"worktree": completeWorktrees,
	})
}
