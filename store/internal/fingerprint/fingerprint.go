// Package fingerprint finds secrets in text without knowing their values. It has a
// salted rolling hash of each secret's start, to find candidates, and a salted hash
// of the whole, to confirm them. Without the salt, a [Print] tells only a length and
// a class of characters. Its layout is part of the store's format.
package fingerprint

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"math/rand/v2"
)

// maxWindow bounds the rolling hash, and so what a stream holds back without cause.
const maxWindow = 64

// A Print stands for one secret. Its zero value matches nothing.
type Print struct {
	Length int    `json:"length"`
	Class  class  `json:"class"`
	Start  uint32 `json:"start"`
	Sum    string `json:"sum"`
}

// IsToken reports whether the secret has only letters, digits, "-" and "_".
func (p Print) IsToken() bool { return p.Class == token }

// A class of bytes takes in those before it. A secret can lie only in a run of its
// own class, so most text needs no hashing.
type class uint8

const (
	token class = iota // Letters, digits, "-" and "_".
	word               // ASCII without spaces.
	line
	anything
)

var classOf = func() (classes [256]class) {
	for c := range classes {
		switch {
		case c == '-', c == '_', '0' <= c && c <= '9', 'a' <= c && c <= 'z', 'A' <= c && c <= 'Z':
			classes[c] = token
		case ' ' < c && c <= '~':
			classes[c] = word
		case c != '\n' && c != '\r':
			classes[c] = line
		default:
			classes[c] = anything
		}
	}
	return classes
}()

// A Hasher makes and recognises the prints of one salt.
type Hasher struct {
	salt   [32]byte
	base   uint64
	digits [256]uint64
}

// NewHasher returns the hasher for a random salt.
func NewHasher(salt [32]byte) *Hasher {
	h := &Hasher{salt: salt}
	random := rand.NewChaCha8(salt)
	h.base = random.Uint64() | 1
	for c := range h.digits {
		h.digits[c] = random.Uint64()
	}
	return h
}

// ID tells one salt from another.
func (h *Hasher) ID() string { return h.sum("") }

// Print returns a secret's print.
func (h *Hasher) Print(secret string) Print {
	p := Print{Length: len(secret), Start: top(h.roll(secret[:min(len(secret), maxWindow)])), Sum: h.sum(secret)}
	for i := range len(secret) {
		p.Class = max(p.Class, classOf[secret[i]])
	}
	return p
}

func (h *Hasher) roll(window string) (hash uint64) {
	for i := range len(window) {
		hash = hash*h.base + h.digits[window[i]]
	}
	return hash
}

func top(hash uint64) uint32 { return uint32(hash >> 32) }

func (h *Hasher) sum(text string) string {
	mac := hmac.New(sha256.New, h.salt[:])
	mac.Write([]byte(text))
	return hex.EncodeToString(mac.Sum(nil)[:16])
}
