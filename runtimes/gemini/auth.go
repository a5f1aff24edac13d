package gemini

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/joho/godotenv"

	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/doctor"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

// Gemini CLI's names for the ways to sign in.
const (
	googleLogin  = "oauth-personal"
	keyLogin     = "gemini-api-key"
	vertexLogin  = "vertex-ai"
	gatewayLogin = "gateway"
)

// authMethod returns the way that the settings choose, else the variables.
func authMethod(setup runtimes.Setup, isSet func(variable string) bool) string {
	on := func(variable string) bool { return proc.Getenv(setup.Environ, variable) == "true" }
	switch chosen := userSettings(setup).Security.Auth.SelectedType; {
	case chosen != "":
		return chosen
	case on("GOOGLE_GENAI_USE_GCA"):
		return googleLogin
	case on("GOOGLE_GENAI_USE_VERTEXAI"):
		return vertexLogin
	case isSet("GOOGLE_GEMINI_BASE_URL"):
		return gatewayLogin
	default:
		return keyLogin
	}
}

func (adapter) Guide() doctor.Guide {
	guide := agent.Guide()
	guide.KeyAddress = "GOOGLE_GEMINI_BASE_URL"
	return guide
}

func keyInUse(setup runtimes.Setup) string {
	switch authMethod(setup, func(variable string) bool { return proc.Getenv(setup.Environ, variable) != "" }) {
	case googleLogin:
		return ""
	case vertexLogin:
		return agentcli.FirstSet(setup, "GOOGLE_API_KEY")
	default:
		return agentcli.FirstSet(setup, "GEMINI_API_KEY", "GOOGLE_API_KEY")
	}
}

// hasProject tells an organisation's Code Assist licence, which names a Google Cloud project,
// from a personal account. Google has refused those in Gemini CLI since 18 June 2026
// (google-gemini/gemini-cli, discussion 27274).
func hasProject(isSet func(variable string) bool) bool {
	return isSet("GOOGLE_CLOUD_PROJECT") || isSet("GOOGLE_CLOUD_PROJECT_ID")
}

// personalLoginRow fails only an address that is plainly a personal one.
func personalLoginRow(user string) doctor.Check {
	row := doctor.Check{
		Name: "Authentication", Status: doctor.Warn, Reason: doctor.AuthRetired,
		Detail: "Signed in with Google, which no longer accepts personal accounts here: free, AI Pro or Ultra.",
		Fix: "Give it a key with `paddock login gemini --api-key`, and choose that with /auth in Gemini CLI. " +
			"With an organisation's Code Assist licence, set GOOGLE_CLOUD_PROJECT.",
	}
	if strings.HasSuffix(user, "@gmail.com") || strings.HasSuffix(user, "@googlemail.com") {
		row.Status = doctor.Fail
	}
	return row
}

// overridingKey returns the variable that pays in place of the user's licence, or "".
func overridingKey(setup runtimes.Setup) string {
	isSet := func(variable string) bool { return proc.Getenv(setup.Environ, variable) != "" }
	hasAccount := len(agentcli.Existing(configDir(setup), configDir(setup), "oauth_creds.json")) > 0 &&
		hasProject(isSet)
	if !hasAccount || userSettings(setup).Security.Auth.SelectedType != "" || authMethod(setup, isSet) == googleLogin {
		return ""
	}
	for _, variable := range []string{"GEMINI_API_KEY", "GOOGLE_API_KEY"} {
		if isSet(variable) {
			return variable
		}
	}
	return ""
}

// findLogin reads files and variables: Gemini CLI has no command that tells. A
// login that may be in the keyring stays unknown.
func findLogin(f *agentcli.Findings, setup runtimes.Setup) {
	file := filepath.Join(configDir(setup), ".env")
	if !f.Exists(file) {
		file = filepath.Join(homeDir(setup), ".env")
	}
	inFile, _ := godotenv.Unmarshal(f.Read(file))
	source := func(variable string) string {
		if proc.Getenv(setup.Environ, variable) != "" {
			return variable
		} else if inFile[variable] != "" {
			return file
		}
		return ""
	}
	key := cmp.Or(source("GEMINI_API_KEY"), source("GOOGLE_API_KEY"))
	gateway := source("GOOGLE_GEMINI_BASE_URL")
	account := filepath.Join(configDir(setup), "oauth_creds.json")
	hasAccount := f.Exists(account)
	chosen := userSettings(setup).Security.Auth.SelectedType != ""
	isSet := func(variable string) bool { return source(variable) != "" }
	licensed := hasAccount && hasProject(isSet)

	switch method := authMethod(setup, isSet); {
	case method == googleLogin && hasAccount:
		user := agentcli.As[struct{ Active string }]([]byte(f.Read(configDir(setup), "google_accounts.json"))).Active
		login := doctor.Login{Method: "Google account", Payer: doctor.Subscription, Source: account, User: user}
		if !licensed {
			login.Payer = doctor.UnknownPayer
			f.AuthRow = personalLoginRow(strings.ToLower(user))
		}
		f.Auth = doctor.Known(login)
	case method == vertexLogin:
		credentials := cmp.Or(source("GOOGLE_API_KEY"), source("GOOGLE_APPLICATION_CREDENTIALS"))
		if from := cmp.Or(credentials, source("GOOGLE_CLOUD_PROJECT")); from != "" {
			f.Auth = doctor.Known(doctor.Login{Method: "Vertex AI", Payer: doctor.Vertex, Source: from})
		}
	case method == gatewayLogin && gateway != "", method == keyLogin && gateway != "" && key != "":
		f.Auth = doctor.Known(doctor.Login{Method: "Gateway", Payer: doctor.Gateway, Source: cmp.Or(key, gateway)})
		f.Overridden = licensed && !chosen
	case method == keyLogin && key != "":
		f.Auth = doctor.Known(doctor.Login{Method: "API key", Payer: doctor.APIKey, Source: key})
		f.Overridden = licensed && !chosen
	case method == keyLogin && !chosen:
		f.Auth = doctor.Known[doctor.Login]()
	}
}
