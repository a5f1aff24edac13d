package health

import (
	"context"

	"github.com/paddock-app/paddock/app/internal/install"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/doctor"
)

// A Subject is something that the doctor reports on, and how it can be set up.
type Subject struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Account is set for a named one.
	Account string `json:"account"`
	// IsAgent is set for a program of its own. The others are Paddock's parts.
	IsAgent bool `json:"isAgent"`
	// OnRequest is set for an untested agent, which is listed only if it is installed or asked for.
	OnRequest   bool `json:"onRequest"`
	Installable bool `json:"installable"`
	// Login is "" for an agent that has no sign-in of its own.
	Login     doctor.LoginKind `json:"login"`
	LoginHint string           `json:"loginHint"`
	// Keys are the names under which it takes an API key. A named account takes none, since a
	// key is linked to all of a runtime.
	Keys []string `json:"keys"`
	// TakesLocal is set if it can use a [LocalServer].
	TakesLocal bool `json:"takesLocal"`
}

func guideOf(runtime runtimes.Runtime) doctor.Guide {
	if guided, ok := runtime.(doctor.Guided); ok {
		return guided.Guide()
	}
	return doctor.Guide{}
}

func subjectOf(runtime runtimes.Runtime, account string) Subject {
	described, guide := runtime.Describe(), guideOf(runtime)
	subject := Subject{
		ID: described.ID, Name: described.Name, Account: account,
		IsAgent: guide.Command != "", OnRequest: guide.OnRequest, Installable: install.Possible(guide),
		Login: guide.Login.Kind, LoginHint: guide.Login.Hint, Keys: []string{},
	}
	if account == "" {
		subject.Keys = append(subject.Keys, guide.Keys...)
		subject.TakesLocal = guide.LocalEnv != nil
	}
	return subject
}

// Subjects lists each runtime, followed by its named accounts, and then Paddock.
func (d Doctor) Subjects(ctx context.Context) (subjects []Subject) {
	for _, runtime := range d.registry.Runtimes() {
		subjects = append(subjects, subjectOf(runtime, ""))
		if _, holds := runtime.(runtimes.AccountHolder); !holds || d.storeErr != nil {
			continue
		}
		accounts, _ := d.accounts.Of(ctx, runtime.Describe().ID) // The report on Paddock covers the store.
		for _, account := range accounts {
			subjects = append(subjects, subjectOf(runtime, account.Name))
		}
	}
	return append(subjects, Subject{ID: SelfID, Name: "Paddock", Keys: []string{}})
}

// Subject returns that of a runtime's id or a saved agent's name.
func (d Doctor) Subject(ctx context.Context, name, account string) (Subject, error) {
	runtime, opts, err := d.resolve(ctx, name, account)
	if err != nil {
		return Subject{}, err
	}
	return subjectOf(runtime, opts.Account.Name), nil
}

// resolve returns the runtime of an id or a saved agent's name, and what its runs get.
func (d Doctor) resolve(ctx context.Context, name, account string) (runtimes.Runtime, runtimes.Options, error) {
	job := d.jobFor(ctx, Exam{Account: account}, name)
	runtime, err := d.registry.Lookup(job.id)
	if err != nil {
		return nil, runtimes.Options{}, err
	}
	opts, err := d.optionsFor(ctx, runtime.Describe().ID, job.exam)
	return runtime, opts, err
}
