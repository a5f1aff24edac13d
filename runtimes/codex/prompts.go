package codex

import (
	"cmp"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

// A custom prompt is a file NAME.md in the folder "prompts", which is run as /prompts:NAME.

const promptPrefix = "prompts:"

func promptsDir(setup runtimes.Setup) string { return filepath.Join(configDir(setup), "prompts") }

type customPrompt struct {
	description, argumentHint, body string
}

// headerField matches a line of the front matter, which is not YAML: a hint may be "[a] [b]".
var headerField = lazyregexp.New(`(?m)^(description|argument[-_]hint):[ \t]*["']?(.*?)["']?[ \t]*$`)

func readPrompt(setup runtimes.Setup, name string) customPrompt {
	text := agentcli.ReadText(filepath.Join(promptsDir(setup), name+".md"), runtimes.MaxPromptBytes)
	prompt := customPrompt{body: strings.ReplaceAll(text, "\r\n", "\n")}
	rest, opened := strings.CutPrefix(prompt.body, "---\n")
	header, body, closed := strings.Cut("\n"+rest+"\n", "\n---\n")
	if opened && closed {
		for _, field := range headerField().FindAllStringSubmatch(header, -1) {
			if field[1] == "description" {
				prompt.description = field[2]
			} else {
				prompt.argumentHint = field[2]
			}
		}
		prompt.body = body
	}
	prompt.body = strings.TrimSpace(prompt.body)
	return prompt
}

func listPrompts(setup runtimes.Setup) []runtimes.Command {
	var commands []runtimes.Command
	entries, _ := os.ReadDir(promptsDir(setup))
	for _, entry := range entries {
		name, isMarkdown := strings.CutSuffix(entry.Name(), ".md")
		if prompt := readPrompt(setup, name); isMarkdown && prompt.body != "" {
			commands = append(commands, runtimes.Command{
				Name: promptPrefix + name, Aliases: []string{name},
				Description:  cmp.Or(prompt.description, "Your prompt "+entry.Name()),
				ArgumentHint: prompt.argumentHint,
			})
		}
	}
	return commands
}

var (
	argument    = lazyregexp.New(`(?:"[^"]*"|'[^']*'|\S)+`)
	quoted      = lazyregexp.New(`"([^"]*)"|'([^']*)'`)
	placeholder = lazyregexp.New(`\$(\$|[1-9]|[A-Z][A-Z0-9_]*)`)
)

// expandPrompt returns the text of the custom prompt that the run's command names.
func expandPrompt(request runtimes.Request) string {
	name := strings.TrimPrefix(request.Command, promptPrefix)
	return fillIn(readPrompt(request.Setup, name).body, request.Arguments)
}

// fillIn replaces $1 to $9, $ARGUMENTS, $$, and $NAME for each argument NAME=value.
// Arguments that the prompt has no place for follow it.
func fillIn(prompt, arguments string) string {
	values := map[string]string{"$": "$"}
	words := argument().FindAllString(arguments, -1)
	for digit := '1'; digit <= '9'; digit++ {
		values[string(digit)] = ""
	}
	for i, word := range words {
		word = quoted().ReplaceAllString(word, "$1$2")
		values[strconv.Itoa(i+1)] = word
		if name, value, named := strings.Cut(word, "="); named && name == strings.ToUpper(name) {
			values[name] = value
		}
	}
	values["ARGUMENTS"] = arguments
	used := false
	text := placeholder().ReplaceAllStringFunc(prompt, func(found string) string {
		value, known := values[found[1:]]
		if !known {
			return found
		}
		used = used || found != "$$"
		return value
	})
	if used || arguments == "" {
		return text
	}
	return text + "\n\n" + arguments
}
