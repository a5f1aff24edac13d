package redact

import (
	"strings"

	"github.com/paddock-app/paddock/internal/lazyregexp"
)

// A kind is what a name says about its value.
type kind int

const (
	// harmless names no secret.
	harmless kind = iota
	// someKey is a key of which the name does not say that it is secret, or that it is not.
	someKey
	// token is issued by a service, and so random.
	token
	// password may be chosen by a person.
	password
)

var (
	passwordWords = wordSet("pass psk pw pwd bindpw rootpw")
	tokenWords    = wordSet("auth authorization credential credentials creds pat bearer jwt cookie masterauth")
	// secretKeys say, just before "key", that it is secret.
	secretKeys = wordSet(`access account admin api app application auth client consumer crypto decryption deploy
		developer enc encrypt encryption hmac jwt licence license master preshared priv private role secret security
		server service session shared sign signing subscription unseal webhook write`)
	// openKeys say, just before "key" or "token", that it is an id or public.
	openKeys = wordSet(`asset blob bucket build cache cached cancel cancellation change column composite config
		continuation correlation cursor dedup dedupe delta entity event file foreign gpg group host i18n id idempotency
		idempotent index issue item job label lock lookup map message meta metadata next node object order page
		pagination paging parent partition path pgp prefix previous primary project pub public publishable query queue
		range record redis request resource restore resume routing row s3 search shard site sort state sync table tag
		task translation unique version`)
	// variants may follow the word that makes a name secret.
	variants = wordSet(`b64 backup base base64 ci confirm confirmation data dev development encoded hex live local new
		old plain primary prod production secondary staging str string test value`)
	// aspects name something about a secret, and not the secret.
	aspects = wordSet(`algorithm arn cmd command count dir digest enabled endpoint env expiration expiry field file
		fingerprint format hash header helper host id ids len length limit location method mode name names param path
		policy port prefix provider ref regex region scope sha sha1 sha256 size sock source store suffix thumbprint
		timeout ttl type uri url user username uuid var version`)
)

// words splits a name at its separators and humps, into lower case.
func words(name string) []string {
	all := make([]string, 0, 8)
	lowered := strings.ToLower(name)
	if len(lowered) != len(name) {
		return nil
	}
	start := 0
	for i := 0; i <= len(name); i++ {
		separator := i == len(name) || !alphanumerics[name[i]]
		hump := !separator && i > 0 && isUpper(name[i]) &&
			(!isUpper(name[i-1]) || i+1 < len(name) && isLower(name[i+1]))
		if !separator && !hump {
			continue
		}
		if i > start {
			all = append(all, lowered[start:i])
		}
		start = i
		if separator {
			start++
		}
	}
	return all
}

var variableBytes = setOf(capitals + digits + "_")

// kindOf judges the name of a variable, field, flag or header by its last words.
func kindOf(name string) kind {
	all := words(name)
	// A variable may end in any word, as GITHUB_TOKEN_WORK does.
	anySuffix := allIn(name, variableBytes)
	for last := len(all) - 1; last >= max(0, len(all)-3); last-- {
		word := all[last]
		found := kindOfWord(strings.TrimRight(word, digits), all[:last])
		isVariant := variants[word] || allIn(word, digitBytes)
		switch {
		case found != harmless && last < len(all)-1 && (tokenWords[word] || passwordWords[word] || found == someKey):
			return harmless
		case found != harmless:
			return found
		case !isVariant && (!anySuffix || aspects[word]):
			return harmless
		}
	}
	return harmless
}

func kindOfWord(word string, earlier []string) kind {
	qualifier := ""
	if len(earlier) > 0 {
		qualifier = earlier[len(earlier)-1]
	}
	for _, ending := range [...]string{
		"password", "passwd", "passwort", "passphrase", "passcode", "storepass", "keypass", "requirepass",
	} {
		if strings.HasSuffix(word, ending) {
			return password
		}
	}
	switch {
	case passwordWords[word]:
		return password
	case tokenWords[word], strings.HasSuffix(word, "secret"):
		return token
	case strings.HasSuffix(word, "token"):
		if openKeys[qualifier] && !secretTokens[qualifier] || qualifier == "key" {
			return harmless
		}
		return token
	case word == "key" && openKeys[qualifier]:
		return harmless
	case word == "key" && !secretKeys[qualifier]:
		return someKey
	case word == "key", strings.HasSuffix(word, "key") && secretKeys[strings.TrimSuffix(word, "key")]:
		return token
	}
	return harmless
}

// secretTokens are the openKeys that still name a credential before "token".
var secretTokens = wordSet("build cache group host id job node project redis s3 search site")

// IsSecret reports whether a variable or header looks as if it holds a secret. With
// no value, it judges the name alone.
func IsSecret(name, value string) bool {
	switch found := kindOf(name); {
	case found == harmless, name == "PWD":
		return false
	case value == "":
		return true
	case isPath(value):
		return false
	case found == someKey:
		return isRandom(value) || strings.ContainsAny(value, digits) && len(longestPart(value)) >= 10
	}
	return true
}

var pathStart = lazyregexp.New(`^(~?/|\.\.?[/\\]|[A-Za-z]:[/\\]|\\\\)`)

// isPath tells a file's path from a key in base64 that starts with a slash.
func isPath(value string) bool {
	return pathStart().MatchString(value) && (isLocation(value) || len(value) < 20 || !isRandom(value))
}

var variableName = lazyregexp.New(`^[A-Za-z_]\w*$`)

// IsName reports whether text can be a secret's name, and is not itself a secret.
func IsName(text string) bool {
	if len(text) > 128 || !variableName().MatchString(text) || len(New().find(text)) > 0 {
		return false
	}
	part := longestPart(text)
	return len(part) < 20 || !strings.ContainsAny(part, digits) || !isRandom(part)
}

// pointer matches a setting that says where a secret is: $NAME, {env:NAME}, `command`, NAME.
var pointer = lazyregexp.New("^[A-Z][A-Z0-9]*(_[A-Z0-9]+)+$|^(\\w+ )?\\$([A-Z_][A-Z0-9_]*|[a-z_]+|env:\\w+)$|" +
	"\\$\\{.*\\}|\\$\\(|^`|^\\(|^\\{.*\\}$|^<.*>$|^%\\w+%$|^(op|vault|keyring|file)://")

// IsLiteral reports whether a setting holds a secret itself, in plain text.
func IsLiteral(name, value string) bool {
	if len(New().find(value)) > 0 {
		return true
	}
	return IsSecret(name, value) && len(value) >= minSecret && !pointer().MatchString(value)
}

// FromEnv returns the values in a NAME=value list that look like secrets. It leaves
// out a word such as "postgres": hiding that everywhere would destroy ordinary text,
// and the gaps would give it away. Beside its name, such a value is judged like any.
func FromEnv(env []string) []string {
	var secrets []string
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		if value != "" && IsSecret(name, value) && !isOrdinary(strings.TrimSpace(value), kindOf(name)) {
			secrets = append(secrets, value)
		}
	}
	return secrets
}
