package service

import (
	"context"
	"fmt"
	"maps"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/paddock-app/paddock/app/internal/machines"
	"github.com/paddock-app/paddock/app/internal/machines/link"
	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/runs"
)

// Far is the application as it serves the Paddock of another machine.
type Far struct {
	*machines.Resident
	Services *Services
	// Chats are those whose updates the near side gets.
	Chats *runs.Chats
}

// A FarFace returns the methods that its near half calls, and what ends its work.
type FarFace func(Far) (methods machines.Methods, closeFace func())

// FarSide runs the far side's hidden commands. It reports false for other arguments.
func FarSide(program runs.Program, args []string, faces ...FarFace) (status int, ok bool) {
	if len(args) != 1 || args[0] != machines.RelayCommand && args[0] != machines.ResidentCommand {
		return 0, false
	}
	var err error
	if args[0] == machines.RelayCommand {
		ctx := context.Background()
		err = machines.Relay(ctx, program, link.Accept(ctx))
	} else {
		ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		open := func(resident *machines.Resident) (machines.Methods, func(), error) {
			return OpenFar(ctx, resident, faces...)
		}
		err = machines.Reside(ctx, program, os.Stdin, os.Stdout, open)
	}
	if err != nil {
		_, _ = fmt.Fprintln(os.Stderr, "paddock:", err)
		return 1, true
	}
	return 0, true
}

// OpenFar opens the services, and returns all that a far side serves.
func OpenFar(
	ctx context.Context, resident *machines.Resident, faces ...FarFace,
) (methods machines.Methods, closeAll func(), _ error) {
	services := Open(ctx, resident.Program)
	if err := services.StoreErr; err != nil {
		services.Close()
		return nil, nil, problem.AdviseOpening(err)
	}
	chats, methods := machines.ServeChats(services.Launcher)
	maps.Copy(methods, services.History.FarMethods())
	maps.Copy(methods, services.Comparisons.FarMethods())
	methods[machines.LiveRunsMethod] = services.Live.List
	closers := []func(){services.Close, chats.Leave}
	for _, face := range faces {
		more, closeFace := face(Far{Resident: resident, Services: services, Chats: chats})
		maps.Copy(methods, more)
		closers = append(closers, closeFace)
	}
	return methods, func() {
		for _, closeOne := range slices.Backward(closers) {
			closeOne()
		}
	}, nil
}
