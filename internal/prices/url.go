package prices

import (
	"cmp"
	"os"
)

// URL returns the address from which the table is updated.
func URL() string { return cmp.Or(os.Getenv("PADDOCK_PRICES_URL"), PublisherURL) }
