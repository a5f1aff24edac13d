// Package installer holds the steps that the Windows installer leaves to the
// installed command. NSIS cuts strings at 1,024 characters, which would destroy
// a long PATH, and it can't reach the credential store.
package installer
