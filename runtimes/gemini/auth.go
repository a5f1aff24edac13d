package gemini

import (
	"cmp"
	"path/filepath"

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

// overridingKey returns the variable that pays in place of the user's Google account, or "".
func overridingKey(setup runtimes.Setup) string {
	isSet := func(variable string) bool { return proc.Getenv(setup.Environ, variable) != "" }
	hasAccount := len(agentcli.Existing(configDir(setup), configDir(setup), "oauth_creds.json")) > 0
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

	switch method := authMethod(setup, func(variable string) bool { return source(variable) != "" }); {
	case method == googleLogin && hasAccount:
		f.Auth = doctor.Known(doctor.Login{Method: "Google account", Payer: doctor.Subscription, Source: account})
	case method == vertexLogin:
		credentials := cmp.Or(source("GOOGLE_API_KEY"), source("GOOGLE_APPLICATION_CREDENTIALS"))
		if from := cmp.Or(credentials, source("GOOGLE_CLOUD_PROJECT")); from != "" {
			f.Auth = doctor.Known(doctor.Login{Method: "Vertex AI", Payer: doctor.Vertex, Source: from})
		}
	case method == gatewayLogin && gateway != "", method == keyLogin && gateway != "" && key != "":
		f.Auth = doctor.Known(doctor.Login{Method: "Gateway", Payer: doctor.Gateway, Source: cmp.Or(key, gateway)})
		f.Overridden = hasAccount && !chosen
	case method == keyLogin && key != "":
		f.Auth = doctor.Known(doctor.Login{Method: "API key", Payer: doctor.APIKey, Source: key})
		f.Overridden = hasAccount && !chosen
	case method == keyLogin && !chosen:
		f.Auth = doctor.Known[doctor.Login]()
	}
}
