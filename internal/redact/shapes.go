package redact

import "strings"

// A shape is a kind of token that starts with one of its vendor's prefixes.
type shape struct {
	prefixes string
	// body is the bytes that follow the prefix, and min the least number of them.
	body *byteSet
	min  int
	// distinct is set if no word or name starts that way. The body then need not be
	// random, so that a key that was made up for a test is hidden too.
	distinct bool
}

var (
	dottedBytes = setOf(alphanumeric + "-_.")
	base64Bytes = setOf(alphanumeric + "+/=")
)

var shapes = []shape{
	{prefixes: "sk-ant- sk-proj- sk-svcacct- sk-admin- sk-or-v1-", body: nameBytes, min: 16, distinct: true},
	{prefixes: "ghp_ gho_ ghu_ ghs_ ghr_", body: alphanumerics, min: 30, distinct: true},
	{prefixes: "github_pat_ glpat- glrt- gldt- glptt- dckr_pat_ GOCSPX-", body: nameBytes, min: 20, distinct: true},
	{prefixes: "xoxb- xoxp- xoxa- xoxr- xoxs- xoxe- xoxc- xapp-", body: nameBytes, min: 20, distinct: true},
	{prefixes: "sk_live_ rk_live_ sk_test_ rk_test_ whsec_", body: base64Bytes, min: 16, distinct: true},
	{prefixes: "AIza", body: nameBytes, min: 30, distinct: true},
	{prefixes: "ya29.", body: dottedBytes, min: 30, distinct: true},
	{prefixes: "AKIA", body: setOf(capitals + digits), min: 16, distinct: true},
	{prefixes: "ASIA", body: setOf(capitals + digits), min: 16},
	{prefixes: "sk- xai- pplx- nvapi- tvly- pypi-AgE AGE-SECRET-KEY- PMAK- NRAK-", body: nameBytes, min: 20},
	{prefixes: "key- gsk_ hf_ npm_ r8_ ntn_ dapi", body: alphanumerics, min: 30},
	{prefixes: "shpat_ shpss_ shpca_ lin_api_ rubygems_ sbp_", body: alphanumerics, min: 30},
	{prefixes: "dop_v1_ doo_v1_ sntryu_ glsa_ figd_ sb_secret_ lsv2_ tskey- pscale_ sq0atp-", body: nameBytes, min: 22},
	{prefixes: "csk- fw_ jina_ fc- rnd_ nfp_ vcp_ vck_ pul- e2b_ phx_ napi_ cfut_ sk_", body: nameBytes, min: 24},
	{prefixes: "squ_ sqp_ sqa_ bkua_ dor_v1_ api_org_ secret_ AKCp cmVmdGtuOj oy2", body: alphanumerics, min: 40},
	{prefixes: "glcbt- glft- gloas- glagent- tgp_v1_ pcsk_ wandb_v1_ CCIPAT_ CFPAT-", body: nameBytes, min: 20},
	{prefixes: "xkeysib- xsmtpsib- sq0csp- NRAA- NRII-", body: nameBytes, min: 25},
	{prefixes: "ABSK fm2_ fo1_ ops_eyJ eyJrIjoi", body: setOf(alphanumeric + "-_+/="), min: 43},
	{prefixes: "dp.pt. dp.st. dp.sa. dp.ct. sl.u. sk.eyJ atlasv1. v4.local.", body: dottedBytes, min: 40},
	{prefixes: "SG. hvs. hvb. 1//0", body: dottedBytes, min: 40},
	{prefixes: "ATATT3 sntrys_ glc_", body: setOf(alphanumeric + "-_+/="), min: 40},
}

func vendorRules() []rule {
	var rules []rule
	for _, shape := range shapes {
		for prefix := range strings.FieldsSeq(shape.prefixes) {
			find := func(s *scanner, at int) { shape.find(s, at, prefix) }
			rules = append(rules, rule{prefix: prefix, reach: fromWordStart, find: find})
		}
	}
	return append(rules,
		rule{prefix: "eyJ", reach: fromWordStart, find: findWebToken},
		rule{prefix: pemHeader, reach: fromAnywhere, find: findPrivateKey},
	)
}

func (shape shape) find(s *scanner, at int, prefix string) {
	const maxBody = 512
	previous := s.previous(at)
	if alphanumerics[previous] {
		return // The middle of a word, such as "task-".
	}
	start := at + len(prefix)
	body := strings.TrimRight(s.text[start:s.skip(start, shape.body, maxBody)], ".")
	end := start + len(body)
	if len(body) < shape.min || alphanumerics[s.at(end)] && len(body) < maxBody || isFiller(body) || s.inBase64(at) {
		return
	}
	if shape.distinct {
		if strings.ContainsAny(body, digits) || isRandom(body) || len(longestPart(body)) >= 30 {
			s.hide(at, end)
		}
		return
	}
	// A branch, a folder or a container may be named with a prefix and a hash.
	isName := (previous == '/' || previous == '-' || s.at(end) == '/') && body == strings.ToLower(body)
	part := longestPart(body)
	if !isName && len(part) >= 12 && isRandom(part) && (2*len(part) >= len(body) || isRandom(body)) {
		s.hide(at, end)
	}
}

// inBase64 reports whether a prefix is a chance part of encoded data.
func (s *scanner) inBase64(at int) bool {
	const run = 24
	if previous := s.previous(at); previous != '+' && previous != '/' {
		return false
	}
	before := s.behind(at)
	before = before[max(0, len(before)-run):]
	return len(before) > 1 && allIn(before, base64Bytes)
}

// findWebToken hides a JWT: a header, claims and a signature.
func findWebToken(s *scanner, at int) {
	if previous := s.previous(at); alphanumerics[previous] || previous == '.' {
		return
	}
	const maxHeader = 1024
	claims := s.skip(at, nameBytes, maxHeader)
	if !s.has(claims, ".eyJ") {
		return
	}
	if text := strings.TrimRight(s.text[at:s.skip(claims, dottedBytes, maxToken)], "."); len(text) >= 30 {
		s.hide(at, at+len(text))
	}
}
