import { type IconNode, PenLine, Play } from "lucide";
import type { ComponentChildren } from "preact";
import { client } from "../app/connection";
import { href, type Place } from "../app/route";
import { fit } from "../canvas/camera";
import { Canvas, type Surface } from "../canvas/canvas";
import { Pen } from "../canvas/pen";
import { Icon } from "../ui/button";
import { useAsync } from "../ui/use-async";
import type { Setting } from "../worlds/world";
import { defaultLayers, worldNamed } from "../worlds/worlds";
import { INVITATIONS, type Invitation } from "./invitations";

const TASTE_OF_A_RULE = `def act(self, x):
    return np.tanh(x @ self.w)

def learn(self, step):
    x = step.observation
    y = step.action
    self.w += 0.01 * x * y`;

/** `brief` is for those who have been here before. */
export function Welcome({ brief }: { brief: boolean }) {
  return (
    <section class={brief ? "welcome brief" : "welcome"}>
      <h1 class={brief ? "unseen" : undefined}>Watch a robot learn</h1>
      {!brief && (
        <p class="lede">
          These robots learn as they move. Damage one, rewind it to any tick, or change a line of
          its rule, and see what happens.
        </p>
      )}
      <div class="invitations">
        {INVITATIONS.map((each) => (
          <Card key={each.name} {...each} brief={brief} icon={Play} to={{ start: each.name }}>
            <Preview invitation={each} />
          </Card>
        ))}
        <Card
          title="Write your own rule"
          text="Change one line of a learning rule, in Python, and watch the robot beside it change at once."
          action="Edit a rule"
          brief={brief}
          icon={PenLine}
          to={{ rules: "" }}
        >
          <pre aria-hidden="true">{TASTE_OF_A_RULE}</pre>
        </Card>
      </div>
    </section>
  );
}

interface CardProps extends Pick<Invitation, "title" | "text" | "paper" | "action"> {
  brief: boolean;
  icon: IconNode;
  to: Place;
  /** Its picture. */
  children: ComponentChildren;
}

function Card({ title, text, paper, action, brief, icon, to, children }: CardProps) {
  const link = (
    <a class={brief ? "button" : "button primary"} href={href(to)} title={brief ? text : undefined}>
      <Icon of={icon} />
      <span>{action}</span>
    </a>
  );
  if (brief) return link;
  return (
    <article class="invitation panel">
      {children}
      <div>
        <h2>{title}</h2>
        <p>{text}</p>
        {paper && <p class="note">{paper}</p>}
        {link}
      </div>
    </article>
  );
}

async function glimpse({ spec, pictured }: Invitation) {
  const session = await client.create({ ...spec, seed: 1, temporary: true });
  try {
    if (pictured) await session.step({ ticks: pictured });
    return await session.observe({ fields: ["scene", "params", "pose", "sensors"] });
  } finally {
    await session.delete();
  }
}

function Preview({ invitation }: { invitation: Invitation }) {
  const world = worldNamed(invitation.spec.world);
  const { value: moment } = useAsync(() => glimpse(invitation), []);
  const paint = (surface: Surface) => {
    const pose = moment?.pose;
    if (!pose) return;
    const [setting, layers] = [moment as unknown as Setting, defaultLayers(world)];
    Pen.draw(surface, fit(world.bounds(setting), surface), (pen) => {
      world.drawScene(pen, setting, layers);
      world.drawSensors(pen, setting, { ...moment, pose }, layers);
      pen.robot(pose, world.robot(setting).radius, pen.colours.blue);
    });
  };
  return <Canvas paint={paint} />;
}
