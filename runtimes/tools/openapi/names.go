package openapi

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"unicode"
)

// maxName leaves 16 of a provider's 64 characters for a client's prefix.
const maxName = 48

// nameOperations names each operation by its id, else by its route. A name that is
// too long, or that another operation has a better claim to, ends in a hash of the
// route. So no name depends on the document's order, or on what is selected.
func nameOperations(operations []Operation) {
	// Operations with one id share a name, for Select to report.
	claims := map[string]map[string]bool{}
	for i := range operations {
		op := &operations[i]
		claim := op.ID
		op.Name = legalName(op.ID)
		if op.Name == "" {
			op.Name = legalName(strings.ToLower(op.Method) + " " + op.Path)
			claim = op.Route()
		}
		if claims[op.Name] == nil {
			claims[op.Name] = map[string]bool{}
		}
		claims[op.Name][claim] = true
	}
	for i := range operations {
		if op := &operations[i]; len(op.Name) > maxName || len(claims[op.Name]) > 1 && op.Name != op.ID {
			hash := sha256.Sum256([]byte(op.Route()))
			op.Name = fmt.Sprintf("%.*s_%x", maxName-9, op.Name, hash[:4])
		}
	}
}

// legalName returns "" for a text with nothing that a name can hold.
func legalName(text string) string {
	name := strings.Join(strings.FieldsFunc(text, func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '-'
	}), "_")
	if name != "" && (name[0] == '-' || unicode.IsDigit(rune(name[0]))) {
		return "_" + name
	}
	return name
}
