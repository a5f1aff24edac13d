// Word-count is a transform in Go. It counts the words of a prompt.
//
//	GOOS=wasip1 GOARCH=wasm go build -o word-count.wasm ./examples/transforms/word-count
//	echo '{"prompt_xml": "to be or not to be"}' | paddock transform word-count.wasm
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"strings"
	"unicode"
)

func main() {
	var input struct {
		State struct {
			Prompt string `json:"prompt_xml"`
		}
	}
	if err := json.NewDecoder(os.Stdin).Decode(&input); err != nil {
		log.Fatal(err)
	}
	isSeparator := func(r rune) bool { return unicode.IsSpace(r) || unicode.IsPunct(r) }
	words := strings.FieldsFunc(strings.ToLower(input.State.Prompt), isSeparator)
	counts := map[string]int{}
	for _, word := range words {
		counts[word]++
	}
	result := map[string]any{"output": fmt.Sprintf("%d words, %d different", len(words), len(counts)), "counts": counts}
	if err := json.NewEncoder(os.Stdout).Encode(result); err != nil {
		log.Fatal(err)
	}
}
