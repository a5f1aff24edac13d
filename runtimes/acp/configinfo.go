package acp

import "github.com/paddock-app/paddock/runtimes/configinfo"

func (adapter) ConfigKeys() configinfo.Keys {
	return configinfo.Keys{
		Program: configinfo.ProgramKey,
		Command: []string{configinfo.ProgramKey, "command"},
		Args:    []string{"args", configinfo.ArgsKey},
	}
}
