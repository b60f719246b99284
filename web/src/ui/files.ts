export function download(name: string, content: Blob): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(content);
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 10_000);
}

export function downloadJson(name: string, value: unknown): void {
  download(name, new Blob([JSON.stringify(value), "\n"], { type: "application/json" }));
}

export function downloadPython(stem: string, text: string): void {
  // Python can import only a file whose name is an identifier.
  download(
    `${stem.replace(/[^\p{L}\d_]+/gu, "_")}.py`,
    new Blob([text], { type: "text/x-python" }),
  );
}

function read(file: File, how: "readAsText" | "readAsDataURL"): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result as string);
    reader.onerror = () => reject(reader.error);
    reader[how](file);
  });
}

/**
 * Unlike `file.text()`, a FileReader heeds the byte order mark of the UTF-16 that Windows saves.
 */
export const textOf = (file: File) => read(file, "readAsText");

export async function base64Of(file: File): Promise<string> {
  const url = await read(file, "readAsDataURL");
  return url.split(",")[1] ?? "";
}
