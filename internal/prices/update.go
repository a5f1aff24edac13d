package prices

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path/filepath"
	"time"

	"github.com/moby/sys/atomicwriter"
)

// PublisherURL is where Pydantic's genai-prices keeps its current data.
const PublisherURL = "https://raw.githubusercontent.com/pydantic/genai-prices/main/prices/new_data/v2/data.json"

const maxDownload = 32 << 20

// Update downloads the publisher's table into a data folder, and returns how many
// models it has. With an error, nothing has changed.
func Update(ctx context.Context, dir, address string) (models int, _ error) {
	published, err := download(ctx, address)
	if err != nil {
		return 0, fmt.Errorf("the price table could not be downloaded: %w", err)
	}
	converted, err := convert(published)
	if err != nil {
		return 0, fmt.Errorf("the download is no price table: %w", err)
	}
	source := map[string]string{"name": "@pydantic/genai-prices", "date": time.Now().UTC().Format(time.DateOnly)}
	doc, err := json.Marshal(map[string]any{"source": source, "models": converted})
	if err != nil {
		return 0, err
	}
	if _, err := readEdition(doc); err != nil {
		return 0, fmt.Errorf("the downloaded price table is not valid: %w", err)
	}
	return len(converted), replaceFile(filepath.Join(dir, downloadedFile), doc)
}

func download(ctx context.Context, address string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, withoutAddress(err)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, withoutAddress(err)
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s answered with status %d", request.URL.Host, response.StatusCode)
	}
	doc, err := io.ReadAll(io.LimitReader(response.Body, maxDownload+1))
	if len(doc) > maxDownload {
		return nil, fmt.Errorf("it is larger than %d MiB", maxDownload>>20)
	}
	return doc, err
}

// withoutAddress is for a mirror's address, which may hold a token.
func withoutAddress(err error) error {
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return failure.Err
	}
	return err
}

// replaceFile lets a reader see all of the old content or all of the new. A link stays one.
func replaceFile(path string, content []byte) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	return atomicwriter.WriteFile(path, content, 0o600)
}
