// Writes internal/prices/table.json from the pinned @pydantic/genai-prices.
import { execSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { findProvider } from "@pydantic/genai-prices";

const name = "@pydantic/genai-prices";
const here = (path) => new URL(path, import.meta.url);
const installed = (file) => readFileSync(here(`node_modules/${name}/${file}`), "utf8");
const kinds = ["input", "output", "cache_read", "cache_write", "cache_write_1h"];

// Go's regular expressions have no look-ahead, so a negative one becomes "not".
function rule(match) {
  if (match.or) return { or: match.or.map(rule) };
  if (match.and) return { and: match.and.map(rule) };
  const negated = match.regex?.match(/^\^\(\?!(.*)\)$/);
  return negated ? { not: { regex: `^(?:${negated[1]})` } } : match;
}

// The source has tiers for each kind of token. The table has all kinds in each tier.
function price(prices) {
  const given = kinds.map((kind) => [kind, prices[`${kind}_mtok`]]).filter(([, rate]) => rate !== undefined);
  const rateAbove = (rate, tokens) => rate.tiers?.findLast((tier) => tier.start <= tokens)?.price ?? rate.base ?? rate;
  const ratesAbove = (tokens) => Object.fromEntries(given.map(([kind, rate]) => [kind, rateAbove(rate, tokens)]));
  const starts = [...new Set(given.flatMap(([, rate]) => rate.tiers ?? []).map((tier) => tier.start))].sort((a, b) => a - b);
  return { ...ratesAbove(-1), tiers: starts.length ? starts.map((above) => ({ above, ...ratesAbove(above) })) : undefined };
}

function periods(model) {
  return (Array.isArray(model.prices) ? model.prices : [{ prices: model.prices }])
    .filter(({ prices }) => prices.input_mtok !== undefined && prices.output_mtok !== undefined)
    .map(({ constraint, prices }) => {
      if (constraint && !constraint.start_date) throw new Error(`${model.id} has a price that depends on more than the date`);
      return { from: constraint?.start_date, price: price(prices) };
    });
}

const models = ["anthropic", "openai", "google", "moonshotai", "github-copilot"].flatMap((provider) =>
  findProvider({ providerId: provider })
    .models.filter((model) => provider !== "google" || !model.id.startsWith("claude")) // Those are on Vertex AI only.
    .map((model) => ({ provider, id: model.id, match: rule(model.match), periods: periods(model) })),
);

const { version, homepage } = JSON.parse(installed("package.json"));
const published = JSON.parse(execSync(`npm view ${name}@${version} time --json`));
const source = { name, version, date: [published].flat()[0][version].slice(0, 10), homepage, license: installed("LICENSE") };

// One model a line keeps the diff of an update readable.
const lines = models.map((model) => JSON.stringify(model)).join(",\n");
writeFileSync(here("../../internal/prices/table.json"), `{"source":${JSON.stringify(source)},\n"models":[\n${lines}\n]}\n`);
