package codex

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

type skill struct {
	Name, Description, ShortDescription string
	Enabled                             bool
}

// listSkills has Codex read the skills again, and returns those that are on.
func listSkills(rpc *agentcli.RPC, dir string) ([]skill, error) {
	var list struct{ Data []struct{ Skills []skill } }
	err := rpc.Call("skills/list", agentcli.Object{"cwds": []string{dir}, "forceReload": true}, &list)
	if len(list.Data) == 0 {
		return nil, err
	}
	return slices.DeleteFunc(list.Data[0].Skills, func(s skill) bool { return !s.Enabled }), err
}

// probeSkills asks a process of its own, which starts no thread and so no hook or server.
func probeSkills(ctx context.Context, request runtimes.Request) (skills []skill, _ error) {
	err := ask(ctx, request, func(rpc *agentcli.RPC) (err error) {
		skills, err = listSkills(rpc, request.Dir)
		return err
	})
	return skills, err
}

func commandsOf(skills []skill) []runtimes.Command {
	var commands []runtimes.Command
	for _, s := range skills {
		description := cmp.Or(s.ShortDescription, s.Description)
		commands = append(commands, runtimes.Command{Name: s.Name, Description: description})
	}
	return commands
}

// mention matches "$name" and "[$name](path)", for which Codex reads a skill in.
var mention = lazyregexp.New(`\[\$[\w:-]+\]\s*\(|\$[\w:-]+`)

// withoutMentions puts a zero-width space into each mention of a skill, so that it stays
// text. Other words such as $HOME are left alone. It lists the skills only if it must.
func withoutMentions(text string, list func() ([]skill, error)) (string, error) {
	if !mention().MatchString(text) {
		return text, nil
	}
	skills, err := list()
	return mention().ReplaceAllStringFunc(text, func(found string) string {
		named := func(s skill) bool { return strings.EqualFold(s.Name, found[1:]) }
		if found[0] == '[' || slices.ContainsFunc(skills, named) {
			return strings.Replace(found, "$", "$\u200b", 1)
		}
		return found
	}), err
}

func (c *conversation) literal(text string) (string, error) {
	return withoutMentions(text, func() ([]skill, error) { return listSkills(c.rpc, c.turn.Dir) })
}
