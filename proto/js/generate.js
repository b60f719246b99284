// Writes src/generated/protocol.ts from the OpenRPC document on standard input.
import { mkdirSync, writeFileSync } from "node:fs";
import { text } from "node:stream/consumers";
import { compile } from "json-schema-to-typescript";

// Words beside a $ref would make a numbered copy of its type.
const { methods, components } = JSON.parse(await text(process.stdin), (_, value) =>
  value?.$ref && value.description
    ? { description: value.description, allOf: [{ $ref: value.$ref }] }
    : value,
);

const record = (properties, required = Object.keys(properties)) => ({
  type: "object",
  properties,
  required,
  additionalProperties: false,
});

function describe({ summary, description, params, result }) {
  const properties = params.map(({ name, schema, description }) => [
    name,
    schema.$ref ? { description, allOf: [schema] } : { description, ...schema },
  ]);
  const required = params.filter((param) => param.required).map((param) => param.name);
  return {
    description: [summary, description].filter(Boolean).join(" "),
    ...record({ params: record(Object.fromEntries(properties), required), result: result.schema }),
  };
}

// A title makes a named type of even the simplest schema.
for (const [title, schema] of Object.entries(components.schemas)) schema.title = title;
const named = (name) => [name, { $ref: `#/components/schemas/${name}` }];
const protocol = record({
  methods: {
    title: "Methods",
    ...record(Object.fromEntries(methods.map((m) => [m.name, describe(m)]))),
  },
  errors: { title: "ServerErrorKind", enum: Object.keys(components.errors) },
  schemas: record(Object.fromEntries(Object.keys(components.schemas).map(named))),
});

const source = await compile({ ...protocol, components }, "Protocol", {
  bannerComment: "// Generated from the OpenRPC document by generate.js.",
  ignoreMinAndMaxItems: true,
});
const folder = new URL("src/generated/", import.meta.url);
mkdirSync(folder, { recursive: true });
writeFileSync(new URL("protocol.ts", folder), source);
