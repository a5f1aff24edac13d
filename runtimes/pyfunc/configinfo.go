package pyfunc

import "github.com/paddock-app/paddock/runtimes/configinfo"

func (adapter) ConfigKeys() configinfo.Keys {
	return configinfo.Keys{Program: "python", Command: []string{"python", "callable_path"}}
}
