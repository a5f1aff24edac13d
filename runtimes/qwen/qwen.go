// Package qwen runs Qwen Code, over "qwen --acp".
package qwen

import (
	"errors"
	"fmt"
	"strings"

	"github.com/paddock-app/paddock/internal/prices"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/doctor"
	"github.com/paddock-app/paddock/runtimes/internal/acpclient"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

// New returns the runtime "qwen".
func New() runtimes.Runtime {
	return adapter{acpclient.Runtime{
		ID: "qwen", Aliases: []string{"qwen-code"}, Agent: agent,
		// In its usual mode a model judges commands, and edits pass. ACP can't carry its questions.
		Args: []string{"--acp", "--approval-mode=default", "--exclude-tools=ask_user_question"},
		Quirks: acpclient.Quirks{
			ModelGiven: true, DirsGiven: true, Guarded: projectFiles, Prices: prices.Any,
			Hidden: []string{"approval-mode", "auth", "update"},
		},
		Can:     func(can *runtimes.Capabilities) { can.AgentSelection = false },
		Prepare: prepare, SettingsFiles: settingsFiles,
	}}
}

type adapter struct{ acpclient.Runtime }

var _ runtimes.ProjectReader = adapter{}

const installer = "https://qwen-code-assets.oss-cn-hangzhou.aliyuncs.com/installation/install-qwen-standalone"

var agent = agentcli.Agent{
	Name: "Qwen Code", Command: "qwen", Override: "QWEN_BIN",
	Package: "@qwen-code/qwen-code", Tested: "0.24",
	Install:  "npm install -g @qwen-code/qwen-code",
	SignIn:   "Run `paddock login qwen`, or set a valid OPENAI_API_KEY with OPENAI_BASE_URL and OPENAI_MODEL.",
	Recipe:   doctor.Recipe{Node: "22.0.0", Script: installer + ".sh", WindowsScript: installer + ".ps1"},
	KeyInUse: keyInUse,
	Login:    doctor.LoginFlow{Kind: doctor.InTerminal, Hint: "Type /auth, and /quit when you are done."},
}

func (a adapter) Validate(request runtimes.Request) error {
	for _, dir := range request.ExtraDirs {
		if strings.Contains(dir, ",") {
			return fmt.Errorf("%s does not take an extra folder with a comma in its path: %s", agent.Name, dir)
		}
	}
	return errors.Join(agent.RefuseFlags(request.Setup, "--approval-mode", "--yolo", "-y"), a.Runtime.Validate(request))
}
