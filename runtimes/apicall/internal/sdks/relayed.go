//go:build nosdks

package sdks

import (
	"github.com/paddock-app/paddock/internal/locate"
	"github.com/paddock-app/paddock/runtimes/apicall/internal/provider"
	"github.com/paddock-app/paddock/runtimes/apicall/internal/relay"
)

// API returns the API of a provider, as the paddock command has it.
func API(name string) provider.API { return relay.API{Provider: name, Worker: locate.Paddock()} }
