// Writes types.d.ts from the schemas in the working folder. With --check, fails if it is stale.
// package.json also pins prettier, the generator's formatter, so that the output never moves.

import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { compile } from "json-schema-to-typescript";

const OUTPUT = "types.d.ts";
const COMMAND = "npm --prefix schemas run generate";
const STYLE = {
  bannerComment: "",
  additionalProperties: false, // so that a misspelt key is a type error
};

const capitalised = (word) => word[0].toUpperCase() + word.slice(1);
const targetOf = (part) => (typeof part?.$ref === "string" ? part.$ref.split("/").pop() : null);

function readSchemas() {
  return readdirSync(".")
    .filter((file) => /^\w+\.(request|reply|message)\.json$/.test(file))
    .sort()
    .map((file) => {
      const [subject, kind] = file.split(".");
      const { $defs = {}, ...root } = JSON.parse(readFileSync(file, "utf8"));
      // A request with two forms leaves its plain name to the form with rows.
      const name = root.anyOf ? root.title : capitalised(subject) + capitalised(kind);
      return { subject, kind, name, root, $defs };
    });
}

/** Text that is equal for two definitions only if they, and all that they refer to, are equal. */
function fingerprint(name, $defs) {
  const reached = new Set([name]);
  let text = "";
  for (const next of reached) {
    text += JSON.stringify($defs[next], (_, part) => {
      if (targetOf(part)) reached.add(targetOf(part));
      return part;
    });
  }
  return name + text;
}

/**
 * A type name for each fingerprint. Every file repeats the definitions that it needs, and equal
 * ones share a type. Different ones of one name get their operation's name in front.
 */
function nameDefinitions(schemas) {
  const firstUses = new Map();
  for (const schema of schemas) {
    for (const name of Object.keys(schema.$defs)) {
      const key = fingerprint(name, schema.$defs);
      if (!firstUses.has(key)) firstUses.set(key, { name, schema });
    }
  }
  const claims = [...schemas, ...firstUses.values()].map(({ name }) => name);
  const names = new Map();
  for (const [key, { name, schema }] of firstUses) {
    const choices = [name, capitalised(schema.subject) + name, schema.name + name];
    const chosen = choices.find((choice) => {
      const rivals = claims.filter((claim) => claim === choice).length;
      return rivals === (choice === name ? 1 : 0);
    });
    names.set(key, chosen);
    if (chosen !== name) claims.push(chosen);
  }
  return names;
}

function declare(title, shape, typeNameOf) {
  const prepared = JSON.parse(JSON.stringify({ ...shape, title }), (_, part) => {
    // Given a $ref with its own description, the generator would copy the type: Stats1, Stats2, …
    if (targetOf(part))
      return { description: part.description, tsType: typeNameOf(targetOf(part)) };
    // It knows tuples only by their older spelling.
    if (Array.isArray(part?.prefixItems)) return { ...part, items: part.prefixItems };
    // It would spell a bounded list as a union of tuples, which no ordinary array fits.
    if (part?.type !== "array") return part;
    const { minItems, maxItems, ...unbounded } = part;
    return unbounded;
  });
  return compile(prepared, title, STYLE);
}

function declareOperations(schemas) {
  const entries = schemas
    .filter(({ kind }) => kind === "request")
    .map(({ subject, name }) => {
      return `  ${subject}: {request: ${name}; reply: ${capitalised(subject)}Reply};\n`;
    });
  return `/** Each operation's request and reply. */\nexport interface Operations {\n${entries.join("")}}\n`;
}

async function generate() {
  const schemas = readSchemas();
  const names = nameDefinitions(schemas);
  const declarations = new Map();
  for (const { name, root, $defs } of schemas) {
    const typeNameOf = (definition) => names.get(fingerprint(definition, $defs));
    declarations.set(name, await declare(name, root, typeNameOf));
    for (const [definition, shape] of Object.entries($defs)) {
      const title = typeNameOf(definition);
      if (!declarations.has(title))
        declarations.set(title, await declare(title, shape, typeNameOf));
    }
  }
  return [
    `// Generated from the JSON Schemas in this folder. Do not edit; run \`${COMMAND}\`.\n`,
    declareOperations(schemas),
    ...[...declarations.keys()].sort().map((name) => declarations.get(name)),
  ].join("\n");
}

const types = await generate();
if (!process.argv.includes("--check")) {
  writeFileSync(OUTPUT, types);
} else if (readFileSync(OUTPUT, "utf8") !== types) {
  console.error(`${OUTPUT} does not match the schemas. Run: ${COMMAND}`);
  process.exitCode = 1;
}
