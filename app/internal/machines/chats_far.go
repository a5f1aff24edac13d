package machines

import (
	"context"
	"encoding/json"
	"sync"
	"time"

	"github.com/paddock-app/paddock/app/internal/runs"
)

// ServeChats returns the far side's chats, and the methods that [Chats] calls. The caller
// must call the chats' Leave when it is done.
func ServeChats(launcher runs.Launcher) (*runs.Chats, Methods) {
	var feed Feed[runs.Update]
	chats := runs.NewChats(launcher, feed.Put)
	chats.CountFrom(time.Now().UnixMicro()) // Updates get higher numbers than any earlier resident gave.
	var following sync.Once
	updates := func(ctx context.Context, from Cursor, watches bool) (Batch[json.RawMessage], error) {
		if watches {
			following.Do(chats.Follow)
		} else {
			following.Do(chats.FollowQuietly)
		}
		return feed.Read(ctx, from)
	}
	resolver := func(ctx context.Context, dir, name string) (string, error) {
		spec, err := launcher.Resolver(ctx, dir, name)
		return spec.Target, err
	}
	methods := Methods{
		"chats.updates": updates, "chats.states": chats.States, "chats.busy": chats.Busy, "chats.close": chats.Close,
		"chats.snapshot": chats.Snapshot, "chats.forget": chats.Forget, "chats.configure": chats.Configure,
		"chats.stop": chats.Stop, "chats.answer": chats.Answer, "chats.unqueue": chats.Unqueue,
		"chats.resolver": resolver,
	}
	// These depend on the command's flags, which come with each call so that a new resident has them too.
	starting := Methods{
		"send": chats.Send, "sendHeld": chats.SendHeld, "sendInWorktree": chats.SendInWorktree, "fork": chats.Fork,
		"handOver": chats.HandOver, "handOverTo": chats.HandOverTo, "resolveConflicts": chats.ResolveConflicts,
		"waitForReset": chats.WaitForReset, "describe": chats.Describe, "commands": chats.Commands,
		"models": chats.Models, "defaults": chats.Defaults, "inspectFolder": chats.InspectFolder,
	}
	methods["chats.with"] = func(
		ctx context.Context, base runs.Spec, name string, args []json.RawMessage,
	) (any, error) {
		chats.Use(base)
		return starting.Call(ctx, name, args)
	}
	return chats, methods
}
