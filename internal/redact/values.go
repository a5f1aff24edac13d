package redact

import (
	"strings"
	"unicode"

	"github.com/paddock-app/paddock/internal/lazyregexp"
)

// followers has, for each of a to z, the letters that commonly come next in the words
// of programs. They cover about 96% of the pairs in source code, and 45% of random pairs.
var followers = [26]string{
	"bcdfgiklmnprstuvwxy", "aceijlorsuy", "acehiklmorstu", "adeilnorstu", "abcdefgiklmnopqrstvwxy",
	"acdefilorstu", "aehilnorsu", "aeiortu", "abcdefglmnoprstvxz", "aeosu", "aeis", "adefilnopstuy", "abdeilmopstuy",
	"acdefgiklnopstuvy", "abcdfgiklmnoprstuvw", "adehiloprstuy", "u", "acdefgiklmnoprstuvy", "acefhiklmnoprstuwy",
	"acdefhilmnoprstuwy", "abcdefgilmnprst", "aeio", "aehinors", "acefipt", "einpst", "e",
}

// surprises counts the pairs of neighbouring letters and digits, and those of them
// that words and identifiers seldom have. Two digits say nothing either way.
func surprises(value string) (pairs, rare int) {
	for i := 1; i < len(value); i++ {
		a, b := value[i-1], value[i]
		if !alphanumerics[a] || !alphanumerics[b] || isDigit(a) && isDigit(b) {
			continue
		}
		pairs++
		switch {
		case isDigit(a) != isDigit(b):
			rare++
		case isLower(a) && isUpper(b):
			if i+2 >= len(value) || !isLower(value[i+1]) || !isLower(value[i+2]) { // No word starts here.
				rare++
			}
		case strings.IndexByte(followers[lower(a)-'a'], lower(b)) < 0:
			rare++
		}
	}
	return pairs, rare
}

// sample is how much of a value is judged.
const sample = 96

var hexDigits = setOf(digits + "abcdefABCDEF")

// isRandom reports whether a value looks generated. Entropy cannot tell, at these
// lengths: a phrase has as many different characters as a key.
func isRandom(value string) bool {
	value = value[:min(len(value), sample)]
	if isFiller(value) {
		return false
	}
	pairs, rare := surprises(value)
	if len(value) >= 16 && allIn(value, hexDigits) {
		return pairs > 0 && strings.ContainsAny(value, digits)
	}
	return rare >= min(5, 2+len(value)/6) && rare*100 >= pairs*32
}

// isFiller recognises what documentation writes in place of a secret.
func isFiller(value string) bool {
	return strings.Contains(value, "xxxxx") || strings.Contains(value, "XXXXX") ||
		strings.Contains(value, "***") || strings.Contains(value, "...") || strings.Contains(value, Mark[1:len(Mark)-1])
}

// longestPart returns the longest run of letters and digits.
func longestPart(value string) string {
	longest := ""
	for value != "" {
		n := prefixIn(value, alphanumerics)
		if n > len(longest) {
			longest = value[:n]
		}
		value = value[min(n+1, len(value)):]
	}
	return longest
}

var uuid = lazyregexp.New(`^[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}$`)

// isToken reports whether a value looks like one that a service issued.
func isToken(value string) bool {
	if len(value) < 12 || !isRandom(value) {
		return false
	}
	// A name that is made of abbreviations and versions has only short parts.
	part := longestPart(value)
	if len(part) < 10 {
		pairs, rare := surprises(value)
		return rare*100 >= pairs*55 && len(value) >= 16 && !isLocation(value)
	}
	return !isLocation(value)
}

var location = lazyregexp.New(`^(~|\.\.?|[A-Za-z]:)[/\\]|^[a-z][a-z0-9+]*://|^(arn|urn|sha\d+|h1|md5):|^sha\d+-|` +
	`^/?\.?([a-z][a-z_.-]{2,}|Users|Volumes|Library)/|.\.[a-z][a-z0-9]{1,3}$|/[a-z_-]{5,}(/|$)`)

