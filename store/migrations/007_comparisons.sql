-- Comparisons.
SELECT 1;
