-- The search filter has other grams. The next sync builds it again.
DELETE FROM filter;
UPDATE blocks SET slot = NULL;
