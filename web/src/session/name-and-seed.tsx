import { useState } from "preact/hooks";
import { TextField } from "../ui/form";

/** Two optional fields, and their values as the protocol takes them. */
export function useNameAndSeed() {
  const [name, setName] = useState("");
  const [seed, setSeed] = useState("");
  return {
    name: name || undefined,
    seed: seed ? Number(seed) : undefined,
    fields: (
      <>
        <TextField
          label="Name"
          maxLength={200}
          placeholder="optional"
          value={name}
          onInput={setName}
        />
        <TextField
          label="Seed"
          type="number"
          min={0}
          placeholder="drawn at random"
          value={seed}
          onInput={setSeed}
        />
      </>
    ),
  };
}
