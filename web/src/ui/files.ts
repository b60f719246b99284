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

/**
 * Unlike `file.text()`, a FileReader heeds the byte order mark of the UTF-16 that Windows saves.
 */
export function textOf(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result as string);
    reader.onerror = () => reject(reader.error);
    reader.readAsText(file);
  });
}
