import { randomBytes, randomInt } from 'node:crypto';

const QUALITIES =
  'amber bold brave brisk calm clear coral deft eager fair fleet gentle glad hardy jade keen kind lively lucid merry mild nimble noble plucky proud quick quiet ready sage sharp silver steady sunny swift tidy true vivid warm wise witty'.split(
    ' ',
  );
const ANIMALS =
  'badger beaver bison crane curlew dingo egret falcon ferret finch gecko hare heron ibex ibis jay koala lark lemur lynx marten mole moose newt orca osprey otter owl panda plover puffin quail raven robin seal stoat tapir tern wren yak'.split(
    ' ',
  );

/** Once the pairs run short, a number is added. */
const TRIES_A_ROUND = 20;

export function newId(): string {
  return randomBytes(6).toString('hex');
}

export function newName(isTaken: (name: string) => boolean): string {
  for (let attempt = 0; ; attempt += 1) {
    const words = `${QUALITIES[randomInt(QUALITIES.length)]}-${ANIMALS[randomInt(ANIMALS.length)]}`;
    const round = Math.ceil((attempt + 1) / TRIES_A_ROUND);
    const name = round === 1 ? words : `${words}-${round}`;
    if (!isTaken(name)) return name;
  }
}
