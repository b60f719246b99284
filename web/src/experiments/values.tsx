import type { ParamInfo } from "hebbd";
import { plural } from "../ui/format";
import { messageOf } from "../ui/notices";
import { previewOf, readAxis } from "./axis";

interface ValuesProps {
  param: ParamInfo;
  text: string;
  noun?: string;
}

/** What was typed, as it will be run. */
export function Values({ param, text, noun = "value" }: ValuesProps) {
  try {
    const preview = previewOf(readAxis(param, text));
    return (
      <p class="note">
        {plural(preview.size, noun)}: {preview.text}
      </p>
    );
  } catch (error) {
    return <p class="note problem">{messageOf(error)}</p>;
  }
}
