import { type IconNode, PenLine, Play } from "lucide";
import type { ComponentChildren } from "preact";
import { href, type Place } from "../app/route";
import { fit } from "../canvas/camera";
import { Canvas, type Surface } from "../canvas/canvas";
import { Pen } from "../canvas/pen";
import { withTemporarySession } from "../session/launch";
import { Icon } from "../ui/button";
import { useAsync } from "../ui/use-async";
import type { Setting } from "../worlds/world";
import { defaultLayers, worldNamed } from "../worlds/worlds";
import { DEMOS, type Demo } from "./demos";

const SAMPLE_RULE = `def act(self, x):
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
      <div class="demos">
        {DEMOS.map((each) => (
          <Card key={each.name} {...each} brief={brief} icon={Play} to={{ start: each.name }}>
            <Preview demo={each} />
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
          <pre aria-hidden="true">{SAMPLE_RULE}</pre>
        </Card>
      </div>
    </section>
  );
}

interface CardProps extends Pick<Demo, "title" | "text" | "paper" | "action"> {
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
    <article class="demo panel">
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

function previewOf({ spec, pictured }: Demo) {
  return withTemporarySession({ ...spec, seed: 1 }, async (session) => {
    if (pictured) await session.step({ ticks: pictured });
    return session.observe({ fields: ["scene", "params", "pose", "sensors"] });
  });
}

function Preview({ demo }: { demo: Demo }) {
  const world = worldNamed(demo.spec.world);
  const { value: moment } = useAsync(() => previewOf(demo), []);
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
