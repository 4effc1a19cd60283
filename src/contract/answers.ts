/** What the user can say to a question, in the order in which it is offered. */
export const ANSWERS = [
  'allow',
  'decline',
  'sandbox-task',
  'sandbox-repository',
  'sandbox-always',
  'allow-task',
  'allow-prefix',
  'allow-always',
] as const;
export type Answer = (typeof ANSWERS)[number];

export function answerLabel({ prefix }: { prefix?: string }, answer: Answer): string {
  const labels: Record<Answer, string> = {
    allow: 'Allow',
    decline: 'Decline',
    'sandbox-task': 'Allow commands in the sandbox for this task',
    'sandbox-repository': 'Allow commands in the sandbox in this repository',
    'sandbox-always': 'Always allow commands in the sandbox',
    'allow-task': 'Allow for this task',
    'allow-prefix': `Always allow "${prefix} …" in this repository`,
    'allow-always': 'Always allow in this repository',
  };
  return labels[answer];
}
