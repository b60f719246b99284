import { useState } from "preact/hooks";
import { Button } from "../ui/button";
import { Form, Problem, TextField } from "../ui/form";
import { useTitle } from "../ui/use-title";
import { connect, refusal, signIn } from "./connection";
import { links } from "./tokens";

const tokenIn = (text: string) =>
  new URLSearchParams(text.split("#")[1]).get("token")?.trim() ?? text.trim();

export function SignIn() {
  const [token, setToken] = useState("");
  useTitle("Sign in");
  return (
    <Form class="sign-in panel" onSubmit={() => signIn(tokenIn(token))}>
      <h1>Sign in</h1>
      <p>
        Paste the sign-in link or token that you were given, or ask an admin for one. If the daemon
        is your own, <code>hebbd token</code> prints it.
      </p>
      <TextField label="Link or token" type="password" required value={token} onInput={setToken} />
      <Problem error={refusal.value} />
      <Button primary type="submit">
        Sign in
      </Button>
      {links.value.length > 0 && <Button onClick={connect}>Go back to watching</Button>}
    </Form>
  );
}
