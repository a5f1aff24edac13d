package runs

import (
	"context"

	"github.com/paddock-app/paddock/runtimes"
)

// Start starts a run in this process, where it ends with ctx or the watch's Close. Other
// faces can reach it all the same. An error means that nothing started.
func (l Launcher) Start(ctx context.Context, spec Spec, input runtimes.UserInput) (*Watch, error) {
	spec, err := l.identifyAndEnter(ctx, spec)
	if err != nil {
		return nil, err
	}
	k := l.foregroundKeeper(ctx, spec.Options.ID)
	receipt, err := k.send(message{Spec: &spec, Input: input})
	watch := k.watch(receipt)
	if err != nil {
		watch.Close()
		return nil, err
	}
	return watch, nil
}

func (l Launcher) foregroundKeeper(ctx context.Context, sessionID string) *keeper {
	k := newKeeper(ctx, l, sessionID)
	k.foreground = true
	k.mu.Lock()
	_, _ = k.listen() // Where there can be no socket, the run is only out of others' reach.
	k.mu.Unlock()
	go k.live()
	return k
}

// Detach starts a run in a keeper of its own, and returns once it has started. Ending ctx
// before that stops it.
func (l Launcher) Detach(ctx context.Context, spec Spec, input runtimes.UserInput) (Receipt, error) {
	spec.Options.Interactive = true
	keeper, receipt, err := l.detach(ctx, spec, input, greeting{Holds: true})
	if err == nil {
		keeper.client.close()
	}
	return receipt, err
}

// StartDetached is Start for a run that goes on when ctx ends, or the watch is closed.
func (l Launcher) StartDetached(ctx context.Context, spec Spec, input runtimes.UserInput) (*Watch, error) {
	keeper, receipt, err := l.detach(ctx, spec, input, greeting{Holds: true, Watches: true})
	if err != nil {
		return nil, err
	}
	keeper.status = status{SessionID: receipt.SessionID, RunID: receipt.RunID}
	return Live{Launcher: l}.watchKeeper(context.WithoutCancel(ctx), keeper), nil
}

func (l Launcher) detach(
	ctx context.Context, spec Spec, input runtimes.UserInput, hello greeting,
) (*reached, Receipt, error) {
	spec, err := l.identifyAndEnter(ctx, spec)
	if err != nil {
		return nil, Receipt{}, err
	}
	name, err := l.launchKeeper(ctx, spec.Options.ID)
	if err != nil {
		return nil, Receipt{}, err
	}
	lasting := context.WithoutCancel(ctx)
	c, err := l.dial(lasting, name, hello)
	if err != nil {
		return nil, Receipt{}, err
	}
	receipt, err := c.sendUnlessStopped(lasting, ctx.Done(), message{Spec: &spec, Input: input})
	if err != nil {
		c.close()
		return nil, Receipt{}, err
	}
	return &reached{name: name, client: c}, receipt, nil
}
