package workspace

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/app/internal/servicetest"
)

func TestAWorktreeHasItsRepositorysTrustUnlessItWasRefused(t *testing.T) {
	db, home := servicetest.Store(t)
	main, worktree := servicetest.Repository(t, home)
	trust := NewTrust(db)
	decision := func(dir string) [2]bool {
		trusted, refused, err := trust.Decision(t.Context(), dir)
		require.NoError(t, err)
		return [2]bool{trusted, refused}
	}
	undecided := [2]bool{}
	trusted, refused := [2]bool{true, false}, [2]bool{false, true}
	require.NoError(t, trust.Add(t.Context(), filepath.Dir(main)))
	require.Equal(t, undecided, decision(main), "trust does not reach into another repository")

	require.NoError(t, trust.Add(t.Context(), main))
	require.Equal(t, trusted, decision(filepath.Join(worktree, "web")))

	require.NoError(t, trust.Set(t.Context(), worktree, false))
	require.NoError(t, trust.Withdraw(t.Context(), worktree))
	require.Equal(t, refused, decision(worktree))
	require.Equal(t, trusted, decision(main))

	require.NoError(t, trust.Remove(t.Context(), main))
	require.Equal(t, undecided, decision(main))
	require.ErrorContains(t, trust.Remove(t.Context(), main), "not in the list")
}

func TestARuleGrantedInAWorktreeHoldsInItsRepository(t *testing.T) {
	db, home := servicetest.Store(t)
	main, worktree := servicetest.Repository(t, home)
	grants := NewGrants(db)
	rulesIn := func(dir string) []string {
		rules, err := grants.In(dir).Rules(t.Context())
		require.NoError(t, err)
		return rules
	}
	require.NoError(t, grants.In(filepath.Join(worktree, "web")).Grant(t.Context(), "Edit"))
	require.Equal(t, []string{"Edit"}, rulesIn(main))
	require.Equal(t, []string{"Edit"}, rulesIn(worktree))
	require.Empty(t, rulesIn(home))

	revoked, err := grants.Remove(t.Context(), "Edit")
	require.NoError(t, err)
	require.Equal(t, main, revoked[0].Dir)
	require.Empty(t, rulesIn(worktree))
}
