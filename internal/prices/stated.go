package prices

// stated has models that the built-in table's publisher has yet to list. The rates are those at
// which Claude Code 2.1.358 reports the cost of a request, as its list prices. A published table wins.
func stated() []namedEntry {
	model := func(id string, price Price) namedEntry {
		return namedEntry{ID: id, entry: entry{
			Provider: Anthropic, Match: rule{Equals: id}, Periods: []period{{Price: price}},
		}}
	}
	return []namedEntry{
		model("claude-fable-5-2", Price{
			Input: new(8.0), Output: new(40.0), CacheRead: new(0.2), CacheWrite: new(10.0), CacheWrite1h: new(16.0),
		}),
		model("claude-opus-5-6", Price{
			Input: new(4.0), Output: new(20.0), CacheRead: new(0.2), CacheWrite: new(5.0), CacheWrite1h: new(8.0),
		}),
		model("claude-sonnet-5-6", Price{
			Input: new(2.0), Output: new(10.0), CacheRead: new(0.1), CacheWrite: new(2.5), CacheWrite1h: new(4.0),
		}),
	}
}
