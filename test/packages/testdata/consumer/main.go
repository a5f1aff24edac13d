// This program uses Paddock as a library, from a module of its own.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/builtin"
)

func main() {
	registry := builtin.Registry(runtimes.Host{})
	say(registry, "bash", nil, "echo $((6 * 7))")
	say(registry, "transform", runtimes.Config{"transform": "upper.js"}, "hello")
}

func say(registry *runtimes.Registry, runtime string, config runtimes.Config, text string) {
	session, err := registry.Open(context.Background(), runtime, runtimes.Options{Config: config})
	if err != nil {
		log.Fatal(err)
	}
	defer session.Close()
	run, err := session.Run(context.Background(), runtimes.Input{Text: text})
	if err != nil {
		log.Fatal(err)
	}
	result := run.Wait()
	if !result.Success {
		log.Fatal(result.Errors)
	}
	fmt.Print(result.Output)
}
