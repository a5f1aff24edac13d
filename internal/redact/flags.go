package redact

import (
	"slices"
	"strings"

	"github.com/paddock-app/paddock/internal/lazyregexp"
)

// takesPassword has, for each flag, the commands that take a password after it.
var takesPassword = map[string][]string{
	"-p ": {
		"sshpass ", " login ", "mongosh ", "mongodump ", "mongorestore ", "mongoexport ", "mongoimport ",
		"cqlsh ", "cypher-shell ", "twine ",
	},
	"-P ":      {"sqlcmd ", "bcp ", "mosquitto_", "ipmitool ", "zip "}, //nolint:misspell // A program.
	"-a ":      {"redis-cli ", "valkey-cli "},
	"-w ":      {"ldapsearch ", "ldapadd ", "ldapmodify ", "ldapwhoami ", "-password "},
	"-k ":      {"openssl ", "nuget "},
	"-N ":      {"ssh-keygen "},
	"--body ":  {"gh secret set "},
	"--value ": {"secret set ", "SecureString"},
}

// passwordArguments has, for some commands, how many arguments come before the password.
var passwordArguments = map[string]int{
	"SecureString ": 0, "vault login ": 0, "snyk auth ": 0, "--secret-string ": 0,
	"add_user ": 1, "net user ": 1, "wpa_passphrase ": 1,
	"htpasswd -b ": 2, "htpasswd -bc ": 2, "htpasswd -cb ": 2, "htpasswd -nb ": 1, "mc alias set ": 3,
}

// commandRules know where programs take a password on their command line.
func commandRules() []rule {
	rules := []rule{
		{prefix: "mysql", find: findMySQLPassword},
		{prefix: "mariadb", find: findMySQLPassword},
		{prefix: "-u ", find: loginAfter("-u ", ':', "curl")},
		{prefix: "--user ", find: loginAfter("--user ", ':', "curl")},
		{prefix: "-a ", find: loginAfter("-a ", ':', "http ")},
		{prefix: "-U ", find: loginAfter("-U ", '%', "smbclient ")},
		{prefix: "sqlplus ", find: loginAfter("sqlplus ", '/', "")},
		{prefix: "btoa(", find: loginAfter("btoa(", ':', "")},
		{prefix: "echo ", find: findPipedSecret},
		{prefix: "printf ", find: findPipedSecret},
		{prefix: "<<< ", find: findHereString},
	}
	for flag, programs := range takesPassword {
		rules = append(rules, rule{prefix: flag, find: passwordAfter(flag, programs)})
	}
	for command, place := range passwordArguments {
		rules = append(rules, rule{prefix: command, find: passwordArgument(command, place)})
	}
	slices.SortStableFunc(rules, func(a, b rule) int { return strings.Compare(a.prefix, b.prefix) })
	return rules
}

// commandBefore returns the start of the command that a rule's prefix is in.
func (s *scanner) commandBefore(at int) string {
	command := s.behind(at)
	return command[strings.LastIndexAny(command, "|;&")+1:]
}

// ports matches what -p means to docker and ssh.
var ports = lazyregexp.New(`^[\d.:]+(/[a-z]+)?$`)

func passwordAfter(flag string, programs []string) func(*scanner, int) {
	return func(s *scanner, at int) {
		if s.previous(at) != ' ' {
			return
		}
		command := s.commandBefore(at)
		if !slices.ContainsFunc(programs, func(program string) bool { return strings.Contains(command, program) }) {
			return
		}
		if v := s.valueAt(at + len(flag)); !ports().MatchString(s.wordAt(v)) {
			s.hidePassword(v, false)
		}
	}
}

var argumentBytes = setOf(alphanumeric + "-_.=:/@$\"'")

func passwordArgument(command string, place int) func(*scanner, int) {
	return func(s *scanner, at int) {
		i := at + len(command)
		for range place {
			i = s.skip(i, argumentBytes, maxPassword)
			if s.at(i) != ' ' {
				return
			}
			i++
		}
		v := s.valueAt(i)
		v.code = v.quote == 0 // These words also occur in prose.
		s.hidePassword(v, false)
	}
}

// findMySQLPassword hides the password that is joined to -p.
func findMySQLPassword(s *scanner, at int) {
	i := s.skip(at, nameBytes, 20)
	if !s.has(i, " -") {
		return
	}
	for ; i < at+maxBehind && s.at(i) == ' '; i = s.skip(i+1, argumentBytes, maxBehind) {
		if s.has(i, " -p") {
			s.hidePassword(s.valueAt(i+len(" -p")), false)
			return
		}
	}
}

var loginBytes = setOf(alphanumeric + "-_.@")

// loginAfter hides the password in a login such as curl's -u user:password, or a key in the user's place.
func loginAfter(flag string, separator byte, program string) func(*scanner, int) {
	return func(s *scanner, at int) {
		if !strings.Contains(s.behind(at), program) {
			return
		}
		start := s.valueAt(at + len(flag)).start
		end := s.skip(start, loginBytes, maxPassword)
		if s.at(end) != separator {
			return
		}
		if user := s.text[start:end]; len(user) >= 20 && isToken(user) && !wordBytes[s.at(end+1)] {
			s.hide(start, end)
		}
		s.hidePassword(value{start: end + 1}, program == "curl")
	}
}

// readsSecret matches a command that takes a secret on its standard input.
var readsSecret = lazyregexp.New(`--password-stdin|--with-(token|api-key)|--passphrase-fd|sudo -S|\bchpasswd|` +
	`\blogin\b|\bsecrets? (set|put|create|versions add)|\benv add|\bkeys set`)

var commandBytes = setOf(alphanumeric + "-_.=:/@ ")

// findPipedSecret hides what echo or printf passes to such a command.
func findPipedSecret(s *scanner, at int) {
	i := at + strings.IndexByte(s.text[at:], ' ') + 1
	for _, format := range [...]string{"-n ", "%s ", "'%s' ", `"%s" `} {
		if s.has(i, format) {
			i += len(format)
		}
	}
	v := s.valueAt(i)
	word := s.wordAt(v)
	pipe := s.skip(v.start+len(word), nameClosers, 2)
	if len(word) < minRandom || !s.has(pipe, " | ") {
		return
	}
	if !readsSecret().MatchString(s.text[pipe:s.skip(pipe+len(" | "), commandBytes, maxBehind)]) {
		return
	}
	if _, password, isLogin := strings.Cut(word, ":"); isLogin {
		v.start += len(word) - len(password)
	}
	s.hidePassword(v, false)
}

func findHereString(s *scanner, at int) {
	if readsSecret().MatchString(s.commandBefore(at)) {
		s.hidePassword(s.valueAt(at+len("<<< ")), false)
	}
}
