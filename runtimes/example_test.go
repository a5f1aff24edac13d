//go:build !windows

package runtimes_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/builtin"
)

// A session streams its runs. For a coding agent, open "claude" or "codex".
func Example() {
	ctx := context.Background()
	session, err := builtin.Registry(runtimes.Host{}).Open(ctx, "bash", runtimes.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer session.Close()

	run, err := session.Run(ctx, runtimes.Input{Text: "echo Hello"})
	if err != nil {
		log.Print(err)
		return
	}
	for event := range run.Events() {
		switch body := event.Body.(type) {
		case runtimes.TextDelta:
			fmt.Print(body.Text)
		case runtimes.Done:
			fmt.Println(body.Status)
		}
	}
	// Output:
	// Hello
	// completed
}

// A run that fails is a result, with the output so far.
func ExampleRegistry_Execute() {
	result, err := builtin.Registry(runtimes.Host{}).Execute(context.Background(), "bash", runtimes.Task{
		PromptXML: "<task><command>printf halfway; exit 3</command></task>",
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Success, result.Output, result.Error.Code, result.Structured["exit_code"])
	// Output: false halfway NON_ZERO_EXIT 3
}

// shouter is a runtime of your own, which asks before it shouts.
type shouter struct{}

func (shouter) Describe() runtimes.Descriptor {
	return runtimes.Descriptor{ID: "shout", Name: "Shouter"}
}

func (shouter) Capabilities(context.Context, runtimes.Setup) runtimes.Capabilities {
	return runtimes.Capabilities{Permissions: true}
}

func (shouter) Turn(ctx context.Context, turn *runtimes.Turn) (runtimes.Outcome, error) {
	if turn.Ask(ctx, runtimes.PermissionRequest{ToolName: "Megaphone"}).Allowed() {
		turn.Emit(runtimes.TextDelta{PartID: "answer", Text: strings.ToUpper(turn.Input.Text)})
	}
	return runtimes.Outcome{}, nil
}

// A tool that is allowed always is asked about once.
func ExampleRuntime() {
	ctx := context.Background()
	registry, _ := runtimes.NewRegistry(runtimes.Host{}, append(builtin.Runtimes(), shouter{})...)
	session, _ := registry.Open(ctx, "shout", runtimes.Options{
		OnPermission: func(_ context.Context, request runtimes.PermissionRequest) runtimes.Decision {
			fmt.Println(request.Prompt)
			return runtimes.Decision{Kind: runtimes.AllowAlways}
		},
	})
	defer session.Close()
	for _, prompt := range []string{"hello", "again"} {
		run, _ := session.Run(ctx, runtimes.Input{Text: prompt})
		fmt.Println(run.Wait().Output)
	}
	// Output:
	// Allow Megaphone?
	// HELLO
	// AGAIN
}
