import type { PlanGroup } from '../../contract/group';
import type { PlanProgress, StepProgress } from '../../planning/progress';
import { indented, oneLine, paragraphs, plain } from '../terminal/text';
import type { Colours } from '../terminal/text';
import { nextSteps } from './task';

export function planText(
  plan: PlanGroup,
  { state, steps, results, summary }: PlanProgress,
  colours: Colours,
): string {
  const numberOf = (id: string): number => steps.findIndex(({ step }) => step.id === id) + 1;
  const stepText = ({ step, status, task, detail }: StepProgress): string => {
    const facts = [
      step.route === 'delegate' ? `may change: ${step.scope.join(', ') || 'nothing'}` : 'left to you',
      step.after.length > 0 && `after: ${step.after.map(numberOf).join(', ')}`,
      state !== 'draft' && [task?.name, status].filter(Boolean).join(': '),
    ];
    const body = [state === 'draft' || status === 'yours' ? step.prompt : '', detail, ...step.corrections];
    return [
      colours.bold(`${numberOf(step.id)}. ${oneLine(step.description)}`),
      colours.dim(`  ${oneLine(facts.filter(Boolean).join(' · '))}`),
      ...body.flatMap((text) => (text ? indented(plain(text)) : [])),
    ].join('\n');
  };
  const names = steps.flatMap(({ task }) => (task && results.includes(task.id) ? task.name : [])).join(' ');
  const commands = [
    ...(state === 'finished' || state === 'dismissed' ? [] : [`resume ${plan.id}`]),
    ...(names ? [`verify ${names}`, `merge ${names}`] : []),
  ];
  return paragraphs(
    colours.bold(oneLine(plan.title)),
    ...steps.map(stepText),
    plain(plan.notices.join('\n')),
    `${summary}.`,
    nextSteps(commands, colours),
  );
}
