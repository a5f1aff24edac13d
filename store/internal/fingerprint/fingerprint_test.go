package fingerprint

import (
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
)

func hide(string) string { return "\x00" }

func randomText(random *rand.Rand, alphabet string, length int) string {
	runes := []rune(alphabet)
	var text strings.Builder
	for range length {
		text.WriteRune(runes[random.IntN(len(runes))])
	}
	return text.String()
}

func TestSecretsAreFoundHoweverTheTextIsSplit(t *testing.T) {
	alphabets := []string{"abcXYZ019-_", "abcXYZ019/+=\"\\", "abcXYZ019 ż你", "abcXYZ019 \n"}
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 1))
		hasher := NewHasher([32]byte{byte(seed)})
		var prints []Print
		var text, want string
		for range 1 + random.IntN(4) {
			secret := randomText(random, alphabets[random.IntN(4)], 16+random.IntN(120))
			prints = append(prints, hasher.Print(secret))
			_, last := utf8.DecodeLastRuneInString(secret)
			nearMiss := secret[:len(secret)-last] + "!" + randomText(random, alphabets[random.IntN(4)], random.IntN(90))
			text += nearMiss + secret
			want += nearMiss + hide(secret)
		}
		set := hasher.Set(prints)
		whole, rest := set.Replace(text, true, hide)
		require.Equal(t, want, whole, seed)
		require.Empty(t, rest)

		var streamed, clean string
		for runes := []rune(text); len(runes) > 0; {
			n := min(len(runes), 1+random.IntN(30))
			clean, rest = set.Replace(rest+string(runes[:n]), false, hide)
			require.True(t, utf8.ValidString(clean), seed)
			streamed, runes = streamed+clean, runes[n:]
		}
		clean, _ = set.Replace(rest, true, hide)
		require.Equal(t, want, streamed+clean, seed)
	}
}

func TestOverlappingSecretsGoAsOne(t *testing.T) {
	hasher := NewHasher([32]byte{})
	set := hasher.Set([]Print{hasher.Print("abcdefghij"), hasher.Print("ghijklm.nop"), {}})
	clean, _ := set.Replace("<abcdefghijklm.nop>", true, hide)
	require.Equal(t, "<\x00>", clean)
}

func TestASecretThatRepeatsItselfIsToldFromANearMiss(t *testing.T) {
	hasher := NewHasher([32]byte{})
	secret := strings.Repeat("x", 1000)
	nearMiss := secret[1:] + "y"
	clean, _ := hasher.Set([]Print{hasher.Print(secret)}).Replace(secret+secret+" "+nearMiss, true, hide)
	require.Equal(t, "\x00 "+nearMiss, clean)
}

func TestAStreamHoldsBackOnlyItsLastWord(t *testing.T) {
	hasher := NewHasher([32]byte{})
	clean, rest := hasher.Set([]Print{hasher.Print("q7Lw2x9ZpR4mT8vB")}).Replace("one line\nand a wor", false, hide)
	require.Equal(t, []string{"one line\nand a ", "wor"}, []string{clean, rest})
}

func TestAnotherSaltFindsNothing(t *testing.T) {
	const secret = "q7Lw2x9ZpR4mT8vB"
	clean, _ := NewHasher([32]byte{1}).Set([]Print{NewHasher([32]byte{2}).Print(secret)}).Replace(secret, true, hide)
	require.Equal(t, secret, clean)
}

func BenchmarkReplace(b *testing.B) {
	source, err := os.ReadFile("set.go")
	require.NoError(b, err)
	text := strings.Repeat(string(source), 100)
	random, hasher := rand.New(rand.NewPCG(1, 1)), NewHasher([32]byte{})
	for name, alphabet := range map[string]string{"keys": "abcXYZ019-_", "phrases": "abcXYZ019 "} {
		var prints []Print
		for _, length := range []int{24, 32, 39, 40, 108} {
			prints = append(prints, hasher.Print(randomText(random, alphabet, length)))
		}
		set := hasher.Set(prints)
		b.Run("five "+name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				set.Replace(text, true, hide)
			}
		})
	}
}
