package claude

import "github.com/paddock-app/paddock/runtimes"

var _ runtimes.AccountHolder = adapter{}

func (adapter) ConfigFolder() (variable, usual string) { return "CLAUDE_CONFIG_DIR", ".claude" }

// OtherLogins leaves out API keys: a run warns when one of those pays in place of a subscription.
func (adapter) OtherLogins(dir string) []string {
	if !subscribed(runtimes.Setup{Environ: []string{"CLAUDE_CONFIG_DIR=" + dir}}) {
		return nil
	}
	return []string{"CLAUDE_CODE_OAUTH_TOKEN"}
}
