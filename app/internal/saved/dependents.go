package saved

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/internal/repo"
	"github.com/paddock-app/paddock/internal/suggest"
	"github.com/paddock-app/paddock/store"
)

// The kinds of saved things that [Things.Dependents] knows.
const (
	KindKey       = "key"
	KindAgent     = "agent"
	KindAPI       = "API"
	KindTransform = "transform"
	KindProject   = "project"
)

// Dependents names what would stop working, or change, if a saved thing were
// removed. Each item is a phrase, such as `the agent "reviewer"`.
func (s Things) Dependents(ctx context.Context, kind, name string) ([]string, error) {
	agents, agentsErr := s.Agents.List(ctx)
	apis, apisErr := s.APIs.List(ctx)
	projects, projectsErr := s.Projects.collection().list(ctx)
	if err := errors.Join(agentsErr, apisErr, projectsErr); err != nil {
		return nil, err
	}
	u := &users{Things: s, agents: agents, apis: apis, projects: projects, found: []string{}}
	finders := map[string]func(context.Context, string) error{
		KindKey:       u.ofKey,
		KindAgent:     u.ofAgent,
		KindAPI:       u.ofAPI,
		KindTransform: u.ofTransform,
		KindProject:   u.ofProject,
	}
	find, ok := finders[kind]
	if !ok {
		return nil, problem.Invalid(suggest.Unknown("kind", kind, nil))
	}
	err := find(ctx, name)
	return u.found, err
}

// users collects the things that use one saved thing.
type users struct {
	Things
	agents   []Definition
	apis     []SavedAPI
	projects []Project
	found    []string
}

func (u *users) add(kind, name string) {
	if phrase := fmt.Sprintf("the %s %q", kind, name); !slices.Contains(u.found, phrase) {
		u.found = append(u.found, phrase)
	}
}

func hasName(names []string, name string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
}

func (u *users) ofKey(ctx context.Context, name string) error {
	key, err := u.Keys.find(ctx, name)
	if err != nil {
		return err
	}
	for _, id := range key.Links {
		u.found = append(u.found, "every run of "+id)
	}
	for _, agent := range u.agents {
		review := u.Agents.Review(agent)
		sends := slices.ContainsFunc(review.Sends, func(send Send) bool { return send.Name == name })
		if sends || slices.Contains(review.Keys, name) {
			u.add(KindAgent, agent.Name)
		}
	}
	for _, project := range u.projects {
		if slices.Contains(project.Keys, name) {
			u.add(KindProject, project.Name)
		}
	}
	for _, api := range u.apis {
		if api.usesKey(name) {
			u.add(KindAPI, api.Name)
			u.addAgentsWith(api.Name)
		}
	}
	return nil
}

func (a API) usesKey(name string) bool {
	for _, value := range a.Headers {
		if strings.Contains(value, "${"+name+"}") {
			return true
		}
	}
	return a.Auth != nil && slices.Contains([]string{a.Auth.Env, a.Auth.UserEnv, a.Auth.PassEnv}, name)
}

func (u *users) addAgentsWith(api string) {
	for _, agent := range u.agents {
		if hasName(agent.APIs, api) {
			u.add(KindAgent, agent.Name)
		}
	}
}

func (u *users) ofAgent(ctx context.Context, name string) error {
	if _, err := u.Agents.Get(ctx, name); err != nil {
		return err
	}
	ids, err := u.Agents.sessionIDs(ctx, name)
	if err != nil {
		return err
	}
	return u.addChatsByID(ctx, ids)
}

func (u *users) ofAPI(ctx context.Context, name string) error {
	if _, err := u.APIs.Get(ctx, name); err != nil {
		return err
	}
	u.addAgentsWith(name)
	remembered, err := u.Memory.Recall(ctx, "window.settings.")
	if err != nil {
		return err
	}
	var ids []string
	for id, doc := range remembered {
		var settings struct{ APIs []string }
		if json.Unmarshal(doc, &settings) == nil && hasName(settings.APIs, name) {
			ids = append(ids, id)
		}
	}
	return u.addChatsByID(ctx, ids)
}

func (u *users) ofTransform(ctx context.Context, name string) error {
	if _, err := u.Transforms.collection().get(ctx, name); err != nil {
		return err
	}
	for _, agent := range u.agents {
		if hasName(u.Agents.Review(agent).Transforms, name) {
			u.add(KindAgent, agent.Name)
		}
	}
	for _, api := range u.apis {
		if strings.EqualFold(api.ResponseTransform, name) {
			u.add(KindAPI, api.Name)
			u.addAgentsWith(api.Name)
		}
	}
	return nil
}

// ofProject finds what gets its variables and keys, or its trust.
func (u *users) ofProject(ctx context.Context, name string) error {
	project, err := u.Projects.Get(ctx, name)
	if err != nil || len(project.Env) == 0 && len(project.Keys) == 0 && !project.Trusted {
		return err
	}
	for _, inner := range u.projects {
		if inner.Name != project.Name && repo.Holds(project.Dir, inner.Dir) {
			u.add(KindProject, inner.Name)
		}
	}
	sessions, err := u.store.Sessions(ctx, store.Filter{Project: project.Dir, Limit: chatsNamed + 1})
	u.addChats(sessions)
	return err
}

// chatsNamed is how many chats are listed by their titles.
const chatsNamed = 5

func (u *users) addChatsByID(ctx context.Context, ids []string) error {
	slices.Sort(ids)
	var sessions []store.Session
	for _, id := range ids {
		session, err := u.store.Session(ctx, id)
		if errors.Is(err, store.ErrNotFound) {
			continue // It never had a run.
		} else if err != nil {
			return err
		}
		sessions = append(sessions, session)
		if len(sessions) > chatsNamed {
			break
		}
	}
	u.addChats(sessions)
	return nil
}

func (u *users) addChats(sessions []store.Session) {
	for _, session := range sessions[:min(len(sessions), chatsNamed)] {
		u.found = append(u.found, fmt.Sprintf("the chat %q", session.Title))
	}
	if len(sessions) > chatsNamed {
		u.found = append(u.found, "more chats")
	}
}

// sessionIDs returns the sessions that were had with a saved agent.
func (a Agents) sessionIDs(ctx context.Context, name string) ([]string, error) {
	sessions, err := a.store.Sessions(ctx, store.Filter{Agent: name})
	var ids []string
	for _, session := range sessions {
		ids = append(ids, session.ID)
	}
	return ids, err
}

// ExplainRemoved returns how to go on, if chats were had with an agent of this name
// that is no longer saved. Otherwise it returns nil.
func (a Agents) ExplainRemoved(ctx context.Context, name string) error {
	ids, err := a.sessionIDs(ctx, name)
	if err != nil || len(ids) == 0 {
		return err
	}
	return problem.Invalidf("the agent %q was removed. "+
		"To resume one of its chats, save an agent of that name again, "+
		"or hand the chat to another agent: “Hand over” in History, or paddock run AGENT --from SESSION", name)
}
