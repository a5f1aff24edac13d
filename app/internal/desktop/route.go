package desktop

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	"github.com/paddock-app/paddock/app/internal/machines"
	"github.com/paddock-app/paddock/app/internal/service"
)

// A route says how a call finds the machine that carries it out.
type route int

const (
	// named goes to the machine that the frontend names, as in "checkout@box".
	named route = iota + 1
	// withAgent is named, and brings the saved agent and the keys that are linked to the machine.
	withAgent
	// bySession goes to the machine of the session in its parameters.
	bySession
)

// routes lists the calls that may go to another machine. None of them takes a secret of this
// one, and their results are only shown. A chat's calls go through [API.chatsOf] instead.
var routes = map[string]route{
	"folderIsGone": named,
	"listFolders":  named, "searchFiles": named, "blameFile": named, "sessionFiles": bySession,

	"trustFolder": named, "trustedFolders": named, "distrustFolder": named, "grants": named, "revokeGrant": named,

	"changedTurns": bySession, "changedFiles": bySession, "fileDiff": bySession, "revert": bySession,
	"previewStep": bySession, "takeStep": bySession, "planCommit": bySession, "commit": bySession,
	"stopCommit": bySession,

	"checkout": named, "neighbours": named, "worktrees": named, "worktreeSession": named,
	"previewWorktreeMerge": named, "mergeWorktree": named, "previewPullRequest": named, "openPullRequest": named,
	"previewWorktreeRemoval": named, "removeWorktree": named, "restoreWorktree": named, "purgeWorktree": named,

	"subjects": named, "examine": withAgent, "activity": named, "quotas": named, "liveRuns": named, "stopRun": named,
	"pin": named, "pinned": named, "changeSetting": named, "planInstall": named, "install": named,
	"signIn": named, "signInInTerminal": named, "sendCode": named, "taskProgress": named, "cancelTask": named,
	"accounts": named, "addAccount": named, "accountDependents": named, "removeAccount": named,
	"savedAPIs": named,
}

const farCall = "window.call"

// dispatch runs a call of the frontend, here or on another machine.
func (a *API) dispatch(ctx context.Context, name, params string) (string, error) {
	name, machineName, _ := strings.Cut(name, "@")
	if routes[name] == 0 && machineName != "" {
		return "", fmt.Errorf("the call %q can't go to another machine", name)
	}
	if routes[name] != bySession && machineName == "" {
		return call(ctx, a, name, params)
	}
	about := subjectOf(params)
	var sessionID string
	if routes[name] == bySession {
		sessionID = about.SessionID
	}
	far, err := a.farFor(ctx, sessionID, machineName)
	if err != nil {
		return "", err
	}
	if far == nil {
		return call(ctx, a, name, params)
	}
	if routes[name] == withAgent {
		ctx, err = far.Bring(ctx, about.ID, about.Agent)
		if err != nil {
			return "", err
		}
	}
	if id := about.SessionID; id != far.FarID(id) {
		params = strings.ReplaceAll(params, quoted(id), quoted(far.FarID(id)))
	}
	// The page gets only what fits the call's own type.
	result := reflect.New(methodOf(a, name).Type().Out(0)).Interface()
	if err := far.Call(ctx, farCall, result, name, json.RawMessage(params)); err != nil {
		return "", err
	}
	doc, err := json.Marshal(result)
	return string(doc), err
}

// A subject is what a call's parameters are about.
type subject struct {
	SessionID string
	Scope     struct{ SessionID string }
	// ID and Agent are a runtime and a saved agent.
	ID, Agent string
}

func subjectOf(params string) (about subject) {
	// The call itself reports parameters that are wrong.
	if json.Unmarshal([]byte(params), &about.SessionID) != nil {
		_ = json.Unmarshal([]byte(params), &about)
	}
	if about.SessionID == "" {
		about.SessionID = about.Scope.SessionID
	}
	return about
}

func quoted(text string) string {
	doc, _ := json.Marshal(text) // A string always encodes.
	return string(doc)
}

// FarFace serves the window of another machine.
func FarFace(far service.Far) (methods machines.Methods, closeFace func()) {
	a := &API{program: far.Program, services: far.Services, chats: far.Chats, isFar: true}
	serve := func(ctx context.Context, name string, params json.RawMessage) (json.RawMessage, error) {
		if routes[name] == 0 {
			return nil, fmt.Errorf("the call %q can't come from another machine", name)
		}
		result, err := call(ctx, a, name, string(params))
		return json.RawMessage(result), err
	}
	return machines.Methods{
		farCall: serve, farSession: far.Services.History.Find, farAnnouncement: far.Services.Launcher.Announcement,
	}, func() {}
}
