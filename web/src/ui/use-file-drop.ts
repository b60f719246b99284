import { useState } from "preact/hooks";
import { attempt } from "./notices";

/** Lets files be dropped on the element that is given `handlers`. */
export function useFileDrop(onFiles: (...files: [File, ...File[]]) => unknown) {
  const [isOver, setOver] = useState(false);
  const onDrag = (event: DragEvent) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    event.stopPropagation();
    setOver(event.type === "dragover");
    const [file, ...others] = event.type === "drop" ? event.dataTransfer.files : [];
    if (file) void attempt(() => onFiles(file, ...others));
  };
  // These capture the events, or a code editor inside the element would paste the file's text.
  const handlers = { onDragOverCapture: onDrag, onDragLeaveCapture: onDrag, onDropCapture: onDrag };
  return { isOver, handlers };
}
