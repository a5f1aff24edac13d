package codex

import "github.com/paddock-app/paddock/runtimes"

var _ runtimes.AccountHolder = adapter{}

func (adapter) ConfigFolder() (variable, usual string) { return "CODEX_HOME", ".codex" }

// OtherLogins leaves out API keys: a run warns when one of those pays in place of a subscription.
func (adapter) OtherLogins(string) []string { return nil }
