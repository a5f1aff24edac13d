package pack

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestDataComesBackWholeOrAsDamaged(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, size := range []int{1, 11, 300, BlockSize, pieceSize - 1, pieceSize, pieceSize + 1, 5*pieceSize + 7} {
		for _, alphabet := range []int{1, 2, 26, 256} {
			raw := make([]byte, size)
			for i := range raw {
				raw[i] = byte(random.IntN(alphabet))
			}
			data := deflate(raw)
			deflate([]byte("The next block leaves this one alone."))
			inflated, err := Inflate(make([]byte, 500), data)
			require.NoError(t, err)
			require.True(t, bytes.Equal(raw, inflated), "%d bytes of %d kinds", size, alphabet)
			if size >= BlockSize && alphabet < 256 {
				require.Less(t, len(data), size*3/4)
			}

			_, err = Inflate(nil, data[:random.IntN(len(data))])
			require.ErrorIs(t, err, ErrDamaged)
			data[random.IntN(len(data))] ^= 1 << random.IntN(8)
			_, err = Inflate(nil, data)
			require.ErrorIs(t, err, ErrDamaged)
		}
	}
}
