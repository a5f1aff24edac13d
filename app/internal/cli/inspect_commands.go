package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/paddock-app/paddock/app/internal/health"
	"github.com/paddock-app/paddock/app/internal/runs"
	"github.com/paddock-app/paddock/app/internal/service"
	"github.com/paddock-app/paddock/internal/cache"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/doctor"
)

// commandsSheet lists what a chat in the folder would complete. It needs no examination,
// so it is as quick as the chat's own list.
func commandsSheet(ctx context.Context, s *service.Services, exam health.Exam, id string) (sheet, error) {
	if exam.Fresh {
		ctx = cache.WithFresh(ctx)
	}
	commands, err := s.Launcher.Commands(ctx, runs.Settings{Runtime: id, Account: exam.Account, Dir: exam.Dir})
	listing := doctor.Known(commands...)
	if _, ofAgent := errors.AsType[*runtimes.Error](err); ofAgent {
		listing.Status = doctor.Unknown
	} else if err != nil {
		return sheet{}, err
	}
	return tabulate(listing, "name description", func(command runtimes.Command) []string {
		summary, _, _ := strings.Cut(command.Description, "\n")
		return []string{"/" + command.Name, summary}
	}), nil
}
