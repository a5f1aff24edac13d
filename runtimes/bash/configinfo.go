package bash

import "github.com/paddock-app/paddock/runtimes/configinfo"

func (adapter) ConfigKeys() configinfo.Keys {
	return configinfo.Keys{Program: "shell", Command: []string{"shell", "command"}}
}
