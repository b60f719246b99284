import { Play } from "lucide";
import { client, worlds } from "../app/connection";
import { href } from "../app/route";
import { fit } from "../canvas/camera";
import { Canvas, type Surface } from "../canvas/canvas";
import { Pen } from "../canvas/pen";
import { Icon } from "../ui/button";
import { useAsync } from "../ui/use-async";
import type { Setting } from "../worlds/world";
import { defaultLayers, worldNamed } from "../worlds/worlds";

/** `brief` is for those who have been here before. */
export function Welcome({ brief }: { brief: boolean }) {
  return (
    <section class={brief ? "welcome brief" : "welcome"}>
      <h1 class={brief ? "unseen" : undefined}>Watch a robot learn</h1>
      {!brief && (
        <p class="lede">
          Two published experiments in Hebbian learning, running live. Rewind either to any tick,
          change one thing, and see what would have happened.
        </p>
      )}
      <div class="invitations">
        {worlds().map(({ name }) => (
          <Invitation key={name} name={name} brief={brief} />
        ))}
      </div>
    </section>
  );
}

function Invitation({ name, brief }: { name: string; brief: boolean }) {
  const { invitation } = worldNamed(name);
  if (!invitation) return null;
  const { title, text, paper } = invitation;
  return (
    <article class="invitation panel">
      {!brief && <Preview name={name} />}
      <div>
        <h2>{title}</h2>
        {!brief && <p>{text}</p>}
        <p class="note">{paper}</p>
        <a class={brief ? "button" : "button primary"} href={href({ start: name })}>
          <Icon of={Play} />
          <span>Start the {name}</span>
        </a>
      </div>
    </article>
  );
}

/** The world as a new session finds it. */
function Preview({ name }: { name: string }) {
  const world = worldNamed(name);
  const { value: first } = useAsync(async () => {
    const params = world.invitation?.params;
    const session = await client.create({ world: name, params, seed: 1, temporary: true });
    return session
      .observe({ fields: ["scene", "params", "pose", "sensors"] })
      .finally(() => session.delete());
  }, []);
  const paint = (surface: Surface) => {
    const pose = first?.pose;
    if (!pose) return;
    const [setting, layers] = [first as unknown as Setting, defaultLayers(world)];
    Pen.draw(surface, fit(world.bounds(setting), surface), (pen) => {
      world.drawScene(pen, setting, layers);
      world.drawSensors(pen, setting, { ...first, pose }, layers);
      pen.robot(pose, world.robot(setting).radius, pen.colours.blue);
    });
  };
  return <Canvas paint={paint} />;
}
