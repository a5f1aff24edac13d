package history

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/paddock-app/paddock/app/internal/plural"
	"github.com/paddock-app/paddock/store"
	"github.com/paddock-app/paddock/store/transfer"
)

// Machines are the user's other machines.
type Machines interface {
	// Names lists those that are saved.
	Names(ctx context.Context) ([]string, error)
	// Call runs one of [History.FarMethods] there.
	Call(ctx context.Context, machine, method string, result any, args ...any) error
	// IsUnreachable reports whether an error of Call means that there is no connection.
	IsUnreachable(err error) bool
}

// WithMachines returns a history that can also take in that of other machines.
func (h History) WithMachines(machines Machines) History {
	h.machines = machines
	return h
}

const (
	listMethod  = "history.list"
	fetchMethod = "history.fetch"
	// longestCall allows for the first import on the other machine.
	longestCall = 10 * time.Minute
)

// FarMethods returns what this machine serves to another that takes in its history.
func (h History) FarMethods() map[string]any {
	return map[string]any{listMethod: h.listForTransfer, fetchMethod: h.store.Excerpts}
}

// listForTransfer first takes in what is new in the agents' transcripts.
func (h History) listForTransfer(ctx context.Context, request transfer.ListRequest) (transfer.Listing, error) {
	if request.After == 0 {
		if _, err := h.Import(ctx, nil); err != nil {
			return transfer.Listing{}, err
		}
	}
	choice, err := h.choice(ctx)
	if err != nil {
		return transfer.Listing{}, err
	}
	return h.store.ListForTransfer(ctx, request, slices.Concat(choice.Homes, choice.ConfigFolders))
}

// A sender is one machine's [transfer.Sender].
type sender struct {
	machines Machines
	name     string
}

func (s sender) call(ctx context.Context, method string, result, arg any) error {
	ctx, cancel := context.WithTimeout(ctx, longestCall)
	defer cancel()
	return s.machines.Call(ctx, s.name, method, result, arg)
}

func (s sender) List(ctx context.Context, request transfer.ListRequest) (listing transfer.Listing, err error) {
	err = s.call(ctx, listMethod, &listing, request)
	return listing, err
}

func (s sender) Fetch(ctx context.Context, wants []transfer.Want) (excerpts []transfer.Excerpt, err error) {
	err = s.call(ctx, fetchMethod, &excerpts, wants)
	return excerpts, err
}

// SyncMachine takes in what is new in a saved machine's history. Give its name as it is saved.
// After it, lists, usage and searches are complete. Progress may be nil.
func (h History) SyncMachine(ctx context.Context, name string, progress func(store.Progress)) (Update, error) {
	if h.store.ReadOnly() {
		return Update{}, store.ErrReadOnly
	}
	choice, err := h.choice(ctx)
	if err != nil {
		return Update{}, err
	}
	_ = h.vault.CatchUp(ctx) // An import warns of a key that can't be read. It is taken out once it can.
	intake := store.Intake{
		Machine: name, ExcludedRuntimes: choice.Runtimes, ExcludedFolders: choice.Folders,
		AddedHomes: slices.Concat(choice.Homes, choice.ConfigFolders),
	}
	if progress != nil {
		intake.Progress = func(done, total int) { progress(store.Progress{Machine: name, Done: done, Total: total}) }
	}
	received, err := h.store.Receive(ctx, sender{machines: h.machines, name: name}, intake)
	update := Update{Changed: received.Changed}
	if received.Refused > 0 {
		update.Warning = fmt.Sprintf("%s of %s could not be taken in, such as %v.",
			plural.Count(received.Refused, "session"), name, received.Refusal)
	}
	if err != nil && !h.machines.IsUnreachable(err) {
		err = fmt.Errorf("can't take in the history of %s: %w", name, err)
	}
	return update, err
}
