import { render } from "preact";
import { App } from "./app/app";
import { resumeConnection } from "./app/connection";
import "./main.css";

resumeConnection();
render(<App />, document.getElementById("app") as HTMLElement);
