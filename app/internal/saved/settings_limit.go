package saved

import (
	"context"
	"strings"

	"github.com/paddock-app/paddock/internal/suggest"
	"github.com/paddock-app/paddock/store"
)

// What a run can do at a usage limit, besides handing over to an agent.
const (
	LimitFail = "fail"
	LimitWait = "wait"
)

// OnLimit is what the user has set for runs that reach a usage limit.
type OnLimit struct {
	// Choice is [LimitFail], [LimitWait], an agent, or empty.
	Choice string
	// Billed lets a subscription's work go to an agent that is billed by use.
	Billed bool
}

// OnLimit returns those settings.
func (s Settings) OnLimit(ctx context.Context) (OnLimit, error) {
	values, err := s.store.Settings(ctx, SettingPrefix)
	return OnLimit{Choice: values[SettingOnLimit], Billed: values[SettingOnLimitBilled] == "true"}, err
}

func (s Settings) checkOnLimit(ctx context.Context, choice string) error {
	if _, err := s.registry.Lookup(choice); err == nil || choice == LimitFail || choice == LimitWait {
		return nil
	}
	agents, err := store.ListSaved[Definition](ctx, s.store, KindAgent)
	if err != nil {
		return err
	}
	names := []string{LimitFail, LimitWait}
	for _, agent := range agents {
		if strings.EqualFold(agent.Value.Name, choice) {
			return nil
		}
		names = append(names, agent.Value.Name)
	}
	for _, runtime := range s.registry.Runtimes() {
		names = append(names, runtime.Describe().ID)
	}
	return suggest.Unknown("action or agent", choice, names)
}
