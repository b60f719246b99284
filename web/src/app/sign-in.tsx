import { useState } from "preact/hooks";
import { Button } from "../ui/button";
import { Form, Problem, TextField } from "../ui/form";
import { useTitle } from "../ui/use-title";
import { refusal, signIn } from "./connection";

export function SignIn() {
  const [token, setToken] = useState("");
  useTitle("Sign in");
  return (
    <Form class="sign-in panel" onSubmit={() => signIn(token.trim())}>
      <h1>Sign in</h1>
      <p>
        Paste the token that you were given. If the daemon is your own, <code>hebbd token</code>{" "}
        prints it.
      </p>
      <TextField label="Token" type="password" required value={token} onInput={setToken} />
      <Problem error={refusal.value} />
      <Button primary type="submit">
        Sign in
      </Button>
    </Form>
  );
}