// isLocation recognises paths, addresses and digests.
func isLocation(value string) bool {
	return strings.ContainsAny(value, `/\.:-`) && location().MatchString(value[:min(len(value), 4*sample)])
}

// stockWords are what defaults, examples and tests make their passwords of.
const stockWords = `access|admin|an?|api|app|auth|bad|bar|basic|baz|bearer|change|client|correct|database|db|default|` +
	`demo|dev|development|docker|empty|env|false|foo|good|guest|here|hidden|incorrect|invalid|it|key|lm|local|` +
	`localhost|login|mariadb|me|minio|mongo|mongodb|my|mysql|name|needed|new|nil|no|none|not|null|old|optional|` +
	`other|pass|passphrase|passwd|password|postgres|postgresql|prod|production|proxy|pwd|rabbitmq|redis|required|` +
	`root|secret|sk|some|string|studio|test|testing|the|token|true|undefined|unused|user|username|valid|value|wrong`

var (
	stock       = lazyregexp.New(`(?i)^(` + stockWords + `|[\d_.-])+$`)
	placeholder = lazyregexp.New(`(?i)example|your|placeholder|change.?(me|this)|replace|dummy|sample|insert|xxx`)
	// reference matches what points to a secret, or formats one: $NAME, {env:NAME}, %s, NAME_OF_IT.
	reference = lazyregexp.New("^[`{(<\\[]|^\\$([A-Za-z_][a-zA-Z_.:]*\\d?|[A-Z_][A-Z0-9_]*|\\d)$|^\\$[a-z_]+->|" +
		`^[A-Z][A-Z0-9]*(_[A-Z0-9]+)+$|[$#%@][{(]|\{\{|^%[\w.+#-]{1,3}$|^%\w+%$|^%[svdq]\W|^__\w+__$`)
	// flagOrPath matches --next-flag and $FOLDER/file.
	flagOrPath      = lazyregexp.New(`^--[a-z-]+(=|$)|^\$[A-Z_][A-Z0-9_]*/`)
	identifierBytes = setOf(alphanumeric + "_.-")
)

// isReference allows for a generated password that has such punctuation by chance.
func isReference(value string) bool {
	pairs, rare := surprises(value)
	generated := rare >= 7 && rare*100 >= pairs*35 && strings.ContainsFunc(value, unicode.IsLower)
	return !generated && reference().MatchString(value)
}

// isStandIn reports whether a value only takes the place of a secret.
func isStandIn(value string) bool {
	if isFiller(value) || isReference(value) || flagOrPath().MatchString(value) {
		return true
	}
	return !isToken(value) && (stock().MatchString(value) || placeholder().MatchString(value))
}

// isPassword reports whether a value looks like one that a person or a password
// manager chose. Plain words count only if the context leaves no doubt.
func isPassword(value string, plainWords bool) bool {
	if len(value) < minRandom || longestPart(value) == "" {
		return false
	}
	if !plainWords && allIn(value, identifierBytes) && !strings.ContainsAny(value, digits) && !isToken(value) {
		return false
	}
	return !isLocation(value) && !isStandIn(value)
}

var (
	digitBytes = setOf(digits)
	oneWord    = lazyregexp.New(`^([A-Z]?[a-z]+|[A-Z]+)\d{0,2}$`)
	twoWords   = lazyregexp.New(`^[a-z]+[-_][a-z]+$`)
)

// isOrdinary reports whether a value could well occur in text that is not about it.
func isOrdinary(value string, of kind) bool {
	if allIn(value, digitBytes) {
		return len(value) < 12
	}
	letters := strings.TrimRight(value, digits)
	if stock().MatchString(value) && !strings.ContainsAny(letters, digits) && len(value)-len(letters) <= 2 {
		return true
	}
	if isRandom(value) {
		return false
	}
	if of == password { // One for development is often its project's name, which paths have too.
		return len(value) < 16 && (oneWord().MatchString(value) || twoWords().MatchString(value))
	}
	return len(value) < 12 && oneWord().MatchString(value)
}
