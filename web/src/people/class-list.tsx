// Importing a class list: the daemon says how it reads the file, and the admin corrects that first.
import type { ParamsOf, ResultOf } from "hebbd";
import { useState } from "preact/hooks";
import { client } from "../app/connection";
import type { Issued } from "../app/tokens";
import { FormDialog } from "../ui/dialog";
import { textOf } from "../ui/files";
import { Check, Problem, TextField, toggled } from "../ui/form";
import { plural } from "../ui/format";
import { messageOf } from "../ui/notices";
import { usePages } from "../ui/pages";
import { Pending } from "../ui/states";
import { ROWS_A_PAGE, Table } from "../ui/table";
import { useAsync } from "../ui/use-async";

type Reading = ResultOf<"user.import">;
type Choices = Pick<ParamsOf<"user.import">, "name_columns" | "header_line" | "skip_lines">;

/** Excel's plain CSV is in the Windows code page, and its "Unicode text" in UTF-16. */
export async function classListIn(file: File): Promise<string> {
  const text = await textOf(file);
  return text.includes("\uFFFD")
    ? new TextDecoder("windows-1252").decode(await file.arrayBuffer())
    : text;
}

interface Props {
  list: string;
  onIssued(tokens: Issued[]): void;
  onClose(): void;
}

export function ImportClass({ list, onIssued, onClose }: Props) {
  const [choices, choose] = useState<Choices>({});
  const preview = useAsync(
    async () => ({
      choices,
      ...(await client.call("user.import", { list, ...choices, preview: true })),
    }),
    [choices],
  );
  const reading = preview.value;
  const fresh = reading?.users.filter(({ exists }) => !exists).length ?? 0;

  const add = async () => {
    if (reading?.choices !== choices) throw new Error("Wait for the list to be shown.");
    const { header_line, name_columns } = reading;
    const { users } = await client.call("user.import", {
      list,
      ...choices,
      header_line,
      name_columns,
    });
    onIssued(users);
  };

  return (
    <FormDialog
      wide
      title="Import a class list"
      verb={`Add ${plural(fresh, "member")}`}
      onSubmit={add}
      onClose={onClose}
    >
      {reading ? (
        <>
          <Problem error={preview.error} />
          {reading.question && <p>{messageOf(reading.question)}</p>}
          <Columns reading={reading} choices={choices} onChange={choose} />
          <Rows
            reading={reading}
            skipped={choices.skip_lines ?? []}
            onChange={(skip_lines) => choose({ ...choices, skip_lines })}
          />
        </>
      ) : (
        <Pending of={preview} />
      )}
    </FormDialog>
  );
}

interface ColumnsProps {
  reading: Reading;
  choices: Choices;
  onChange(choices: Choices): void;
}

function Columns({ reading, choices, onChange }: ColumnsProps) {
  const named = choices.name_columns ?? reading.name_columns;
  const toggle = (column: number) => {
    const name_columns = toggled(named, column);
    if (name_columns.length > 0) onChange({ ...choices, name_columns });
  };
  return (
    <>
      <fieldset class="row wrapping">
        <legend>Columns that make up a name, in the order that you check them</legend>
        {reading.columns.map((title, column) => (
          <Check key={column} checked={named.includes(column)} onChange={() => toggle(column)}>
            {title || `Column ${column + 1}`}
          </Check>
        ))}
      </fieldset>
      <TextField
        label="Line of the column titles, or 0 if there is none"
        type="number"
        min={0}
        value={String(choices.header_line ?? reading.header_line)}
        onInput={(text) =>
          text && onChange({ skip_lines: choices.skip_lines, header_line: Number(text) })
        }
      />
    </>
  );
}

interface RowsProps {
  reading: Reading;
  /** The lines that the admin has unchecked. */
  skipped: number[];
  onChange(skipped: number[]): void;
}

function Rows({ reading, skipped, onChange }: RowsProps) {
  const users = reading.users.map(({ line, name, email, exists }) => ({
    line,
    name,
    email,
    note: exists ? "Has an account already." : "",
    passedOver: false,
  }));
  const others = (rows: Reading["skipped"], passedOver: boolean) =>
    rows.map(({ line, cells, reason }) => ({
      line,
      name: cells.filter(Boolean).join(" · "),
      email: "",
      note: messageOf(reason),
      passedOver,
    }));
  const inOrder = [...users, ...others(reading.skipped, true)].sort((a, b) => a.line - b.line);
  const { shown, pager } = usePages([...others(reading.problems, false), ...inOrder], ROWS_A_PAGE);
  return (
    <>
      {reading.problems.length > 0 && (
        <p class="problem">
          The list has {plural(reading.problems.length, "faulty line")}, shown first. Uncheck them,
          or choose other columns.
        </p>
      )}
      <Table label="The class list" headings={["Line", "Name", "E-mail", "Note"]}>
        {shown.map(({ line, name, email, note, passedOver }) => (
          <tr key={line}>
            <td>
              <Check
                checked={!passedOver && !skipped.includes(line)}
                disabled={passedOver && !skipped.includes(line)}
                onChange={() => onChange(toggled(skipped, line))}
              >
                {line}
              </Check>
            </td>
            <th scope="row">{name}</th>
            <td>{email}</td>
            <td class={reading.problems.some((each) => each.line === line) ? "problem" : "note"}>
              {note}
            </td>
          </tr>
        ))}
      </Table>
      {pager}
    </>
  );
}
