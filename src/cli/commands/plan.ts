import type { PlanGroup } from '../../contract/group';
import { approvePlan, draftPlan } from '../../planning/plans';
import { planProgress } from '../../planning/progress';
import { planOf } from '../../planning/stored-plan';
import { runPlan } from '../../planning/supervise';
import type { Engine } from '../../tasks/engine';
import type { Answer, GlobalOptions } from '../answer';
import { planText } from '../print/plan';
import { stopOwnWork, withSession } from '../session';
import type { Session } from '../session';
import { canAsk, choose } from '../terminal/questions';
import { coloursFor } from '../terminal/text';

const CHOICES = [
  { name: 'Start it', value: true },
  { name: 'Keep it as a draft', value: false },
];

export function planAnswer(engine: Engine, plan: PlanGroup): Answer {
  const progress = planProgress(engine, plan);
  const { state, results } = progress;
  return {
    json: { id: plan.id, steps: plan.steps, state, results },
    text: (colours) => planText(plan, progress, colours),
  };
}

export async function carryOutPlan({ engine, signal }: Session, id: string): Promise<Answer> {
  await approvePlan(engine, id);
  const { state } = await runPlan(engine, id, signal);
  if (signal.aborted) await stopOwnWork(engine);
  return { ...planAnswer(engine, planOf(engine, id)), exit: state === 'stuck' ? 'bad' : 'good' };
}

export function plan(objective: string, options: GlobalOptions & { start?: boolean }): Promise<Answer> {
  return withSession(options, async (session) => {
    const { engine, display, signal } = session;
    display.say('Planning…');
    const draft = await draftPlan(engine, objective, { signal });
    const answer = planAnswer(engine, draft);
    if (options.start) return carryOutPlan(session, draft.id);
    if (options.json || !canAsk()) return answer;

    process.stdout.write(`${answer.text(coloursFor(process.stdout))}\n\n`);
    const agreed = await display.pausedFor(() => choose('Start this plan?', CHOICES, session));
    return agreed ? carryOutPlan(session, draft.id) : { ...answer, text: () => '' };
  });
}
