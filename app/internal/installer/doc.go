// Package installer holds the steps that the Windows installer leaves to the
// installed command. NSIS cuts strings at 1,024 characters, which would destroy
// a long PATH. It can't reach the credential store, and its way of deleting a
// folder would not spare the worktrees.
package installer
