package acp

// A row is an agent of ACP's registry, which gives its command, arguments and package.
type row struct {
	id, name, command, args string
	// npm is its package, and site where else to get it.
	npm, site string
	// home lists the folders below the home folder, of which it makes one when it is first used.
	// It is set where other programs have the same command.
	home []string
	// project lists the places in a project from which it may run hooks, plugins or servers.
	project []string
}

var rows = []row{
	{id: "amp", name: "Amp", command: "amp-acp", site: "github.com/tao12345666333/amp-acp", project: []string{".amp"}},
	{
		id: "auggie", name: "Auggie CLI", command: "auggie", args: "--acp", npm: "@augmentcode/auggie",
		project: []string{".augment"},
	},
	{
		id: "autohand", name: "Autohand Code", command: "autohand", args: "--acp",
		site: "github.com/autohandai/code-cli", project: []string{".autohand"},
	},
	{
		id: "cline", name: "Cline", command: "cline", args: "--acp", npm: "cline",
		project: []string{".cline", ".clinerules/hooks"},
	},
	{
		id: "codebuddy", name: "Codebuddy Code", command: "codebuddy", args: "--acp", npm: "@tencent-ai/codebuddy-code",
		project: []string{".codebuddy", ".mcp.json"},
	},
	{
		id: "cortex", name: "Cortex Code", command: "cortex", args: "acp serve", site: "docs.snowflake.com",
		home: []string{".snowflake/cortex"}, project: []string{".cortex", ".claude/settings.json"},
	},
	{id: "corust", name: "Corust Agent", command: "corust-agent-acp", site: "corust.ai"},
	{
		id: "cursor", name: "Cursor", command: "cursor-agent", args: "acp", site: "cursor.com/docs/cli/acp",
		project: []string{".cursor/hooks.json", ".cursor/mcp.json", ".cursor/cli.json", ".claude/settings.json"},
	},
	{id: "devin", name: "Devin", command: "devin", args: "acp", site: "docs.devin.ai/cli", project: []string{".devin"}},
	{
		id: "dirac", name: "Dirac", command: "dirac", args: "--acp", npm: "dirac-cli",
		home: []string{".dirac"}, project: []string{".dirac", ".diracrules/hooks"},
	},
	{
		id: "droid", name: "Factory Droid", command: "droid", args: "exec --output-format acp-daemon", npm: "droid",
		home: []string{".factory"}, project: []string{".factory"},
	},
	{
		id: "goose", name: "goose", command: "goose", args: "acp", site: "block.github.io/goose",
		home: []string{".config/goose", "AppData/Roaming/Block/goose"}, project: []string{".goose", ".agents/plugins"},
	},
	{
		id: "grok", name: "Grok Build", command: "grok", args: "agent stdio", npm: "@xai-official/grok",
		home:    []string{".grok/bin", ".grok/config.toml"},
		project: []string{".grok", ".mcp.json", ".claude/settings.json"},
	},
	{
		id: "harn", name: "Harn", command: "harn", args: "serve acp", site: "harnlang.com",
		project: []string{"harn.toml"},
	},
	{
		id: "junie", name: "Junie", command: "junie", args: "--acp=true", site: "junie.jetbrains.com",
		project: []string{".junie"},
	},
	{
		id: "kimchi", name: "Kimchi", command: "kimchi", args: "--mode acp", site: "kimchi.dev",
		project: []string{".kimchi"},
	},
	{
		id: "poolside", name: "Poolside", command: "pool", args: "acp", site: "poolside.ai",
		home: []string{".config/poolside"}, project: []string{".poolside"},
	},
	{
		id: "qoder", name: "Qoder CLI", command: "qodercli", args: "--acp", npm: "@qoder-ai/qodercli",
		project: []string{".qoder", ".mcp.json"},
	},
	{id: "sigit", name: "siGit Code", command: "sigit", npm: "@smbcloud/sigit", project: []string{".sigit"}},
	{
		id: "stakpak", name: "Stakpak", command: "stakpak", args: "acp", site: "github.com/stakpak/agent",
		project: []string{".stakpak"},
	},
	{
		id: "vibe", name: "Mistral Vibe", command: "vibe-acp", site: "github.com/mistralai/mistral-vibe",
		project: []string{".vibe"},
	},
}
