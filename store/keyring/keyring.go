package keyring

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/zalando/go-keyring"
)

// The keyring's layout: the service is "paddock", and the account is the name.
// A value longer than partSize, which Windows would refuse, lies in the accounts
// "NAME#SET#0" and on, and the name's own account holds the index.
const (
	service  = "paddock"
	partSize = 2400
	index    = "\x01parts %s %d"
)

// parts returns the accounts that an entry points to, if it is an index.
func parts(name, entry string) (accounts []string) {
	var set string
	var count int
	if _, err := fmt.Sscanf(entry, index, &set, &count); err != nil {
		return nil
	}
	for i := range count {
		accounts = append(accounts, fmt.Sprintf("%s#%s#%d", name, set, i))
	}
	return accounts
}

func read(name string) (value string, err error) {
	entry, err := keyring.Get(service, name)
	if errors.Is(err, keyring.ErrNotFound) {
		return "", nil
	}
	accounts := parts(name, entry)
	if accounts == nil {
		return entry, err
	}
	for _, account := range accounts {
		part, err := keyring.Get(service, account)
		if errors.Is(err, keyring.ErrNotFound) {
			return "", ErrIncomplete
		} else if err != nil {
			return "", err
		}
		value += part
	}
	return value, nil
}

// write switches the index last, so a failure leaves the old value whole.
func write(name, value string) error {
	old, err := keyring.Get(service, name)
	if declined(err) {
		return err
	}
	entry := value
	if len(value) > partSize {
		pieces := split(value)
		entry = fmt.Sprintf(index, rand.Text()[:8], len(pieces))
		for i, account := range parts(name, entry) {
			if err := set(account, pieces[i]); err != nil {
				return errors.Join(err, removeAccounts(parts(name, entry)))
			}
		}
	}
	if err := set(name, entry); err != nil {
		return err
	}
	return removeAccounts(parts(name, old))
}

// split cuts between characters, since KWallet and KeePassXC keep a part as text.
func split(value string) (pieces []string) {
	for len(value) > partSize {
		end := partSize
		for end > partSize-utf8.UTFMax && !utf8.RuneStart(value[end]) {
			end--
		}
		pieces, value = append(pieces, value[:end]), value[end:]
	}
	return append(pieces, value)
}

// set reads the value back, since go-keyring takes a dismissed prompt for success.
func set(account, value string) error {
	if err := keyring.Set(service, account, value); err != nil {
		return err
	}
	kept, err := keyring.Get(service, account)
	if errors.Is(err, keyring.ErrNotFound) || err == nil && kept != value {
		return errDeclined
	}
	return err
}

// remove takes the index last, so that it can be tried again.
func remove(name string) error {
	entry, err := keyring.Get(service, name)
	if declined(err) {
		return err
	}
	return removeAccounts(append(parts(name, entry), name))
}

// removeAccounts checks its work for the same reason as set.
func removeAccounts(accounts []string) error {
	for _, account := range accounts {
		if err := keyring.Delete(service, account); err != nil && !errors.Is(err, keyring.ErrNotFound) {
			return err
		}
		if _, err := keyring.Get(service, account); !errors.Is(err, keyring.ErrNotFound) {
			return cmp.Or(err, errDeclined)
		}
	}
	return nil
}
